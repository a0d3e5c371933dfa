"""Trees that grow downward or to the right, of circles, boxes or bare text, as in a parse tree."""

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.branches import add_bus
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, Draft
from unrender.languages.diagram.sampling.edges import add_port_edge, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import add_edge_weights, node_box

_ENOUGH_LEAVES = 10
"""Once a tree has this many, no further node gets children."""


def lay_out(draft: Draft) -> None:
    _TreeGrower(draft).add_subtree(level=0)
    if draft.random.chance(0.2):
        add_edge_weights(draft)


class _TreeGrower:
    """Sets the leaves side by side, and each parent level with the mean of its children."""

    def __init__(self, draft: Draft) -> None:
        self._draft, random = draft, draft.random
        size = self._size = random.uniform(24, 42)
        self._shape = random.choice("ellipse", "ellipse", "box", "box", "text", "text", "text")
        self._aspect = random.uniform(1, 2.2) if self._shape != "ellipse" or random.chance(0.2) else 1
        draft.text_height = size * random.uniform(0.28, 0.5)
        draft.has_arrows = random.chance(0.25 if self._shape == "text" else 0.5)
        self._growth = random.choice(DOWN, DOWN, DOWN, RIGHT)
        weights = {"ellipse": (8, 2, 0.5, 0.5), "box": (2, 2, 1, 5), "text": (3, 5, 0.7, 1.3)}[self._shape]
        self._manner = random.weighted(dict(zip(("straight", "fan", "curved fan", "bus"), weights, strict=True)))
        self._points_to_root = random.chance(0.25)
        self._has_bare_leaves = random.chance(0.15)
        self._text_of = wording.text_node_scheme(random)
        along, across = (1, self._aspect) if self._growth == DOWN else (self._aspect, 1)
        self._level_spacing = size * (along + random.uniform(0.6, 1.8) - 0.6 * (self._shape == "text"))
        self._leaf_spacing = size * (across + random.uniform(0.3, 1.3))
        self._name_of = wording.naming_scheme(random)
        self._depth = random.integer(1, 4)
        self._leaves = 0

    def add_subtree(self, level: int) -> Node:
        """Returns its root."""
        draft, random, growth = self._draft, self._draft.random, self._growth
        if level == self._depth or self._leaves >= _ENOUGH_LEAVES or (level > 0 and random.chance(0.25)):
            self._leaves += 1
            return self._add_node(level, self._leaves * self._leaf_spacing, is_bare=self._has_bare_leaves)
        children = [self.add_subtree(level + 1) for _ in range(random.choice(1, 2, 2, 2, 2, 3, 4))]
        root = self._add_node(level, sum(abs((child.box.centre / growth).imag) for child in children) / len(children))
        if self._manner == "bus":
            add_bus(draft, root, children, growth, self._points_to_root)
            return root
        for child in children:
            source, target, out = (child, root, -growth) if self._points_to_root else (root, child, growth)
            if self._manner == "straight":
                add_straight_edge(draft, source, target, fans=True)
            else:
                add_port_edge(draft, source, target, out, bulge=0.55 * (self._manner == "curved fan"))
        return root

    def _add_node(self, level: int, across: float, is_bare: bool = False) -> Node:
        draft, random, along = self._draft, self._draft.random, level * self._level_spacing
        centre = complex(along, across) if self._growth == RIGHT else complex(across, along)
        if is_bare or self._shape == "text":
            text = self._text_of().partition("\n")[0]
            return draft.add_text_node(text, centre, max_width=self._size * (self._aspect + 0.1))
        if self._aspect > 1.3:
            text = wording.phrase(random, self._size * self._aspect * 0.7 / draft.text_height, 1)
        else:
            text = self._name_of(len(draft.figure.nodes))
        style = "filled" if random.chance(0.08) else "plain"
        box = node_box(draft, centre + random.normal_point(2 * draft.by_hand), self._size, self._aspect)
        return draft.add_node(self._shape, box, style, text)
