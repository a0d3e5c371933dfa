"""Probabilistic graphical models: variables, small solid factors or constants, and plates."""

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import caption_node
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.edges import add_bent_edge, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import add_bare_neighbours, node_box, node_centres, pairs_to_join


def lay_out(draft: Draft) -> None:
    random = draft.random
    size, count = random.uniform(30, 44), random.integer(3, 12)
    draft.text_height = size * random.uniform(0.28, 0.5)
    draft.has_arrows = random.chance(0.8)
    draft.by_hand = random.chance(0.3)
    factor_shape = random.choice("ellipse", "ellipse", "box")
    nodes = [
        _add_factor(draft, centre, size, factor_shape) if random.chance(0.2) else _add_variable(draft, centre, size)
        for centre in node_centres(draft, count, size * random.uniform(1.6, 2.8), "grid")
    ]
    for source, target in pairs_to_join(draft, nodes, random.uniform(0.9, 1.5)):
        if not add_straight_edge(draft, source, target) and random.chance(0.5):
            add_bent_edge(draft, source, target, random.choice(0.7, -0.7))
    add_plates(draft, random.choice(0, 1, 1, 2, 2, 3))
    add_bare_neighbours(draft, nodes, random.choice(0, 0, 3, 6))
    for node in nodes:
        if not node.text and random.chance(0.85):
            caption_node(draft, node, wording.variable(random))


def _add_factor(draft: Draft, centre: complex, variable_size: float, shape: str) -> Node:
    size = variable_size * draft.random.uniform(0.11, 0.33)
    return draft.add_node(shape, Box.at(centre, size, size), "filled")


def _add_variable(draft: Draft, centre: complex, size: float) -> Node:
    random = draft.random
    style = random.weighted({"plain": 6, "filled": 3, "double": 0.5})
    shape = random.choice(*["ellipse"] * 12, "box")
    return draft.add_node(shape, node_box(draft, centre, size), style, wording.variable(random))
