"""Trees that grow downward or to the right, with straight or elbowed edges."""

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, Draft
from unrender.languages.diagram.sampling.edges import add_elbowed_edge, add_straight_edge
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
        self._shape = random.choice("ellipse", "ellipse", "ellipse", "box")
        self._aspect = random.uniform(1, 2.2) if self._shape == "box" or random.chance(0.2) else 1
        draft.text_height = size * random.uniform(0.28, 0.5)
        draft.has_arrows = random.chance(0.5)
        self._growth = random.choice(DOWN, DOWN, DOWN, RIGHT)
        self._is_elbowed = self._shape == "box" and random.chance(0.5)
        along, across = (1, self._aspect) if self._growth == DOWN else (self._aspect, 1)
        self._level_spacing = size * (along + random.uniform(0.6, 1.8))
        self._leaf_spacing = size * (across + random.uniform(0.3, 1.3))
        self._name_of = wording.naming_scheme(random)
        self._depth = random.integer(1, 4)
        self._leaves = 0

    def add_subtree(self, level: int) -> Node:
        """Returns its root."""
        draft, random, growth = self._draft, self._draft.random, self._growth
        if level == self._depth or self._leaves >= _ENOUGH_LEAVES or (level > 0 and random.chance(0.25)):
            self._leaves += 1
            return self._add_node(level, self._leaves * self._leaf_spacing)
        children = [self.add_subtree(level + 1) for _ in range(random.choice(1, 2, 2, 2, 2, 3, 4))]
        root = self._add_node(level, sum(abs((child.box.centre / growth).imag) for child in children) / len(children))
        for child in children:
            if not (self._is_elbowed and add_elbowed_edge(draft, root, child, growth, -growth)):
                add_straight_edge(draft, root, child)
        return root

    def _add_node(self, level: int, across: float) -> Node:
        draft, random, along = self._draft, self._draft.random, level * self._level_spacing
        centre = complex(along, across) if self._growth == RIGHT else complex(across, along)
        if self._aspect > 1.3:
            text = wording.phrase(random, self._size * self._aspect * 0.7 / draft.text_height, 1)
        else:
            text = self._name_of(len(draft.figure.nodes))
        style = "filled" if random.chance(0.08) else "plain"
        box = node_box(draft, centre + random.normal_point(2 * draft.by_hand), self._size, self._aspect)
        return draft.add_node(self._shape, box, style, text)
