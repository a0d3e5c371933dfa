"""Proposes the straight stroke between each two nodes that have ink along it.

Where every edge crosses others, as between the layers of a neural network, the ends of connectors run together and the
cheapest paths slip from one edge to another. A straight stroke can be checked against the picture's own pixels.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.outlines import border_point, inside
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.nodes import NodeCandidates
from unrender.models.diagram.maps import Maps, under_points

_MIN_CONFIDENCE = 0.3
"""Only nodes at least as sure as this are paired."""
_NEIGHBOURS = 32
"""A node is paired with at most this many of the nearest."""
_MIN_LENGTH = 0.6 * NODE_SIZE
_MIN_INK, _MIN_SUPPORT = 0.22, 0.88
"""The least mean probability of a connector between two nodes, and the least `chord_support` of a proposal."""
_ENDS_PER_NODE = 3
_ALONG = np.linspace(0.04, 0.96, 32)
_SIDESTEPS = np.array([tail + (head - tail) * _ALONG for tail, head in product((-2, 0, 2), repeat=2)])
"""[variant, sample]: each end of a chord may be this many pixels off to the side."""


def find_chords(maps: Maps, nodes: NodeCandidates) -> Array:
    """Returns the two ends [chord, end] of the best stroke for each pair of nodes that has a good one."""
    ends = nodes.connector_ends[maps.end_confidences(nodes.connector_ends) > 0.1]
    chords = []
    for first, second in _inked_pairs(maps, _sure_nodes(nodes)):
        options = np.array(list(product(_anchors(first, second, ends), _anchors(second, first, ends))))
        supports = chord_support(maps, options) * (abs(options[:, 0] - options[:, 1]) > _MIN_LENGTH)
        if supports.max() >= _MIN_SUPPORT:
            chords.append(options[supports.argmax()])
    return np.array(chords, complex).reshape(-1, 2)


def chord_support(maps: Maps, chords: Array) -> Array:
    """From [chord, end] to the share of each straight stroke that lies on the picture's strokes."""
    tails, steps = chords[:, 0, None, None], (chords[:, 1] - chords[:, 0])[:, None, None]
    points = tails + steps * _ALONG + 1j * np.exp(1j * np.angle(steps)) * _SIDESTEPS
    return under_points(maps.strokes, points, cell=1).mean(2).max(1)


def _sure_nodes(nodes: NodeCandidates) -> list[Node]:
    """Leaves out one whose centre is in a surer one, since it would seem to block all the edges of that."""
    sure: list[Node] = []
    for node, confidence in zip(nodes.as_met, nodes.confidences, strict=True):
        is_sure = confidence > _MIN_CONFIDENCE and node.shape != "plate"
        if is_sure and not any(other.box.contains(node.box.centre) for other in sure):
            sure.append(node)
    return sure


def _inked_pairs(maps: Maps, nodes: Sequence[Node]) -> list[tuple[Node, Node]]:
    """The pairs with some connector along the middle of the way between them, and no other node there."""
    centres = np.array([node.box.centre for node in nodes])
    nearest = np.argsort(abs(centres[:, None] - centres))[:, 1 : _NEIGHBOURS + 1]
    pairs = np.array(
        sorted({(min(a, b), max(a, b)) for a, row in enumerate(nearest.tolist()) for b in row}), int
    ).reshape(-1, 2)
    tails, steps = centres[pairs[:, :1]], np.diff(centres[pairs])
    axes = (np.angle(steps) / (np.pi / 4)).round().astype(int) % 4
    ink = maps.at(tails + steps * np.linspace(0.35, 0.65, 9))[..., channels.INK]
    pairs = pairs[np.take_along_axis(ink, axes[..., None], 2).mean((1, 2)) > _MIN_INK]
    ways = centres[pairs[:, :1]] + np.diff(centres[pairs]) * _ALONG
    crossed = sum(inside(ways, node.box.grown(-0.2 * min(node.box.width, node.box.height))).any(1) for node in nodes)
    return [(nodes[a], nodes[b]) for a, b in pairs[np.asarray(crossed) <= 2].tolist()] if len(pairs) else []


def _anchors(node: Node, other: Node, ends: Array) -> list[complex]:
    """Where a stroke to the other node may start: straight toward it, or at the connector ends nearest to that."""
    facing = border_point(node, other.box.centre)
    near = ends[inside(ends, node.box.grown(8))]
    return [facing, *near[np.argsort(abs(near - facing))[:_ENDS_PER_NODE]].tolist()]
