"""A figure while the sampler lays it out, before it is inked.

Lengths are pixels at a scale where a usual node is 40 across. A direction is a complex number of length 1.
"""

from typing import Any, NamedTuple

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import UNOUTLINED_SHAPES, Box, Figure, Label, Node
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.sampling.lettering import text_size
from unrender.languages.diagram.sampling.occupancy import Occupancy

RIGHT, DOWN, LEFT, UP = 1, 1j, -1, -1j
SIDES = (RIGHT, DOWN, LEFT, UP)

_TEXT_WIDTH_SHARES = {"diamond": 0.62, "box": 0.9, "triangle": 0.45}
"""How much of a node's width its text may take. For other shapes it is 0.78."""
_NODE_CLEARANCE = 5


class Junction(NamedTuple):
    """An arrowhead at a corner of an elbowed edge, and not at a node."""

    tip: complex
    heading: complex


class Draft:
    """The figure so far, with the habits of its author. `edges.py` and `captions.py` add the rest to it."""

    def __init__(self, random: RandomSource) -> None:
        self.random = random
        self.figure = Figure({}, [], [])
        self.occupancy = Occupancy()
        self.junctions: list[Junction] = []
        self.clutter_strokes: list[Array] = []
        """Strokes that are inked, but are no part of the figure."""
        self.by_hand = random.chance(0.62)
        """Whether a person draws it, or a drawing program."""
        self.corner_share = random.uniform(0.13, 0.4)
        """The size of slants, folds and round corners, as `outline` takes it."""
        self.text_height = random.uniform(7, 13)
        """The height of a line of the next text to be added."""
        self.has_arrows = True
        self.dashed_share = random.choice(0, 0, 0, 0.12, 0.35)
        self.two_way_share = random.choice(0.01, 0.01, 0.01, 0.15)
        self.writes_on_edges = random.chance(0.15)
        """Whether a short text interrupts its edge, or stands beside it."""
        self.clutter_icons: list[Box] = []
        """The places of small pictures that are no nodes, such as those inside a node."""
        self.text_gap = random.uniform(2, random.choice(6, 8, 16))
        """How far short of a bare text or an icon an edge stops."""
        self.dots_forks = random.chance(0.4)
        """Whether a dot marks where a connector branches."""

    def add_node(
        self, shape: str, box: Box, style: str = "plain", text: str = "", rounded: bool = False, **looks: Any
    ) -> Node:
        """Adds a node, with the next id from 1. The caller sees to it that nodes do not overlap.

        `looks` are further fields of `Node`.
        """
        number = len(self.figure.nodes) + 1
        text_box = box if shape == "text" else self._text_box_inside(shape, box, text) if text else None
        node = Node(number, shape, box, style, text, rounded, text_box)._replace(**looks)
        self.figure.nodes[number] = node
        if shape == "plate":
            self.occupancy.add_plate(outline(node))
        else:
            self.occupancy.add_node(outline(node._replace(box=box.grown(_NODE_CLEARANCE))), number)
        return node

    def add_text_node(self, text: str, centre: complex, max_width: float = 110) -> Node:
        """Lines that would be wider than `max_width` are cut short."""
        while text_size(text, self.text_height)[0] > max_width and len(longest := max(text.split("\n"), key=len)) > 1:
            text = text.replace(longest, longest[:-1].strip())
        return self.add_node("text", Box.at(centre, *text_size(text, self.text_height)), text=text)

    def demote_lone_texts(self) -> None:
        """Makes a label of each bare text that no edge has come to join."""
        joined = {end for edge in self.figure.edges for end in edge.ends}
        for node in list(self.figure.nodes.values()):
            if node.shape == "text" and node.id not in joined:
                self.figure.labels.append(Label(node.box, self.figure.nodes.pop(node.id).text))

    def as_met(self, node: Node) -> Node:
        """The node with the outline at which edges stop. They keep off a bare text, and off an icon and its caption."""
        if node.shape not in UNOUTLINED_SHAPES:
            return node
        box = node.box._replace(y2=max(node.box.y2, node.text_box.y2)) if node.text_box else node.box
        return node._replace(box=box.grown(self.text_gap))

    def _text_box_inside(self, shape: str, box: Box, text: str) -> Box:
        """Near the node's centre. The text is shrunk if it does not fit."""
        width, height = text_size(text, self.text_height)
        share = _TEXT_WIDTH_SHARES.get(shape, 0.78)
        shrink = min(1, share * box.width / width, (share - 0.1) * box.height / height)
        centre = box.centre + self.random.normal_point(0.03 * min(box.width, box.height) * self.by_hand)
        return Box.at(centre, width * shrink, height * shrink)
