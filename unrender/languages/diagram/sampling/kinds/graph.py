"""General graphs, from a few large circles to sixty dots."""

import cmath
import math

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import caption_node
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.edges import add_bent_edge, add_loop, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import add_edge_weights, node_box, node_centres, pairs_to_join


def lay_out(draft: Draft) -> None:
    random = draft.random
    count = round(random.log_uniform(3, 60) if random.chance(0.4) else random.log_uniform(4, 16))
    spacing = random.uniform(65, 120)
    size, shape = spacing * random.log_uniform(0.1, 0.52), random.choice(*["ellipse"] * 9, "box")
    draft.text_height = max(8, size * random.uniform(0.35, 0.6))
    draft.has_arrows = random.chance(0.25)
    filled_share = _random_filled_share(draft, size)
    name_of, is_named, nodes = wording.naming_scheme(random), random.chance(0.55), []
    for index, centre in enumerate(node_centres(draft, count, spacing)):
        style = "filled" if random.chance(filled_share) else "plain"
        can_hold_text = size > 19 and not (style == "filled" and draft.by_hand)
        text = name_of(index) if is_named and can_hold_text else ""
        nodes.append(draft.add_node(shape, node_box(draft, centre, size), style, text))
    bent_share, parallel_share = random.choice(0, 0, 0, 0.2), random.choice(0, 0, 0, 0.2)
    for source, target in pairs_to_join(draft, nodes, random.uniform(0.9, 2.1)):
        if random.chance(parallel_share):
            _add_parallel_edges(draft, source, target)
        elif random.chance(bent_share):
            add_bent_edge(draft, source, target, random.uniform(0.25, 0.8))
        else:
            add_straight_edge(draft, source, target)
    for index, node in enumerate(nodes):
        if random.chance(bent_share / 2):
            add_loop(draft, node, cmath.rect(1, random.uniform(0, math.tau)))
        if is_named and not node.text:
            caption_node(draft, node, name_of(index))
    if random.chance(0.25):
        add_edge_weights(draft)


def _random_filled_share(draft: Draft, node_size: float) -> float:
    """The smallest nodes are always solid dots, and a hand never fills all of its large ones."""
    if node_size < 9:
        return 1
    return draft.random.choice(0, 0, 0.5, 1) if node_size < 26 or not draft.by_hand else draft.random.choice(0, 0, 0.4)


def _add_parallel_edges(draft: Draft, source: Node, target: Node) -> None:
    angle = draft.random.uniform(0.2, 0.6)
    add_bent_edge(draft, source, target, angle)
    if draft.random.chance(0.7):
        add_bent_edge(draft, source, target, -angle)
    else:
        add_straight_edge(draft, source, target)
