"""A figure while the sampler lays it out, before it is inked.

Lengths are pixels at a scale where a usual node is 40 across. A direction is a complex number of length 1.
"""

from typing import NamedTuple

from unrender.arrays import Array
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box, Figure, Node
from unrender.languages.diagram.outlines import outline
from unrender.languages.diagram.sampling.lettering import text_size
from unrender.languages.diagram.sampling.occupancy import Occupancy

RIGHT, DOWN, LEFT, UP = 1, 1j, -1, -1j
SIDES = (RIGHT, DOWN, LEFT, UP)

_TEXT_WIDTH_SHARES = {"diamond": 0.62, "box": 0.9}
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
        self.writes_on_edges = random.chance(0.1)
        """Whether a short text interrupts its edge, or stands beside it."""

    def add_node(self, shape: str, box: Box, style: str = "plain", text: str = "", rounded: bool = False) -> Node:
        """Adds a node, with the next id from 1. The caller sees to it that nodes do not overlap."""
        number = len(self.figure.nodes) + 1
        text_box = self._text_box_inside(shape, box, text) if text else None
        node = self.figure.nodes[number] = Node(number, shape, box, style, text, rounded, text_box)
        if shape == "plate":
            self.occupancy.add_plate(outline(node))
        else:
            self.occupancy.add_node(outline(node._replace(box=box.grown(_NODE_CLEARANCE))), number)
        return node

    def _text_box_inside(self, shape: str, box: Box, text: str) -> Box:
        """Near the node's centre. The text is shrunk if it does not fit."""
        width, height = text_size(text, self.text_height)
        share = _TEXT_WIDTH_SHARES.get(shape, 0.78)
        shrink = min(1, share * box.width / width, (share - 0.1) * box.height / height)
        centre = box.centre + self.random.normal_point(0.03 * min(box.width, box.height) * self.by_hand)
        return Box.at(centre, width * shrink, height * shrink)
