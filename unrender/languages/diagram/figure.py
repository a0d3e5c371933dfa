"""A program as a figure: its nodes, edges and labels with named fields.

A point is the complex number x + y * 1j, so that moving it is a sum and turning it is a product. y runs downward.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias, cast

from unrender.languages.diagram.grammar import ARROWHEADS, GRAMMAR
from unrender.program.statements import Call, Statement, written_calls

Id: TypeAlias = int | str
Points: TypeAlias = tuple[complex, ...]

HEADINGS: dict[str, complex] = {"up": -1j, "right": 1, "down": 1j, "left": -1}
"""Each of the grammar's `DIRECTIONS` as a step of length 1."""
POINTED_SHAPES = ("triangle", "trapezium")
"""The shapes that `pointing` turns."""
UNOUTLINED_SHAPES = ("text", "icon")
"""The shapes whose box only says where they stand."""
_EDGE_TEXT_BOXES = ("text_box", "tail_text_box", "head_text_box")
_DEFAULTS = {
    name: tuple(function.defaults.get(parameter.name) for parameter in function.parameters)
    for name, function in GRAMMAR.functions.items()
}
"""Stored replay holds a call's values by position, and lacks those of any parameter that was added since."""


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
    that the network is not sure of or, in ground truth, one that scores leave out. `text_doubtful`, here and on
    edges and labels, marks text that may have been misread.

    `pointing` turns a triangle or a trapezium, and an `oval` plate is an ellipse. `dividers` are the y coordinates of
    the lines between a box's compartments, whose texts stand in `text` with an empty line between each two. An outline
    that is not `solid` is dashed, or else `dotted`. `colour` is the outline's. A colour of None is the usual one.

    In a slanted picture, the outline is turned clockwise by `slant` degrees, and its upright sides by `lean` more, and
    `box` bounds it. Only `perspective.py` reads these two: all else works on a figure that it has straightened.

    `name` pins what the exports call the node, which otherwise follows from its id or its text.
    """

    id: Id
    shape: str
    box: Box
    style: str = "plain"
    text: str = ""
    rounded: bool | None = None
    text_box: Box | None = None
    doubtful: bool = False
    pointing: str = "up"
    oval: bool = False
    dividers: tuple[float, ...] = ()
    solid: bool = True
    fill: str | None = None
    dotted: bool = False
    thick: bool = False
    colour: str | None = None
    text_colour: str | None = None
    slant: float = 0
    lean: float = 0
    name: str = ""
    text_doubtful: bool = False

    def call(self) -> Call:
        dividers = " ".join(str(round(y)) for y in self.dividers)
        written = {**self._asdict(), "text_box": _format_box(self.text_box), "dividers": dividers}
        node_id, shape, box, *optional = written.values()
        return Call("node", (node_id, shape, *_whole_pixels(box), *optional))


class Edge(NamedTuple):
    """`points` trace the stroke as it was drawn, from its tail to its head, and may be left out.

    `arrow` puts an arrowhead at the target, and `two_way` one at the source as well. A start arrow, as in an
    automaton, has no `source`, and an arrow that ends in nothing has no `target`. An edge that is not `solid` is
    dashed, or else `dotted`. `head` and `tail` say what the two ends look like, and their texts stand beside them.
    """

    source: Id | None
    target: Id | None
    arrow: bool = True
    solid: bool = True
    route: str = "straight"
    text: str = ""
    two_way: bool = False
    points: Points = ()
    text_box: Box | None = None
    doubtful: bool = False
    head: str | None = None
    tail: str | None = None
    head_text: str = ""
    head_text_box: Box | None = None
    tail_text: str = ""
    tail_text_box: Box | None = None
    dotted: bool = False
    thick: bool = False
    colour: str | None = None
    text_colour: str | None = None
    text_doubtful: bool = False

    @property
    def ends(self) -> tuple[Id | None, Id | None]:
        return self.source, self.target

    def drawn_heads(self, usual: str = "filled") -> tuple[str | None, str | None]:
        """What stands at the source and at the target. `arrow` and `two_way` decide whether an arrowhead does."""
        tail, head = (
            kind if kind not in (None, *ARROWHEADS) else (kind or usual) if has_arrowhead else None
            for kind, has_arrowhead in ((self.tail, self.arrow and self.two_way), (self.head, self.arrow))
        )
        return tail, head

    def call(self) -> Call:
        boxes = {name: _format_box(getattr(self, name)) for name in _EDGE_TEXT_BOXES}
        return Call("edge", tuple({**self._asdict(), "points": _format_points(self.points), **boxes}.values()))


class Label(NamedTuple):
    """A text that belongs to no node or edge."""

    box: Box
    text: str = ""
    text_colour: str | None = None
    text_doubtful: bool = False

    def call(self) -> Call:
        return Call("label", (*_whole_pixels(self.box), self.text, self.text_colour, self.text_doubtful))


class Figure(NamedTuple):
    nodes: dict[Id, Node]
    edges: list[Edge]
    labels: list[Label]

    @classmethod
    def of(cls, program: Iterable[Statement]) -> "Figure":
        figure = cls({}, [], [])
        for call in written_calls(program):
            values: tuple[Any, ...] = (*call.values, *_DEFAULTS[call.function][len(call.values) :])
            if call.function == "node":
                node = _node(*values)
                figure.nodes[node.id] = node
            elif call.function == "edge":
                figure.edges.append(_edge(*values))
            else:
                figure.labels.append(_label(*values))
        return figure

    def calls(self) -> tuple[Call, ...]:
        """The figure as a program, with coordinates rounded to whole pixels."""
        return (*(part.call() for part in self.nodes_and_edges), *(label.call() for label in self.labels))

    @property
    def nodes_and_edges(self) -> list[Node | Edge]:
        return [*self.nodes.values(), *self.edges]

    @property
    def texts(self) -> list[str]:
        of_edges = [text for edge in self.edges for text in (edge.text, edge.tail_text, edge.head_text)]
        of_others = [node.text for node in self.nodes.values()] + [label.text for label in self.labels]
        return list(filter(None, of_others + of_edges))

    @property
    def text_boxes(self) -> list[Box]:
        attached = [node.text_box for node in self.nodes.values()]
        attached += [getattr(edge, name) for edge in self.edges for name in _EDGE_TEXT_BOXES]
        return [box for box in attached if box] + [label.box for label in self.labels]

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
        swap them. If it swaps them, dividers are lost, since they are always level.
        """

        def moved_box(box: Box) -> Box:
            sides = box.width / 2, -box.width / 2, box.height / 2 * 1j, -box.height / 2 * 1j
            return Box.around(move(box.centre + side) for side in sides)

        def moved_node(node: Node) -> Node:
            centre, box = node.box.centre, moved_box(node.box)
            heading = move(centre + HEADINGS[node.pointing]) - move(centre)
            across = move(centre + 1) - move(centre)
            dividers = node.dividers if abs(across.real) > abs(across.imag) else ()
            return node._replace(
                box=box,
                text_box=node.text_box and moved_box(node.text_box),
                pointing=nearest_direction(heading) if node.shape in POINTED_SHAPES else node.pointing,
                dividers=tuple(sorted(move(complex(centre.real, y)).imag for y in dividers)),
            )

        def moved_edge(edge: Edge) -> Edge:
            boxes: dict[str, Any] = {name: moved_box(box) for name in _EDGE_TEXT_BOXES if (box := getattr(edge, name))}
            return edge._replace(points=tuple(map(move, edge.points)), **boxes)

        return Figure(
            {node_id: moved_node(node) for node_id, node in self.nodes.items()},
            list(map(moved_edge, self.edges)),
            [label._replace(box=moved_box(label.box)) for label in self.labels],
        )


def nearest_direction(heading: complex) -> str:
    """The one of `DIRECTIONS` that is closest to a heading."""
    return max(HEADINGS, key=lambda name: (heading / HEADINGS[name]).real)


def _node(node_id: Id, shape: str, *values: Any) -> Node:
    node: Any = Node(node_id, shape, Box(*values[:4]), *values[4:])
    dividers = tuple(sorted(map(int, node.dividers.split())))
    return cast(Node, node._replace(text_box=_parse_box(node.text_box), dividers=dividers))


def _edge(*values: Any) -> Edge:
    edge: Any = Edge(*values)
    boxes = {name: _parse_box(getattr(edge, name)) for name in _EDGE_TEXT_BOXES}
    return cast(Edge, edge._replace(points=_parse_points(edge.points), **boxes))


def _label(*values: Any) -> Label:
    return Label(Box(*values[:4]), *values[4:])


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
