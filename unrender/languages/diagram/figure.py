"""A program as a figure: its nodes, edges and labels with named fields.

A point is the complex number x + y * 1j, so that moving it is a sum and turning it is a product. y runs downward.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from unrender.program.statements import Call, Statement, written_calls

Id: TypeAlias = int | str
Points: TypeAlias = tuple[complex, ...]


class Box(NamedTuple):
    """An upright rectangle, from its top left corner to its bottom right one."""

    x1: float
    y1: float
    x2: float
    y2: float

    @classmethod
    def around(cls, points: Iterable[complex]) -> "Box":
        xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def at(cls, centre: complex, width: float, height: float) -> "Box":
        return cls(centre.real - width / 2, centre.imag - height / 2, centre.real + width / 2, centre.imag + height / 2)

    @property
    def corners(self) -> Points:
        return complex(self.x1, self.y1), complex(self.x2, self.y2)

    @property
    def centre(self) -> complex:
        return complex(self.x1 + self.x2, self.y1 + self.y2) / 2

    @property
    def width(self) -> float:
        return self.x2 - self.x1

    @property
    def height(self) -> float:
        return self.y2 - self.y1

    @property
    def area(self) -> float:
        return self.width * self.height

    def grown(self, by: float) -> "Box":
        """The box with every side moved outward by that distance, or inward if it is negative."""
        return Box(self.x1 - by, self.y1 - by, self.x2 + by, self.y2 + by)

    def contains(self, point: complex) -> bool:
        return self.x1 <= point.real <= self.x2 and self.y1 <= point.imag <= self.y2

    def overlap(self, other: "Box") -> float:
        """The area of the intersection."""
        width = min(self.x2, other.x2) - max(self.x1, other.x1)
        return max(width, 0) * max(min(self.y2, other.y2) - max(self.y1, other.y1), 0)

    def iou(self, other: "Box") -> float:
        """The area of the intersection over that of the union."""
        common = self.overlap(other)
        return common and common / (self.area + other.area - common)

    def gap(self, other: "Box") -> float:
        """The distance between the two boxes, which is 0 if they touch or overlap."""
        across = max(self.x1 - other.x2, other.x1 - self.x2, 0)
        return math.hypot(across, max(self.y1 - other.y2, other.y1 - self.y2, 0))


class Node(NamedTuple):
    """`text_box` is where the node's text stands. With no `text`, it is an empty slot for the user or OCR to fill.

    `rounded` says whether a box or a plate has round corners, and is None if that is not known. `doubtful` marks a node
    that the network is not sure of or, in ground truth, one that scores leave out.
    """

    id: Id
    shape: str
    box: Box
    style: str = "plain"
    text: str = ""
    rounded: bool | None = None
    text_box: Box | None = None
    doubtful: bool = False

    def call(self) -> Call:
        optional = self.style, self.text, self.rounded, _format_box(self.text_box), self.doubtful
        return Call("node", (self.id, self.shape, *_whole_pixels(self.box), *optional))


class Edge(NamedTuple):
    """`points` trace the stroke as it was drawn, from its tail to its head, and may be left out.

    `arrow` puts an arrowhead at the target, and `two_way` one at the source as well. A start arrow, as in an
    automaton, has no `source`. An edge that is not `solid` is dashed.
    """

    source: Id | None
    target: Id
    arrow: bool = True
    solid: bool = True
    route: str = "straight"
    text: str = ""
    two_way: bool = False
    points: Points = ()
    text_box: Box | None = None
    doubtful: bool = False

    @property
    def ends(self) -> tuple[Id | None, Id]:
        return self.source, self.target

    def call(self) -> Call:
        looks = self.arrow, self.solid, self.route, self.text, self.two_way
        places = _format_points(self.points), _format_box(self.text_box)
        return Call("edge", (self.source, self.target, *looks, *places, self.doubtful))


class Label(NamedTuple):
    """A text that belongs to no node or edge."""

    box: Box
    text: str = ""

    def call(self) -> Call:
        return Call("label", (*_whole_pixels(self.box), self.text))


class Figure(NamedTuple):
    nodes: dict[Id, Node]
    edges: list[Edge]
    labels: list[Label]

    @classmethod
    def of(cls, program: Iterable[Statement]) -> "Figure":
        figure = cls({}, [], [])
        for call in written_calls(program):
            if call.function == "node":
                node = _node(*call.values)
                figure.nodes[node.id] = node
            elif call.function == "edge":
                figure.edges.append(_edge(*call.values))
            else:
                figure.labels.append(_label(*call.values))
        return figure

    def calls(self) -> tuple[Call, ...]:
        """The figure as a program, with coordinates rounded to whole pixels."""
        return (*(part.call() for part in self.nodes_and_edges), *(label.call() for label in self.labels))

    @property
    def nodes_and_edges(self) -> list[Node | Edge]:
        return [*self.nodes.values(), *self.edges]

    @property
    def text_boxes(self) -> list[Box]:
        attached = [owner.text_box for owner in self.nodes_and_edges if owner.text_box]
        return attached + [label.box for label in self.labels]

    @property
    def bounds(self) -> Box:
        """The box around all its nodes, texts and edges' points. That of an empty figure is one pixel."""
        boxes = [node.box for node in self.nodes.values()] + self.text_boxes
        points = [corner for box in boxes for corner in box.corners]
        points += [point for edge in self.edges for point in edge.points]
        return Box.around(points) if points else Box(0, 0, 1, 1)

    def moved(self, move: Callable[[complex], complex]) -> "Figure":
        """The figure with `move` applied to every point.

        A box becomes the box around the moved midpoints of its sides, so `move` must keep the axes nearly upright, or
        swap them.
        """

        def moved_box(box: Box) -> Box:
            sides = box.width / 2, -box.width / 2, box.height / 2 * 1j, -box.height / 2 * 1j
            return Box.around(move(box.centre + side) for side in sides)

        nodes = {
            node_id: node._replace(box=moved_box(node.box), text_box=node.text_box and moved_box(node.text_box))
            for node_id, node in self.nodes.items()
        }
        edges = [
            edge._replace(points=tuple(map(move, edge.points)), text_box=edge.text_box and moved_box(edge.text_box))
            for edge in self.edges
        ]
        return Figure(nodes, edges, [label._replace(box=moved_box(label.box)) for label in self.labels])


def _node(*values: Any) -> Node:
    node_id, shape, x1, y1, x2, y2, style, text, rounded, text_box, doubtful = values
    return Node(node_id, shape, Box(x1, y1, x2, y2), style, text, rounded, _parse_box(text_box), doubtful)


def _edge(*values: Any) -> Edge:
    source, target, arrow, solid, route, text, two_way, points, text_box, doubtful = values
    return Edge(
        source, target, arrow, solid, route, text, two_way, _parse_points(points), _parse_box(text_box), doubtful
    )


def _label(*values: Any) -> Label:
    x1, y1, x2, y2, text = values
    return Label(Box(x1, y1, x2, y2), text)


def _whole_pixels(box: Box) -> tuple[int, int, int, int]:
    """The box rounded, but at least one pixel wide and high, as the grammar requires."""
    x1, y1, x2, y2 = map(round, box)
    return x1, y1, max(x2, x1 + 1), max(y2, y1 + 1)


def _format_points(points: Points) -> str:
    return " ".join(f"{round(point.real)},{round(point.imag)}" for point in points)


def _format_box(box: Box | None) -> str:
    return _format_points(Box(*_whole_pixels(box)).corners) if box else ""


def _parse_points(text: str) -> Points:
    return tuple(complex(*map(int, pair.split(","))) for pair in text.split())


def _parse_box(text: str) -> Box | None:
    return Box.around(_parse_points(text)) if text else None
