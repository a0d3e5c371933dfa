"""The strokes that may be connectors, with all that is known of them before any node is chosen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.outlines import inside
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.chords import find_chords
from unrender.models.diagram.candidates.geometry import Polylines, gaps_to_node
from unrender.models.diagram.candidates.nodes import NodeCandidates
from unrender.models.diagram.candidates.path_features import (
    NEIGHBOUR_OFFSETS,
    PathSamples,
    end_features,
    nearest_eighths,
    path_features,
)
from unrender.models.diagram.candidates.paths import InkPath, find_paths, with_chords
from unrender.models.diagram.end_patches import HEAD_CLASSES
from unrender.models.diagram.maps import FINE_CELL, Maps

OWN_CELL = 4
"""The column of `CandidateStrokes.footprints` that holds the cell under the point itself."""
_STEPS_AHEAD, _GAPS_AHEAD = np.array([24, 31, 38, 45]), np.array([18, 18.5, 19, 19.5])
"""Pixels past an end, and the gap that stands for a node there."""
_NODES_AT_ONCE = 64
"""Bounds the memory that comparing every point with every node takes."""


class CandidateStrokes(NamedTuple):
    """One or more paths, in the maps' pixels. The node axis runs over all the candidate nodes.

    It holds no maps, since training keeps thousands of these.
    """

    lines: Polylines
    end_indices: Array
    """[path, end], into the connector ends."""
    end_points: Array
    """[path, end]."""
    end_peaks: Array
    """[path, end, 2]: the confidence of an arrow's tip there, and that of a plain end."""
    outward: Array
    """[path, end]: the direction in which the path would go on past that end."""
    dashed: Array
    """[path]: the probability that it is dashed."""
    heads: Array
    """[path, end, head]: the probability of each of `HEADS`."""
    footprints: Array
    """[point, 9]: numbers for the pairs of a cell and an axis that the point covers."""
    end_features: Array
    """[path, end, feature], with only the groups that depend on the picture alone."""
    path_features: Array
    """[path, feature], likewise."""
    node_gaps: Array
    """[path, end, node]: how many pixels that end is from attaching to the node."""
    crossed_nodes: Array
    """[path, 2, node]: the number of its points well inside the node's box, and well inside the box's ellipse."""
    passed_nodes: Array
    """[path, 3, node]: whether on its way the path meets an arrow's tip beside the node, a plain end, or the node."""


def find_strokes(maps: Maps, nodes: NodeCandidates) -> CandidateStrokes | None:
    """Returns None if there is no path. There must be at least one candidate node."""
    paths = [path for path in find_paths(maps, nodes.connector_ends) if len(path.points) > 1]
    ends, paths = with_chords(maps, nodes.connector_ends, paths, find_chords(maps, nodes))
    if not paths:
        return None
    raise_if_cancelled()
    lines = Polylines([_smoothed(path, ends) for path in paths])
    samples = PathSamples(maps, paths, lines, ends)
    batches = (nodes.nodes[start : start + _NODES_AT_ONCE] for start in range(0, len(nodes), _NODES_AT_ONCE))
    encounters = [_encounters(samples, batch) for batch in batches]
    crossed_nodes, passed_nodes = (np.concatenate(parts, axis=2) for parts in zip(*encounters, strict=True))
    return CandidateStrokes(
        lines=lines,
        end_indices=samples.end_indices,
        end_points=samples.end_points,
        end_peaks=samples.end_peaks,
        outward=samples.outward,
        dashed=samples.dashed,
        heads=samples.end_classes[..., HEAD_CLASSES],
        footprints=_footprints(samples),
        end_features=end_features(samples),
        path_features=path_features(samples),
        node_gaps=_node_gaps(samples, nodes.as_met),
        crossed_nodes=crossed_nodes,
        passed_nodes=passed_nodes,
    )


def _smoothed(path: InkPath, connector_ends: Array) -> Array:
    """Starts and ends the path exactly at its connector ends, and evens out the steps from cell to cell."""
    first, last = path.ends
    line = np.r_[connector_ends[first], path.points[1:-1], connector_ends[last]]
    line[1:-1] = (line[:-2] + line[1:-1] + line[2:]) / 3
    return line


def _footprints(samples: PathSamples) -> Array:
    """A cell is paired with an axis, so that a path covers what runs beside it but not what crosses it."""
    cells = (samples.points[:, None] + NEIGHBOUR_OFFSETS * 0.7) / FINE_CELL
    cell_keys = np.floor(cells.imag).astype(int) * 2**16 + np.floor(cells.real).astype(int)
    keys = cell_keys * 4 + nearest_eighths(samples.headings)[:, None] % 4
    return np.unique(keys, return_inverse=True)[1].reshape(keys.shape)


def _node_gaps(samples: PathSamples, nodes: Sequence[Node]) -> Array:
    """They are measured from a little past each end, which favours the node that the stroke points at.

    A hand may stop well short of its node. So one that lies straight ahead is just near enough to attach to.
    """
    points, outward = samples.end_points.ravel(), samples.outward.ravel()
    ahead, gaps = points[:, None] + outward[:, None] * _STEPS_AHEAD, []
    for node in nodes:
        gap = gaps_to_node(points + 2.5 * outward, node)
        if node.shape != "plate":
            gap = np.minimum(gap, np.where(inside(ahead, node.box.grown(2)), _GAPS_AHEAD, np.inf).min(1))
        gaps.append(gap)
    return np.array(gaps).T.reshape(len(samples.lines), 2, -1)


def _encounters(samples: PathSamples, nodes: Sequence[Node]) -> tuple[Array, Array]:
    """Returns the fields `crossed_nodes` and `passed_nodes`."""
    lines, values = samples.lines, samples.values
    x1, y1, x2, y2 = np.array([node.box for node in nodes]).T
    # [point, node]: how far the point is from the node's centre, with 1 at the side of its box.
    x = abs(2 * samples.points.real[:, None] - x1 - x2) / (x2 - x1)
    y = abs(2 * samples.points.imag[:, None] - y1 - y2) / (y2 - y1)
    crossed = np.stack([lines.sum(np.maximum(x, y) < 0.85), lines.sum(x**2 + y**2 < 0.85)], 1)
    # An arrowhead on the way means little at a corner, and much beside a node.
    is_beside = (x < 1 + 12 / (x2 - x1)) & (y < 1 + 12 / (y2 - y1))
    marks = np.column_stack([values[:, channels.ARROW_TIP], values[:, channels.PLAIN_END], samples.is_inner])
    midway = marks * (samples.steps_from_end >= 4)[:, None]
    return crossed, lines.max(midway[:, :, None].astype(np.float32) * is_beside[:, None])
