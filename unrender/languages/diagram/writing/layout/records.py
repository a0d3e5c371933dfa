"""A figure as it is printed, which is what every writer starts from. Lengths are in centimetres, with y downward."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unrender.languages.diagram.figure import HEADINGS, Box, Edge, Id, Node, nearest_direction
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.compartments import SIDE_PADDING
from unrender.languages.diagram.writing.layout.edge_path import EdgePath, direction
from unrender.languages.diagram.writing.layout.forks import Fork
from unrender.languages.diagram.writing.layout.paints import CROSSED_SHAPES, NodePaints, Paint, ink, node_paints
from unrender.languages.diagram.writing.layout.text import Lines, text_size
from unrender.languages.diagram.writing.marks import Heads, heads_of

UNREAD = "?"
"""Stands for bare text that was not read, in the formats where an empty slot would leave no trace of the node."""
_MAX_DOT_SIZE = 0.45
_MAX_CONTROL_REACH = 0.35


class PlacedNode(NamedTuple):
    """A node at its printed place and size. Its id is the name that the output files give it."""

    node: Node
    lines: Lines
    """The text inside the node."""
    caption: Caption | None
    """The text beside the node, or in the corner of a plate."""
    parent: Id | None
    """The smallest plate around the node."""
    members: tuple[Id, ...] = ()
    """All the nodes and plates within a plate."""
    compartments: tuple[Lines, ...] = ()
    """If the node has dividers, its `lines` by compartment."""

    @property
    def has_empty_slot(self) -> bool:
        """Whether the picture has text here that was not read, so that the user must type it."""
        return (bool(self.node.text_box) or self.node.shape == "text") and not self.node.text

    @property
    def is_dot(self) -> bool:
        """Whether the node is small, filled and empty. A dot is printed solid, and any other filled node in a tint."""
        node = self.node
        is_empty = not self.lines and not node.dividers and (bool(self.caption) or not self.has_empty_slot)
        is_small = max(node.box.width, node.box.height) <= _MAX_DOT_SIZE
        is_filled = node.fill != "white" and (node.style == "filled" or node.fill is not None)
        return is_filled and is_empty and is_small and node.shape not in ("icon", *CROSSED_SHAPES)

    @property
    def paints(self) -> NodePaints:
        return node_paints(self.node, self.is_dot, bool(self.lines) or (self.has_empty_slot and not self.caption))

    def inner_captions(self, font_size: float) -> list[Caption]:
        """The text or the empty slot inside the node, with a caption for each compartment that has text."""
        node, paint = self.node, self.paints.text
        if not self.lines and node.shape == "text":
            return [Caption((UNREAD,), node.box, paint=paint)]
        if not self.lines:
            return [Caption((), self._text_area(font_size), paint=paint)] * (self.has_empty_slot and not self.caption)
        if not node.dividers:
            return [Caption(self.lines, self._text_area(font_size), paint=paint)]
        x1, y1, x2, y2 = node.box
        parts = zip(self.compartments, itertools.pairwise([y1, *node.dividers, y2]), strict=True)
        return [
            Caption(lines, Box(x1 + SIDE_PADDING, top, x2 - SIDE_PADDING, bottom), left_aligned=index > 0, paint=paint)
            for index, (lines, (top, bottom)) in enumerate(parts)
            if lines
        ]

    def _text_area(self, font_size: float) -> Box:
        """The box on which `lines` are centred. It leaves out a document's wave, a cylinder's lid and a tip."""
        box, shape = self.node.box, self.node.shape
        if shape == "triangle" and self.lines:
            heading, size = HEADINGS[self.node.pointing], text_size(self.lines, font_size)
            size /= size.real / box.width + size.imag / box.height  # as large as the triangle can hold
            room = box.width - size.real if heading.real else box.height - size.imag
            return Box.at(box.centre - heading * room / 2, size.real, size.imag)
        inset = 0.2 * min(box.width, box.height)
        return box._replace(y1=box.y1 + inset * (shape == "cylinder"), y2=box.y2 - inset * (shape == "document"))


class RoutedEdge(NamedTuple):
    """An edge with its printed path, and the text beside it and at its ends."""

    edge: Edge
    path: EdgePath
    """What is drawn of the edge. For a branch, that stops at its `fork`."""
    whole_path: EdgePath
    fork: Fork | None
    caption: Caption | None
    tail_caption: Caption | None
    head_caption: Caption | None

    @property
    def captions(self) -> list[Caption]:
        return list(filter(None, (self.tail_caption, self.caption, self.head_caption)))

    @property
    def heads(self) -> Heads:
        """The heads on `path`. There is none at a fork."""
        tail, head = heads_of(self.edge)
        return (tail, head) if not self.fork else (tail, None) if self.fork.at_head else (None, head)

    @property
    def paint(self) -> Paint | None:
        return ink(self.edge.colour)

    @property
    def text_paint(self) -> Paint | None:
        return ink(self.edge.text_colour) if self.captions else None


class FigureLayout(NamedTuple):
    nodes: dict[Id, PlacedNode]
    """In the order in which to draw them: plates first, and a larger plate before a smaller one."""
    edges: list[RoutedEdge]
    labels: list[Caption]
    """The text that belongs to no node or edge."""
    font_size: float
    """In points."""
    collisions: int = 0
    """How many captions lie on a node or on other text, and how many edges run through a node."""
    source: str = ""
    """The name of the picture that the figure was read from, if that is known."""
    shared_styles: bool = False
    """Whether TikZ's styles are in a file of their own."""

    @property
    def captions(self) -> list[Caption]:
        """All text and all empty slots, including those inside nodes."""
        inside_nodes = [caption for placed in self.nodes.values() for caption in placed.inner_captions(self.font_size)]
        beside_nodes = filter(None, (placed.caption for placed in self.nodes.values()))
        beside_edges = (caption for routed in self.edges for caption in routed.captions)
        return [*inside_nodes, *beside_nodes, *beside_edges, *self.labels]

    @property
    def paints(self) -> set[Paint]:
        """All that its parts have in place of no fill, black lines and black text."""
        of_nodes = [paint for placed in self.nodes.values() for paint in placed.paints]
        of_others = [routed.paint for routed in self.edges] + [caption.paint for caption in self.captions]
        return set(filter(None, of_nodes + of_others))

    @property
    def bounds(self) -> Box:
        boxes = [placed.node.box for placed in self.nodes.values()] + [caption.box for caption in self.captions]
        points = [point for box in boxes for point in box.corners]
        points += [point for routed in self.edges for point in routed.path.polyline.tolist()]
        return Box.around(points or [0j])

    @property
    def size(self) -> complex:
        """The room that TikZ takes for it, which counts the control points of all but the `far_reaching` curves."""
        bounds, far = self.bounds, self.far_reaching()
        points = (point for index, routed in enumerate(self.edges) if index not in far for point in routed.path.points)
        box = Box.around([*bounds.corners, *points])
        return complex(box.width, box.height)

    def far_reaching(self) -> set[int]:
        """The indices of the curves whose control points lie well outside the figure."""
        curves = {index: routed.path.points for index, routed in enumerate(self.edges) if routed.path.is_curve}
        bounds = self.bounds.grown(_MAX_CONTROL_REACH) if curves else Box(0, 0, 0, 0)
        return {index for index, points in curves.items() if not all(map(bounds.contains, points))}

    @property
    def flow(self) -> str:
        """The one of `DIRECTIONS` in which most edges lead. Lengths do not count, or one long way back would decide."""
        paths = (routed.whole_path.points for routed in self.edges if routed.edge.source != routed.edge.target)
        total = sum(direction(points[-1] - points[0]) for points in paths)
        return nearest_direction(total) if abs(total) > 1e-6 else "down"

    def nested_nodes(self) -> Iterator[tuple[int, PlacedNode | None]]:
        """Each node with the number of plates around it. A plate is followed by its members, and then by None."""
        members = defaultdict(list)
        for placed in reversed(self.nodes.values()):
            members[placed.parent].append(placed)
        stack: list[tuple[int, PlacedNode | None]] = [(0, placed) for placed in members[None]]
        while stack:
            depth, current = stack.pop()
            yield depth, current
            if current and current.node.shape == "plate":
                stack += [(depth, None), *((depth + 1, member) for member in members[current.node.id])]
