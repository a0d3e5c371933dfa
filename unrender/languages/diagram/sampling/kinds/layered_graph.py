"""Columns of nodes, each joined to the next: a small neural network, or a bipartite graph."""

from itertools import pairwise, product

from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.edges import add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import cell_centre, node_box


def lay_out(draft: Draft) -> None:
    random = draft.random
    size, name_of = random.uniform(20, 38), wording.naming_scheme(random)
    spacing = complex(size * random.uniform(2.6, 4.5), size * random.uniform(1.4, 2.2))
    is_named = random.chance(0.5)
    draft.has_arrows, draft.text_height, draft.dashed_share = random.chance(0.5), size * 0.4, 0
    layers = []
    for column in range(random.integer(2, 4)):
        count = random.integer(1, 4)
        style, layer = random.choice("plain", "plain", "plain" if draft.by_hand else "filled"), []
        for row in range(count):
            box = node_box(draft, cell_centre(complex(column, row + 2 - count / 2), spacing), size)
            name = name_of(column)
            layer.append(draft.add_node("ellipse", box, style, name if is_named else ""))
        layers.append(layer)
    joined_share = random.choice(1, 0.6)
    for left, right in pairwise(layers):
        for source, target in product(left, right):
            if random.chance(joined_share):
                add_straight_edge(draft, source, target)
