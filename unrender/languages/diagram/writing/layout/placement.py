"""Gives each node its printed centre and size. A size is width + height * 1j, in centimetres."""

import itertools
import math
import statistics
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from unrender.languages.diagram.figure import Box, Figure, Id, Node
from unrender.languages.diagram.neighbours import box_array, neighbourhoods, overlaps
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.writing.layout import alignment
from unrender.languages.diagram.writing.layout.scaling import box_size

_CLEARANCE = 0.12
"""The room that a plate keeps around a member that grew."""
_MIN_SIZE = 0.1 + 0.1j
_MAX_OVAL_GROWTH = 1.25
_MIN_ENCLOSED_SHARE = 0.8
"""A node is a member of a plate if this share of its area lies in it."""
_IN_LINE_SHARE, _MAX_LABEL_OFFSET = 0.2, 0.2
"""A label is in line with a node within this share of the node's width, and within so many centimetres."""
_MIN_BAR_LENGTH = 2.5
"""A node that is so many times as long as the usual one stretches with the figure, since edges meet it all along."""


def unstretched(figure: Figure, scale: complex) -> dict[Id, Node]:
    """All nodes but plates, in centimetres and in their own proportions, though the two scales may differ."""
    nodes = [node for node in figure.nodes.values() if node.shape != "plate"]
    smaller = min(scale.real, scale.imag)
    bar = _MIN_BAR_LENGTH * statistics.median([max(node.box.width, node.box.height) for node in nodes] or [0])

    def box(drawn: Box) -> Box:
        is_wide, is_tall = drawn.width > max(bar, 2 * drawn.height), drawn.height > max(bar / 2, 2 * drawn.width)
        across, down = scale.real if is_wide else smaller, scale.imag if is_tall else smaller
        return Box(0, 0, drawn.width * across, drawn.height * down)

    return {node.id: node._replace(box=box(node.box)) for node in nodes}


def node_sizes(
    nodes: Mapping[Id, Node], min_sizes: Mapping[Id, complex], grid_step: float, align: bool, shares_widths: bool
) -> dict[Id, complex]:
    """No node is smaller than its `min_sizes`, and sizes are multiples of `grid_step`.

    Only its text decides the size of a bare text, and the height of a box with compartments.
    """
    rounded = {
        key: complex(math.ceil(size.real / grid_step), math.ceil(size.imag / grid_step)) * grid_step
        for key, size in min_sizes.items()
    }
    if align:
        sizes = alignment.shared_sizes(list(nodes.values()), rounded, shares_widths)
    else:
        sizes = {key: _maximum(box_size(node.box), rounded[key]) for key, node in nodes.items()}
    for key, node in nodes.items():
        sizes[key] = _maximum(snapped(sizes[key], grid_step), _MIN_SIZE)
        if node.shape == "text" and node.text:
            sizes[key] = min_sizes[key]
        elif node.dividers:
            sizes[key] = complex(sizes[key].real, min_sizes[key].imag)
    return sizes


def aligned_boxes(
    drawn: Figure, centres: Mapping[Id, complex], sizes: Mapping[Id, complex], grid_step: float, align: bool
) -> dict[Id, Box]:
    """The box of each node and plate, before any is pushed aside."""
    plates = {key: node.box for key, node in drawn.nodes.items() if node.shape == "plate"}
    centres = alignment.on_grid(centres, grid_step)
    boxes = {key: Box.at(centre, sizes[key].real, sizes[key].imag) for key, centre in centres.items()}
    return boxes | (alignment.aligned_plates(plates) if align else plates)


def with_labels_in_columns(drawn: Figure, boxes: Mapping[Id, Box]) -> Figure:
    """A free label that heads a column of nodes is put exactly in line with their printed `boxes`."""
    nodes = (node for node in drawn.nodes.values() if node.shape != "plate")
    columns = sorted((node.box.centre.real, node.box.width, boxes[node.id].centre.real) for node in nodes)
    borders = [(left[0] + right[0]) / 2 for left, right in itertools.pairwise(columns)]

    def in_line(box: Box) -> Box:
        x, width, printed = columns[bisect(borders, box.centre.real)]
        is_near = abs(box.centre.real - x) < min(_IN_LINE_SHARE * width, _MAX_LABEL_OFFSET)
        return Box.at(complex(printed, box.centre.imag), box.width, box.height) if is_near else box

    return (
        drawn._replace(labels=[label._replace(box=in_line(label.box)) for label in drawn.labels]) if columns else drawn
    )


def placed_nodes(
    figure: Figure, boxes: Mapping[Id, Box], members: Mapping[Id, Sequence[Id]], grid_step: float
) -> dict[Id, Node]:
    """The nodes in those boxes, moved onto the grid. Each plate grows to hold its `members`."""
    placed = {key: Box.at(snapped(box.centre, grid_step), box.width, box.height) for key, box in boxes.items()}
    for key, held in members.items():
        inner = [
            placed[member]
            if member in members or all(map(boxes[key].contains, placed[member].grown(grid_step / 2).corners))
            else placed[member].grown(_CLEARANCE)
            for member in held
        ]
        grown = Box.around(corner for box in (boxes[key], *inner) for corner in box.corners)
        if figure.nodes[key].oval:
            grown = _oval_around(grown, [figure.nodes[member]._replace(box=placed[member]) for member in held])
        low, high = (snapped(corner, grid_step) for corner in grown.corners)
        placed[key] = Box.around([low, _maximum(high, low + _MIN_SIZE)])
    return {key: node._replace(box=placed[key]) for key, node in figure.nodes.items()}


def _oval_around(box: Box, members: Iterable[Node]) -> Box:
    """The box, enlarged until the ellipse in it holds the members. One that lies far outside is left there."""
    factor = 1.0
    for member in members:
        points = outline(member._replace(box=member.box.grown(_CLEARANCE / 2))) - box.centre
        needed = 2 * float(np.hypot(points.real / box.width, points.imag / box.height).max())
        factor = max(factor, needed) if needed <= _MAX_OVAL_GROWTH else factor
    return Box.at(box.centre, factor * box.width, factor * box.height)


def plate_members(figure: Figure) -> dict[Id, list[Id]]:
    """The nodes and smaller plates within each plate. The smallest plate comes first."""
    nodes = list(figure.nodes.values())
    plates = sorted((node for node in nodes if node.shape == "plate"), key=lambda node: node.box.area)
    members: dict[Id, list[int]] = {plate.id: [] for plate in plates}
    if not plates:
        return {}
    boxes, plate_boxes = (box_array(node.box for node in some) for some in (nodes, plates))
    areas, plate_areas = (np.array([node.box.area for node in some]) for some in (nodes, plates))
    for group, near in neighbourhoods(boxes, plate_boxes):
        is_within = overlaps(boxes[group], plate_boxes[near]) >= _MIN_ENCLOSED_SHARE * areas[group, None]
        for row, column in np.argwhere(is_within & (plate_areas[near] > areas[group, None])).tolist():
            members[plates[near[column]].id].append(int(group[row]))
    return {key: [nodes[index].id for index in sorted(indices)] for key, indices in members.items()}


def parents_of(members: Mapping[Id, Sequence[Id]]) -> dict[Id, Id]:
    """The smallest plate around each node that has one."""
    return {member: plate for plate in reversed(list(members)) for member in members[plate]}


def snapped(point: complex, grid_step: float) -> complex:
    """The nearest point whose coordinates are multiples of `grid_step`."""
    return complex(round(point.real / grid_step), round(point.imag / grid_step)) * grid_step


def _maximum(a: complex, b: complex) -> complex:
    return complex(max(a.real, b.real), max(a.imag, b.imag))
