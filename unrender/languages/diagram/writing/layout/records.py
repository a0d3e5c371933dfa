"""A figure as it is printed, which is what every writer starts from. Lengths are in centimetres, with y downward."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unrender.languages.diagram.figure import Box, Edge, Id, Node
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.edge_path import EdgePath
from unrender.languages.diagram.writing.layout.text import Lines

_MAX_DOT_SIZE = 0.45


class PlacedNode(NamedTuple):
    """A node at its printed place and size. Its id is the name that the output files give it."""

    node: Node
    lines: Lines
    """The text inside the node."""
    caption: Caption | None
    """The text beside the node, or in the corner of a plate."""
    parent: Id | None
    """The smallest plate around the node."""

    @property
    def text_area(self) -> Box:
        """The box on which `lines` are centred. It leaves out a document's wave and a cylinder's lid."""
        box, shape = self.node.box, self.node.shape
        inset = 0.2 * min(box.width, box.height)
        return box._replace(y1=box.y1 + inset * (shape == "cylinder"), y2=box.y2 - inset * (shape == "document"))

    @property
    def has_empty_slot(self) -> bool:
        """Whether the picture has text here that was not read, so that the user must type it."""
        return bool(self.node.text_box) and not self.node.text

    @property
    def is_dot(self) -> bool:
        """Whether the node is small, filled and empty. A dot is printed black, and any other filled node grey."""
        is_empty = not self.lines and (bool(self.caption) or not self.has_empty_slot)
        is_small = max(self.node.box.width, self.node.box.height) <= _MAX_DOT_SIZE
        return self.node.style == "filled" and is_empty and is_small


class RoutedEdge(NamedTuple):
    """An edge with its printed path, and the text beside it."""

    edge: Edge
    path: EdgePath
    caption: Caption | None


class FigureLayout(NamedTuple):
    nodes: dict[Id, PlacedNode]
    """In the order in which to draw them: plates first, and a larger plate before a smaller one."""
    edges: list[RoutedEdge]
    labels: list[Caption]
    """The text that belongs to no node or edge."""
    font_size: int
    """In points."""

    @property
    def captions(self) -> list[Caption]:
        """All text and all empty slots, including those inside nodes."""
        inside_nodes = [
            Caption(placed.lines, placed.text_area)
            for placed in self.nodes.values()
            if placed.lines or (placed.has_empty_slot and not placed.caption)
        ]
        beside = [placed.caption for placed in self.nodes.values()] + [routed.caption for routed in self.edges]
        return [*inside_nodes, *filter(None, beside), *self.labels]

    @property
    def bounds(self) -> Box:
        boxes = [placed.node.box for placed in self.nodes.values()] + [caption.box for caption in self.captions]
        points = [point for box in boxes for point in box.corners]
        points += [point for routed in self.edges for point in routed.path.polyline.tolist()]
        return Box.around(points or [0j])

    @property
    def flows_sideways(self) -> bool:
        """Whether the edges, taken together, lead more to the side than up or down."""
        flow = sum(routed.path.points[-1] - routed.path.points[0] for routed in self.edges)
        return abs(flow.real) > abs(flow.imag)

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
