"""Finds the scale at which a picture's nodes have the size that the map encoder was trained on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Node
from unrender.languages.diagram.outlines import inside
from unrender.languages.diagram.scale import NODE_SIZE, usual_size
from unrender.languages.diagram.scenes import looks_like_scene
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.peaks import connector_ends, dividers, solid_nodes
from unrender.models.diagram.inference import DiagramInference
from unrender.models.diagram.maps import DEEPEST_CELL, Maps
from unrender.models.diagram.views import Mirror, ScaledView

_STARTING_PIXELS = (300_000, 35_000, 800_000)
"""The picture sizes that the search starts from, one after another, until it has seen enough nodes."""
_ENOUGH_NODES = (4.0, 1.0, 0.0)
"""The `_sure_node_count` at which the search stops, after each of those starts."""
_NODES_IN_A_SCENE, _SURE_SHARE_IN_A_SCENE = 2.0, 0.2
"""The `_sure_node_count` that the maps may find by chance: outright, and for each candidate."""
_MAX_PIXELS = 3_500_000
_DIVIDED_SIZE_FACTOR = 0.65
"""For a figure of boxes with compartments. They are trained on at about that factor, but the maps give them 1."""
_MAX_RESCALINGS = 3
_CLEAR_FIGURE = 8.0
"""The `_sure_node_count` of a view whose own estimate of the scale is trusted."""
_SAME_SCALE = 0.12
"""Two scales count as one if their logarithms differ by less than this."""
_MIRRORS = (Mirror(x=False, y=False), Mirror(x=True, y=True), Mirror(x=True, y=False), Mirror(x=False, y=True))
_MIRROR_BUDGET_PIXELS = 2_600_000
"""Mirror images are added as long as all the images at the chosen scale have no more pixels than this."""


class _Detection(NamedTuple):
    node: Node
    confidence: float
    size_factor: float
    end_confidence: float
    """That of the surest connector end beside the node."""


def maps_at_best_scale(inference: DiagramInference, greys: Array) -> Maps:
    """Returns the maps at the scale that shows the most nodes, averaged over mirror images.

    What looks like a scene gets one look, and empty maps unless that shows a diagram.
    """
    if looks_like_scene(greys):
        maps = ScaledView(inference, greys, min(math.sqrt(_STARTING_PIXELS[0] / greys.size), _max_scale(greys))).maps()
        if _sure_node_count(maps) < max(_NODES_IN_A_SCENE, _SURE_SHARE_IN_A_SCENE * len(solid_nodes(maps))):
            return maps._replace(fine=np.zeros_like(maps.fine), coarse=np.zeros_like(maps.coarse))
    node_counts: dict[ScaledView, float] = {}
    for pixels, enough in zip(_STARTING_PIXELS, _ENOUGH_NODES, strict=True):
        view = _converged_view(inference, greys, math.sqrt(pixels / greys.size), list(node_counts))
        node_counts[view] = _sure_node_count(view.maps())
        if max(node_counts.values()) >= enough:
            break
    view = max(node_counts, key=node_counts.__getitem__)
    for mirror in _MIRRORS[1 : int(_MIRROR_BUDGET_PIXELS / (greys.size * view.scale**2))]:
        view.add_mirror(mirror)
    return view.classified_maps()


def _max_scale(greys: Array) -> float:
    """The second limit is for a long, thin picture, which padding makes much larger."""
    return min(math.sqrt(_MAX_PIXELS / greys.size), _MAX_PIXELS / DEEPEST_CELL / 4 / max(greys.shape))


def _converged_view(inference: DiagramInference, greys: Array, scale: float, known: Sequence[ScaledView]) -> ScaledView:
    """Rescales the picture until its nodes have the right size, or it comes back to a scale that it has seen.

    Enlarging a figure that was clear turns letters and squared paper into small nodes, which then ask for more of it.
    """
    max_scale = _max_scale(greys)
    views = [ScaledView(inference, greys, min(scale, max_scale))]
    for _ in range(_MAX_RESCALINGS):
        scale = min(views[-1].scale / _oversize(views[-1].maps()), max_scale)
        has_run_away = len(views) > 1 and scale > 1.4 * views[-1].scale > 2 * views[-2].scale
        if has_run_away and _sure_node_count(views[-2].maps()) >= _CLEAR_FIGURE:
            break
        for view in (*known, *views):
            if abs(math.log(scale / view.scale)) < _SAME_SCALE:
                return view
        views.append(ScaledView(inference, greys, scale))
    return views[-1]


def _detections(maps: Maps) -> list[_Detection]:
    ends = connector_ends(maps)
    end_confidences = maps.end_confidences(ends)
    return [
        _Detection(
            *found,
            end_confidences[inside(ends, found.node.box.grown(12 if found.node.shape in UNOUTLINED_SHAPES else 6))].max(
                initial=0
            ),
        )
        for found in solid_nodes(maps)
    ]


def _sure_node_count(maps: Maps) -> float:
    """A soft count. A node with no connector counts for little, since it may be a letter seen from too close."""
    return float(sum(found.confidence**3 * min(0.3 + 1.5 * found.end_confidence, 1) for found in _detections(maps)))


def _oversize(maps: Maps) -> float:
    """Estimates how many times too large the picture is.

    It measures the sure nodes, and only those with a connector if there are enough of them. The `SCALE` channel
    decides only if there are too few nodes, or if it says that they are far too large.
    """
    weights, log_scales = maps.coarse[..., channels.NODE_BODY].ravel(), maps.coarse[..., channels.SCALE].ravel()
    predicted = math.exp(np.clip(np.average(log_scales, weights=weights**4 + 1e-12), -1.5, 1.5))
    sure = [found for found in _detections(maps) if found.confidence > 0.3]
    connected = [found for found in sure if found.end_confidence > 0.2]
    measured = connected if len(connected) > max(1, len(sure) / 3) else sure
    is_divided = [found.node.shape == "box" and bool(dividers(maps, found.node.box)) for found in measured]
    correction = _DIVIDED_SIZE_FACTOR if sum(is_divided) > max(1, len(measured) / 3) else 1
    nodes = [(found.node.box, found.size_factor * correction) for found in measured]
    if len(nodes) < 2 or predicted > 1.7:
        return predicted
    # Where half are large and half are small, one missed node would swing the median.
    small, usual = np.sqrt(np.percentile([box.area * factor**2 for box, factor in nodes], (25, 50)))
    return usual_size(nodes) / NODE_SIZE * min(max(1.6 * small / usual, 0.7), 1)
