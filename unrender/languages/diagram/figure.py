"""A program read into nodes, edges and labels. A point is the complex number x + y * 1j."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from unrender.program.statements import Call, Statement, written_calls

Id: TypeAlias = int | str
Points: TypeAlias = tuple[complex, ...]


class Box(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float

    @classmethod
    def around(cls, points: Iterable[complex]) -> "Box":
        xs, ys = zip(*((each.real, each.imag) for each in points), strict=True)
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
        return Box(self.x1 - by, self.y1 - by, self.x2 + by, self.y2 + by)

    def holds(self, point: complex) -> bool:
        return self.x1 <= point.real <= self.x2 and self.y1 <= point.imag <= self.y2

    def overlap(self, other: "Box") -> float:
        """The area in both."""
        width = min(self.x2, other.x2) - max(self.x1, other.x1)
        return max(width, 0) * max(min(self.y2, other.y2) - max(self.y1, other.y1), 0)

    def iou(self, other: "Box") -> float:
        common = self.overlap(other)
        return common and common / (self.area + other.area - common)

    def gap(self, other: "Box") -> float:
        across = max(self.x1 - other.x2, other.x1 - self.x2, 0)
        return math.hypot(across, max(self.y1 - other.y2, other.y1 - self.y2, 0))


class Node(NamedTuple):
    """`text_box` is where its text stands. With no `text`, that is an empty slot. `rounded` is None if not known."""

    id: Id
    shape: str
    box: Box
    style: str = "plain"
    text: str = ""
    rounded: bool | None = None
    text_box: Box | None = None
    doubtful: bool = False

    def call(self) -> Call:
        rest = self.style, self.text, self.rounded, _written_box(self.text_box), self.doubtful
        return Call("node", (self.id, self.shape, *_whole(self.box), *rest))


class Edge(NamedTuple):
    """`points` trace the stroke as it was drawn, from its tail to its head, and may be left out.

    `arrow` puts an arrowhead at the target, and `two_way` one at the source as well.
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

    def call(self) -> Call:
        return Call("edge", (*self[:7], _written(self.points), _written_box(self.text_box), self.doubtful))


class Label(NamedTuple):
    box: Box
    text: str = ""

    def call(self) -> Call:
        return Call("label", (*_whole(self.box), self.text))


class Figure(NamedTuple):
    nodes: dict[Id, Node]
    edges: list[Edge]
    labels: list[Label]

    @classmethod
    def of(cls, program: Iterable[Statement]) -> "Figure":
        figure = cls({}, [], [])
        for call in written_calls(program):
            v: Any = call.values
            if call.function == "node":
                figure.nodes[v[0]] = Node(v[0], v[1], Box(*v[2:6]), v[6], v[7], v[8], _box(v[9]), v[10])
            elif call.function == "edge":
                figure.edges.append(Edge._make((*v[:7], _points(v[7]), _box(v[8]), v[9])))
            else:
                figure.labels.append(Label(Box(*v[:4]), v[4]))
        return figure

    def calls(self) -> tuple[Call, ...]:
        """With coordinates rounded to whole pixels."""
        return tuple(each.call() for parts in (self.nodes.values(), self.edges, self.labels) for each in parts)

    @property
    def text_boxes(self) -> list[Box]:
        owned = [each.text_box for parts in (self.nodes.values(), self.edges) for each in parts]
        return [*filter(None, owned), *(each.box for each in self.labels)]

    @property
    def bounds(self) -> Box:
        boxes = [each.box for each in self.nodes.values()] + self.text_boxes
        points = [point for box in boxes for point in box.corners] + [p for edge in self.edges for p in edge.points]
        return Box.around(points) if points else Box(0, 0, 1, 1)

    def moved(self, move: Callable[[complex], complex]) -> "Figure":
        """`move` must keep the axes nearly upright, or swap them. A box goes by the middles of its sides."""

        def moved_box(box: Box) -> Box:
            sides = box.width / 2, -box.width / 2, box.height / 2 * 1j, -box.height / 2 * 1j
            return Box.around(move(box.centre + side) for side in sides)

        nodes = {
            key: node._replace(box=moved_box(node.box), text_box=node.text_box and moved_box(node.text_box))
            for key, node in self.nodes.items()
        }
        edges = [
            edge._replace(points=tuple(map(move, edge.points)), text_box=edge.text_box and moved_box(edge.text_box))
            for edge in self.edges
        ]
        return Figure(nodes, edges, [label._replace(box=moved_box(label.box)) for label in self.labels])


def _whole(box: Box) -> tuple[int, int, int, int]:
    x1, y1, x2, y2 = map(round, box)
    return x1, y1, max(x2, x1 + 1), max(y2, y1 + 1)


def _written(points: Points) -> str:
    return " ".join(f"{round(each.real)},{round(each.imag)}" for each in points)


def _written_box(box: Box | None) -> str:
    return _written(Box(*_whole(box)).corners) if box else ""


def _points(text: str) -> Points:
    return tuple(complex(*map(int, each.split(","))) for each in text.split())


def _box(text: str) -> Box | None:
    return Box.around(_points(text)) if text else None
