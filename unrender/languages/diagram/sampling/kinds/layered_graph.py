"""Layers of nodes, each joined to the next: a neural network, or a bipartite graph."""

from itertools import pairwise, product

from unrender.languages.diagram.figure import Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, UP, Draft
from unrender.languages.diagram.sampling.edges import add_loose_arrow, add_port_edge, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import caption_edges, node_box


def lay_out(draft: Draft) -> None:
    random = draft.random
    size, flow = random.uniform(20, 38), random.choice(RIGHT, RIGHT, RIGHT, UP, DOWN)
    draft.by_hand = random.chance(0.3)
    draft.has_arrows, draft.text_height, draft.dashed_share = random.chance(0.55), size * 0.4, 0
    layers = _add_layers(draft, size, flow)
    joined_share, shares_ports = random.choice(1, 1, 1, 0.6), random.chance(0.35)
    for earlier, later in pairwise(layers):
        for source, target in product(earlier, later):
            if random.chance(joined_share) and not (shares_ports and add_port_edge(draft, source, target, flow)):
                add_straight_edge(draft, source, target, fans=True)
    for layer, side in ((layers[0], -flow), (layers[-1], flow)):
        _add_terminals(draft, layer, side, leaves=side == flow)
    if random.chance(0.15):
        add_plates(draft, 2, has_titles=True)
    caption_edges(draft, random.choice(0, 0, 0.25), lambda: wording.formula(random))


def _add_layers(draft: Draft, size: float, flow: complex) -> list[list[Node]]:
    random = draft.random
    along, across = size * random.uniform(2.6, 5.5), size * random.uniform(1.25, 2.2)
    is_named, most, layers = random.chance(0.5), random.choice(3, 4, 5, 7), []
    for index in range(random.integer(2, 4)):
        count, style = random.integer(1, most), random.choice("plain", "plain" if draft.by_hand else "filled")
        centres = [200 + 300j + flow * complex(index * along, (row - count / 2) * across) for row in range(count)]
        names = [wording.variable(random) if is_named else "" for _ in centres]
        boxes = [node_box(draft, centre, size) for centre in centres]
        layers.append([draft.add_node("ellipse", box, style, name) for box, name in zip(boxes, names, strict=True)])
    return layers


def _add_terminals(draft: Draft, layer: list[Node], side: complex, leaves: bool) -> None:
    """Gives each node of an outer layer a loose arrow, or an edge with a bare text, or nothing."""
    random = draft.random
    kind, reach = random.choice("none", "none", "loose", "text"), random.uniform(55, 80)
    for node in layer:
        if kind == "loose":
            add_loose_arrow(draft, node, side, leaves)
        elif kind == "text":
            text = wording.formula(random) if side.imag or random.chance(0.6) else wording.name(random)
            terminal = draft.add_text_node(text, node.box.centre + side * reach, max_width=22 if side.imag else 45)
            add_straight_edge(draft, *((node, terminal) if leaves else (terminal, node)))
