"""Gives each node its printed centre and size. A size is width + height * 1j, in centimetres."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box, Figure, Id, Node
from unrender.languages.diagram.neighbours import box_array, neighbourhoods, overlaps
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.scaling import box_size

_CLEARANCE = 0.12
"""The room to keep free around a node."""
_REACH = 2.01 * _CLEARANCE
"""Nodes that are farther apart than this cannot crowd each other, however their gap is rounded."""
_MIN_SIZE = 0.1 + 0.1j
_MAX_OVAL_GROWTH = 1.25
_MIN_ENCLOSED_SHARE = 0.8
"""A node is a member of a plate if this share of its area lies in it."""


def placed_nodes(figure: Figure, min_sizes: Mapping[Id, complex], grid_step: float, align: bool) -> dict[Id, Node]:
    """No node is smaller than its `min_sizes`, and centres and sizes are multiples of `grid_step`.

    Only its text decides the size of a bare text, and the height of a box with compartments.
    """
    unrounded = min_sizes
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
        if figure.nodes[key].shape == "text" and figure.nodes[key].text:
            size = unrounded[key]
        elif figure.nodes[key].dividers:
            size = complex(size.real, unrounded[key].imag)
        boxes[key] = Box.at(snapped(centre, grid_step), size.real, size.imag)
    members_of = defaultdict(list)
    for key, parent in parent_plates(figure).items():
        members_of[parent].append(key)
    for key in sorted(plates, key=lambda key: figure.nodes[key].box.area):  # each plate grows to hold its members
        members = [
            boxes[member]
            if member in plates or all(map(plates[key].contains, boxes[member].grown(grid_step / 2).corners))
            else boxes[member].grown(_CLEARANCE)
            for member in members_of[key]
        ]
        grown = Box.around(corner for box in (plates[key], *members) for corner in box.corners)
        if figure.nodes[key].oval:
            held = [figure.nodes[member]._replace(box=boxes[member]) for member in members_of[key]]
            grown = _oval_around(grown, held)
        low, high = (snapped(corner, grid_step) for corner in grown.corners)
        boxes[key] = Box.around([low, _maximum(high, low + _MIN_SIZE)])
    return {key: node._replace(box=boxes[key]) for key, node in figure.nodes.items()}


def _oval_around(box: Box, members: Iterable[Node]) -> Box:
    """The box, enlarged until the ellipse in it holds the members. One that lies far outside is left there."""
    factor = 1.0
    for member in members:
        points = outline(member._replace(box=member.box.grown(_CLEARANCE / 2))) - box.centre
        needed = 2 * float(np.hypot(points.real / box.width, points.imag / box.height).max())
        factor = max(factor, needed) if needed <= _MAX_OVAL_GROWTH else factor
    return Box.at(box.centre, factor * box.width, factor * box.height)


def crowded_pairs(drawn: Mapping[Id, Node], printed: Mapping[Id, Node]) -> Array:
    """The nodes that were drawn with room between them, and are printed with too little.

    They are given as [pair, 2], by their places among the nodes of `printed` that are not plates.
    """
    keys = [key for key, node in printed.items() if node.shape != "plate"]
    drawn_boxes, printed_boxes = (box_array(nodes[key].box for key in keys) for nodes in (drawn, printed))
    pairs = [np.zeros((0, 2), np.int32)]
    for group, near in neighbourhoods(printed_boxes, printed_boxes, _REACH):
        drawn_gaps, printed_gaps = (_gaps(boxes[group], boxes[near]) for boxes in (drawn_boxes, printed_boxes))
        is_crowded = (drawn_gaps > 0) & (printed_gaps < np.minimum(0.4 * drawn_gaps, 2 * _CLEARANCE))
        firsts, seconds = np.nonzero(is_crowded & (group[:, None] < near))
        pairs.append(np.stack([group[firsts], near[seconds]], 1, dtype=np.int32))
    return np.concatenate(pairs)


def _gaps(boxes: Array, others: Array) -> Array:
    """[box, other]: the gap along the axis on which it is wider. It is negative if they overlap."""
    x1, y1, x2, y2 = boxes.T[..., None]
    other_x1, other_y1, other_x2, other_y2 = others.T
    return np.maximum(np.maximum(x1 - other_x2, other_x1 - x2), np.maximum(y1 - other_y2, other_y1 - y2))


def parent_plates(figure: Figure) -> dict[Id, Id | None]:
    """The smallest plate around each node."""
    nodes = list(figure.nodes.values())
    plates = sorted((node for node in nodes if node.shape == "plate"), key=lambda node: node.box.area)
    parents: dict[Id, Id | None] = dict.fromkeys(figure.nodes)
    if not plates:
        return parents
    boxes, plate_boxes = (box_array(node.box for node in some) for some in (nodes, plates))
    areas, plate_areas = (np.array([node.box.area for node in some]) for some in (nodes, plates))
    for group, near in neighbourhoods(boxes, plate_boxes):
        is_within = overlaps(boxes[group], plate_boxes[near]) >= _MIN_ENCLOSED_SHARE * areas[group, None]
        for index, is_enclosed in zip(group, is_within & (plate_areas[near] > areas[group, None]), strict=True):
            if is_enclosed.any():
                parents[nodes[index].id] = plates[near[is_enclosed.argmax()]].id
    return parents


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
    keys, pairs = list(moved), crowded_pairs(drawn, moved)
    shifts = np.array([abs(centres[key] - drawn[key].box.centre) for key in keys])
    staying = np.where(shifts[pairs[:, 0]] >= shifts[pairs[:, 1]], *pairs.T)
    return centres | {keys[index]: drawn[keys[index]].box.centre for index in np.unique(staying)}


def _uncrowded_sizes(
    centres: Mapping[Id, complex], own: Mapping[Id, complex], shared: Mapping[Id, complex]
) -> dict[Id, complex]:
    """The shared sizes, but a node keeps its own where the shared one would leave no room for an arrow beside it."""
    keys, points = list(centres), np.array(list(centres.values()))
    half_sizes = np.array([shared[key] for key in keys]) / 2
    is_square = np.array([math.isclose(shared[key].real, shared[key].imag) for key in keys])
    boxes = box_array(Box.at(centres[key], shared[key].real, shared[key].imag) for key in keys)
    sizes = dict(shared)
    for group, near in neighbourhoods(boxes, boxes, _REACH):
        offsets, reaches = points[near] - points[group, None], half_sizes[near] + half_sizes[group, None]
        gaps_x, gaps_y = abs(offsets.real) - reaches.real, abs(offsets.imag) - reaches.imag
        is_near = (np.maximum(gaps_x, gaps_y) < 2 * _CLEARANCE) & (offsets != 0)
        for index in group[(is_near & (is_square[group, None] | (gaps_x >= gaps_y))).any(1)]:
            key = keys[index]
            sizes[key] = complex(min(own[key].real, shared[key].real), sizes[key].imag)
        for index in group[(is_near & (is_square[group, None] | (gaps_y >= gaps_x))).any(1)]:
            key = keys[index]
            sizes[key] = complex(sizes[key].real, min(own[key].imag, shared[key].imag))
    return sizes
