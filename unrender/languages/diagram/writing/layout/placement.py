"""Gives each node its printed centre and size. A size is width + height * 1j, in centimetres."""

import math
from collections.abc import Mapping

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Node
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.scaling import box_size

_CLEARANCE = 0.12
"""The room to keep free around a node."""
_MIN_SIZE = 0.1 + 0.1j
_MIN_ENCLOSED_SHARE = 0.8
"""A node is a member of a plate if this share of its area lies in it."""


def placed_nodes(figure: Figure, min_sizes: Mapping[Id, complex], grid_step: float, align: bool) -> dict[Id, Node]:
    """No node is smaller than its `min_sizes`, and centres and sizes are multiples of `grid_step`."""
    nodes = [node for node in figure.nodes.values() if node.shape != "plate"]
    plates = {key: node.box for key, node in figure.nodes.items() if node.shape == "plate"}
    min_sizes = {
        key: complex(math.ceil(size.real / grid_step), math.ceil(size.imag / grid_step)) * grid_step
        for key, size in min_sizes.items()
    }
    centres = {node.id: node.box.centre for node in nodes}
    sizes = {node.id: _maximum(box_size(node.box), min_sizes[node.id]) for node in nodes}
    if align:
        centres, plates = _uncrowded_centres(figure), alignment.aligned_plates(plates)
        sizes = _uncrowded_sizes(centres, sizes, alignment.shared_sizes(nodes, min_sizes))
    boxes = {}
    for key, centre in centres.items():
        size = _maximum(snapped(sizes[key], grid_step), _MIN_SIZE)
        boxes[key] = Box.at(snapped(centre, grid_step), size.real, size.imag)
    parents = parent_plates(figure)
    for key in sorted(plates, key=lambda key: figure.nodes[key].box.area):  # each plate grows to hold its members
        members = [
            box
            if member in plates or all(map(plates[key].contains, box.grown(grid_step / 2).corners))
            else box.grown(_CLEARANCE)
            for member, box in boxes.items()
            if parents[member] == key
        ]
        grown = Box.around(corner for box in (plates[key], *members) for corner in box.corners)
        low, high = (snapped(corner, grid_step) for corner in grown.corners)
        boxes[key] = Box.around([low, _maximum(high, low + _MIN_SIZE)])
    return {key: node._replace(box=boxes[key]) for key, node in figure.nodes.items()}


def crowded_pairs(drawn: Mapping[Id, Node], printed: Mapping[Id, Node]) -> list[tuple[Id, Id]]:
    """The pairs of nodes that were drawn with room between them, and are printed with too little."""
    keys, gaps = [key for key, node in printed.items() if node.shape != "plate"], []
    for nodes in (drawn, printed):
        lows, highs = np.array([nodes[key].box for key in keys]).reshape(-1, 2, 2).swapaxes(0, 1)  # each [node, axis]
        beyond = (lows[:, None] - highs).max(2)
        gaps.append(np.maximum(beyond, beyond.T))
    drawn_gaps, printed_gaps = gaps
    is_crowded = (drawn_gaps > 0) & (printed_gaps < np.minimum(0.4 * drawn_gaps, 2 * _CLEARANCE))
    return [(keys[a], keys[b]) for a, b in np.argwhere(np.triu(is_crowded))]


def parent_plates(figure: Figure) -> dict[Id, Id | None]:
    """The smallest plate around each node."""
    plates = sorted((node for node in figure.nodes.values() if node.shape == "plate"), key=lambda node: node.box.area)

    def encloses(plate: Box, box: Box) -> bool:
        return plate.area > box.area and plate.overlap(box) >= _MIN_ENCLOSED_SHARE * box.area

    return {
        key: next((plate.id for plate in plates if encloses(plate.box, node.box)), None)
        for key, node in figure.nodes.items()
    }


def snapped(point: complex, grid_step: float) -> complex:
    """The nearest point whose coordinates are multiples of `grid_step`."""
    return complex(round(point.real / grid_step), round(point.imag / grid_step)) * grid_step


def _maximum(a: complex, b: complex) -> complex:
    return complex(max(a.real, b.real), max(a.imag, b.imag))


def _uncrowded_centres(figure: Figure) -> dict[Id, complex]:
    """The aligned centres. Of two nodes that aligning would push together, the one that moves farther stays put."""
    drawn, centres = figure.nodes, alignment.aligned_centres(figure)
    moved = {
        key: drawn[key]._replace(box=Box.at(centre, drawn[key].box.width, drawn[key].box.height))
        for key, centre in centres.items()
    }
    staying = [
        max(pair, key=lambda key: abs(centres[key] - drawn[key].box.centre)) for pair in crowded_pairs(drawn, moved)
    ]
    return centres | {key: drawn[key].box.centre for key in staying}


def _uncrowded_sizes(
    centres: Mapping[Id, complex], own: Mapping[Id, complex], shared: Mapping[Id, complex]
) -> dict[Id, complex]:
    """The shared sizes, but a node keeps its own where the shared one would leave no room for an arrow beside it."""
    points = np.array(list(centres.values()))
    half_sizes = np.array([shared[key] for key in centres]) / 2
    sizes = dict(shared)
    for key, centre in centres.items():
        offsets, reaches = points - centre, half_sizes + shared[key] / 2
        gaps_x, gaps_y = abs(offsets.real) - reaches.real, abs(offsets.imag) - reaches.imag
        is_near = (np.maximum(gaps_x, gaps_y) < 2 * _CLEARANCE) & (offsets != 0)
        is_square = math.isclose(shared[key].real, shared[key].imag)
        width, height = shared[key].real, shared[key].imag
        if (is_near & (is_square | (gaps_x >= gaps_y))).any():
            width = min(own[key].real, width)
        if (is_near & (is_square | (gaps_y >= gaps_x))).any():
            height = min(own[key].imag, height)
        sizes[key] = complex(width, height)
    return sizes
