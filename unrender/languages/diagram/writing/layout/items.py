"""Lists the parts of a figure that need room, for `spacing`, and moves the figure along with its warp."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node, Points
from unrender.languages.diagram.writing.layout.elbows import Leg, corners_between, is_elbowed, legs_of
from unrender.languages.diagram.writing.layout.spacing import LINE, NODE, TEXT, Item, Warp

_NO_OFFSETS = Box(0, 0, 0, 0)
_CENTRAL_SHARE = 0.3
"""A leg that meets a node within this share of its side from the middle hangs on that node's knot."""


class Reservation(NamedTuple):
    """Room for a text of that printed size, where it was `drawn`."""

    drawn: Box
    size: complex


def items_of(drawn: Figure, printed: Mapping[Id, Box], texts: Iterable[Reservation], to_natural: complex) -> list[Item]:
    """`printed` has the nodes' aligned boxes. `to_natural` is the factor across, plus 1j times that down."""

    def natural(box: Box) -> Box:
        across, down = to_natural.real, to_natural.imag
        return Box(box.x1 * across, box.y1 * down, box.x2 * across, box.y2 * down)

    def solid(kind: int, box: Box, centre: complex, size: complex) -> Item:
        return Item(kind, natural(box), Box.at(centre, 0, 0), Box.at(0j, size.real, size.imag))

    nodes = [node for node in drawn.nodes.values() if node.shape != "plate"]
    boxes = (printed[node.id] for node in nodes)
    items = [solid(NODE, n.box, b.centre, complex(b.width, b.height)) for n, b in zip(nodes, boxes, strict=True)]
    items += [solid(TEXT, box, box.centre, size) for box, size in texts]
    for plate in (node for node in drawn.nodes.values() if node.shape == "plate"):
        sides = zip(_sides(plate.box), _sides(printed[plate.id]), strict=True)
        items += [Item(LINE, natural(side), knots, _NO_OFFSETS) for side, knots in sides]
    numbers: dict[Id | None, int] = {node.id: number for number, node in enumerate(nodes)}
    for edge in drawn.edges:
        legs = list(_legs(edge, drawn, printed))
        for place, (leg, knots) in enumerate(legs, 1):
            ends = edge.source if place == 1 else None, edge.target if place == len(legs) else None
            items.append(
                Item(LINE, natural(leg), knots, _NO_OFFSETS, (numbers.get(ends[0], -1), numbers.get(ends[1], -1)))
            )
    return items


def _sides(box: Box) -> list[Box]:
    return [box._replace(x2=box.x1), box._replace(x1=box.x2), box._replace(y2=box.y1), box._replace(y1=box.y2)]


def _legs(edge: Edge, drawn: Figure, printed: Mapping[Id, Box]) -> Iterator[tuple[Box, Box]]:
    """Each level or upright leg of the edge, as it was drawn and as its knots."""
    if not edge.points or edge.route == "bent" or edge.source == edge.target:
        return
    points = edge.points if is_elbowed(edge) else (edge.points[0], edge.points[-1])
    if not (legs := legs_of(points, max_slope=0.5 if len(points) > 2 else 0.05)):
        return
    hung, ends = list(legs), [points[0], points[-1]]
    for end, key in zip((0, -1), edge.ends, strict=True):
        if key is not None and drawn.nodes[key].shape != "plate":
            leg, box, ends[end] = legs[end], drawn.nodes[key].box, printed[key].centre
            if abs(leg.coordinate - leg.coordinate_of(box.centre)) < _CENTRAL_SHARE * leg.breadth_of(box):
                hung[end] = leg._replace(coordinate=leg.coordinate_of(printed[key].centre))
    yield from zip(_leg_boxes(legs, points[0], points[-1]), _leg_boxes(hung, ends[0], ends[1]), strict=True)


def _leg_boxes(legs: list[Leg], tail: complex, head: complex) -> Iterator[Box]:
    return map(Box.around, itertools.pairwise([legs[0].project(tail), *corners_between(legs), legs[-1].project(head)]))


def warped(drawn: Figure, printed: Mapping[Id, Box], warp: Warp) -> tuple[Figure, dict[Id, Box]]:
    """The figure and its nodes' printed boxes, with nodes and texts moved whole, and plates and strokes stretched."""
    if not warp.moves_anything:
        return drawn, dict(printed)
    shifts = {key: warp(box.centre) - box.centre for key, box in printed.items()}

    def node_box(node: Node, box: Box) -> Box:
        return (
            Box.around(warp(corner) for corner in box.corners)
            if node.shape == "plate"
            else _shifted(box, shifts[node.id])
        )

    def text_box(box: Box) -> Box:
        return _shifted(box, warp(box.centre) - box.centre)

    def moved_node(node: Node) -> Node:
        text = node.text_box and (text_box(node.text_box) if node.shape == "plate" else node_box(node, node.text_box))
        return node._replace(box=node_box(node, node.box), text_box=text)

    def moved_edge(edge: Edge) -> Edge:
        boxes: dict[str, Any] = {name: text_box(box) for name, box in edge._asdict().items() if isinstance(box, Box)}
        ends = [None if key is None or drawn.nodes[key].shape == "plate" else shifts[key] for key in edge.ends]
        return edge._replace(points=edge.points and _warped_stroke(edge, warp, *ends), **boxes)

    figure = Figure(
        {key: moved_node(node) for key, node in drawn.nodes.items()},
        list(map(moved_edge, drawn.edges)),
        [label._replace(box=text_box(label.box)) for label in drawn.labels],
    )
    return figure, {key: node_box(drawn.nodes[key], box) for key, box in printed.items()}


def _shifted(box: Box, shift: complex) -> Box:
    return Box.at(box.centre + shift, box.width, box.height)


def _warped_stroke(edge: Edge, warp: Warp, tail_shift: complex | None, head_shift: complex | None) -> Points:
    """An end with a shift stays at its node. So does, of an elbowed edge, the leg at that end."""
    points = np.array(edge.points)
    moved = warp.of_line(points)
    misses = [
        0 if shift is None else points[end] + shift - moved[end] for end, shift in ((0, tail_shift), (-1, head_shift))
    ]
    if not is_elbowed(edge) or len(points) < 3:
        if len(points) == 2 and None in edge.ends:  # a short arrow keeps its direction
            return tuple((points + (tail_shift or head_shift or moved[0] - points[0])).tolist())
        if len(points) == 2 and legs_of(edge.points, max_slope=0.2):  # and a level or upright one stays so
            step, ends = points[1] - points[0], moved + misses
            axis = 1 if abs(step.real) > abs(step.imag) else 1j
            if ((ends[1] - ends[0]) / axis).real * (step / axis).real <= abs(step) ** 2:
                return tuple((points + (ends - points).mean()).tolist())
            shifts = (ends - points) / axis
            return tuple((points + axis * (shifts.real + 1j * shifts.imag.mean())).tolist())
        along = np.append(0, abs(np.diff(points)).cumsum())
        return tuple((moved + misses[0] + (misses[1] - misses[0]) * along / max(along[-1], 1e-9)).tolist())
    for end, corner, miss in ((0, 1, misses[0]), (-1, -2, misses[1])):
        step = points[corner] - points[end]
        axis = 1 if abs(step.real) > abs(step.imag) else 1j
        moved[corner] += 1j * axis * (miss / axis).imag
        moved[end] += miss
        if ((moved[corner] - moved[end]) / axis).real * (step / axis).real <= 0:  # the leg must keep its heading
            moved[end] = moved[corner] - step
    return tuple(moved.tolist())
