"""Gives each node its printed place and size, in centimetres."""

import math
from collections.abc import Mapping

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Node
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.scaling import size

_CLEARANCE = 0.12
_ENCLOSED = 0.8
"""The share of a node that lies in its plate."""


def placed(figure: Figure, needs: Mapping[Id, complex], step: float, align: bool) -> dict[Id, Node]:
    """A node is no smaller than its text `needs`. Centres and sizes are multiples of `step`."""
    nodes = [node for node in figure.nodes.values() if node.shape != "plate"]
    plates = {key: node.box for key, node in figure.nodes.items() if node.shape == "plate"}
    needs = {
        key: complex(math.ceil(need.real / step), math.ceil(need.imag / step)) * step for key, need in needs.items()
    }
    centres = {node.id: node.box.centre for node in nodes}
    sizes = {node.id: _larger(size(node.box), needs[node.id]) for node in nodes}
    if align:
        centres, plates = _lined_up(figure), alignment.shared_sides(plates)
        sizes = _uncrowded(centres, sizes, alignment.shared_sizes(nodes, needs))
    boxes = {}
    for key, centre in centres.items():
        whole = _larger(snapped(sizes[key], step), 0.1 + 0.1j)
        boxes[key] = Box.at(snapped(centre, step), whole.real, whole.imag)
    parents = parents_of(figure)
    for key in sorted(plates, key=lambda key: figure.nodes[key].box.area):
        members = [
            box if each in plates or all(map(plates[key].holds, box.grown(step / 2).corners)) else box.grown(_CLEARANCE)
            for each, box in boxes.items()
            if parents[each] == key
        ]
        box = Box.around(corner for each in (plates[key], *members) for corner in each.corners)
        low, high = (snapped(corner, step) for corner in box.corners)
        boxes[key] = Box.around([low, _larger(high, low + 0.1 + 0.1j)])
    return {key: node._replace(box=boxes[key]) for key, node in figure.nodes.items()}


def crowded(drawn: Mapping[Id, Node], printed: Mapping[Id, Node]) -> list[tuple[Id, Id]]:
    """The pairs of nodes that have lost the room between them."""
    keys, gaps = [key for key, node in printed.items() if node.shape != "plate"], []
    for nodes in (drawn, printed):
        boxes = np.array([nodes[key].box for key in keys]).reshape(-1, 4)
        apart = (boxes[:, None, :2] - boxes[:, 2:]).max(2)
        gaps.append(np.maximum(apart, apart.T))
    lost = (gaps[0] > 0) & (gaps[1] < np.minimum(0.4 * gaps[0], 2 * _CLEARANCE))
    return [(keys[a], keys[b]) for a, b in np.argwhere(np.triu(lost))]


def _lined_up(figure: Figure) -> dict[Id, complex]:
    """Of two nodes that lining up would push together, the one that moved farther stays where it was drawn."""
    drawn, centres = figure.nodes, alignment.lined_up(figure)
    moved = {
        key: drawn[key]._replace(box=Box.at(centre, drawn[key].box.width, drawn[key].box.height))
        for key, centre in centres.items()
    }
    culprits = [max(pair, key=lambda key: abs(centres[key] - drawn[key].box.centre)) for pair in crowded(drawn, moved)]
    return centres | {key: drawn[key].box.centre for key in culprits}


def parents_of(figure: Figure) -> dict[Id, Id | None]:
    """The smallest plate around each node."""
    plates = sorted((node for node in figure.nodes.values() if node.shape == "plate"), key=lambda node: node.box.area)

    def encloses(plate: Box, box: Box) -> bool:
        return plate.area > box.area and plate.overlap(box) >= _ENCLOSED * box.area

    return {
        key: next((plate.id for plate in plates if encloses(plate.box, node.box)), None)
        for key, node in figure.nodes.items()
    }


def snapped(point: complex, step: float) -> complex:
    return complex(round(point.real / step), round(point.imag / step)) * step


def _larger(a: complex, b: complex) -> complex:
    return complex(max(a.real, b.real), max(a.imag, b.imag))


def _uncrowded(centres: Mapping[Id, complex], own: dict[Id, complex], shared: dict[Id, complex]) -> dict[Id, complex]:
    """A node keeps its own size where the shared one would leave no room for an arrow to its neighbour."""
    points = np.array(list(centres.values()))
    halves = np.array([shared[key] for key in centres]) / 2
    sizes = dict(shared)
    for key, centre in centres.items():
        offsets, reaches = points - centre, halves + shared[key] / 2
        across, down = abs(offsets.real) - reaches.real, abs(offsets.imag) - reaches.imag
        near = (np.maximum(across, down) < 2 * _CLEARANCE) & (offsets != 0)
        is_circle = math.isclose(shared[key].real, shared[key].imag)
        width, height = (
            min(mine, usual) if (near & (is_circle | crowds)).any() else usual
            for mine, usual, crowds in (
                (own[key].real, shared[key].real, across >= down),
                (own[key].imag, shared[key].imag, down >= across),
            )
        )
        sizes[key] = complex(width, height)
    return sizes
