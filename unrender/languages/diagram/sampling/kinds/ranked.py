"""Directed graphs in ranks, as layout programs draw them, and the stacks of layers in papers on neural networks."""

from itertools import pairwise

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.branches import add_bus
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, UP, Draft
from unrender.languages.diagram.sampling.edges import add_loose_arrow, add_port_edge, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import (
    add_bare_neighbours,
    add_branches,
    add_dot,
    caption_edges,
    join,
)


def lay_out(draft: Draft) -> None:
    random = draft.random
    draft.by_hand, flow = random.chance(0.25), random.choice(DOWN, DOWN, UP, RIGHT, RIGHT)
    is_stack = random.chance(0.45)
    ranks = _add_ranks(draft, flow, is_stack)
    manner = random.choice("straight", "straight", "ports", "curves", "curves", "bus")
    for earlier, later in pairwise(ranks):
        _join_ranks(draft, earlier, later, flow, manner)
    nodes = [node for rank in ranks for node in rank]
    for _ in range(random.choice(0, 1, 2, 3)):
        source, target = random.choice(*nodes), random.choice(*nodes)
        if source is not target and all({source.id, target.id} != set(edge.ends) for edge in draft.figure.edges):
            join(draft, source, target, "elbowed" if manner == "bus" or random.chance(0.5 * is_stack) else "curved")
    add_branches(draft, nodes, random.choice(0, 1, 2) * is_stack)
    for rank, side in ((ranks[0], -flow), (ranks[-1], flow)):
        for node in rank if random.chance(0.15) else ():
            add_loose_arrow(draft, node, side, leaves=side == flow)
    add_bare_neighbours(draft, nodes, random.choice(0, 0, 0, 3))
    add_plates(draft, random.choice(0, 0, 1, 2), has_titles=True)
    caption_edges(draft, random.choice(0, 0, 0.3, 0.8), wording.text_node_scheme(random))


def _add_ranks(draft: Draft, flow: complex, is_stack: bool) -> list[list[Node]]:
    """A stack has mostly one node in a rank, and its nodes nearly touch. The outer ranks may be bare text."""
    random = draft.random
    size = complex(random.uniform(45, 95), random.uniform(17, 36))
    is_tall = is_stack and flow == RIGHT and random.chance(0.4)
    size = complex(size.imag, size.real) if is_tall else size
    along, across = (size.real, size.imag) if flow.real else (size.imag, size.real)
    step = along + (random.log_uniform(8.5, 26) if is_stack else random.uniform(24, 60))
    spacing, count = across + random.uniform(8, 40), random.integer(3, 8 if is_stack else 5)
    usual = "box" if is_stack else random.choice("box", "box", "ellipse", "ellipse", "text")
    filled_share, rounded = random.choice(0, 0.6, 1, 1) * (not draft.by_hand), random.chance(0.5)
    text_of, ranks = wording.text_node_scheme(random), []
    for index in range(count):
        shape = "text" if index in (0, count - 1) and random.chance(0.35) else usual
        nodes, rank = random.choice(1, 1, 1, 1, 2, 3) if is_stack else random.choice(1, 2, 2, 3, 4), []
        for place in range(nodes):
            centre = (
                200 + 200j + 400j * (flow == UP) + flow * complex(index * step, (place - (nodes - 1) / 2) * spacing)
            )
            if shape == "text":
                rank.append(draft.add_text_node(text_of().partition("\n")[0], centre, max_width=0.8 * size.real))
            elif is_stack and random.chance(0.12):
                rank.append(draft.add_node(random.choice("circled_plus", "circled_times"), Box.at(centre, 15, 15)))
            elif usual == "ellipse" and random.chance(0.1):
                rank.append(add_dot(draft, centre))
            else:
                box = Box.at(centre, size.real * random.choice(1, random.uniform(0.6, 1)), size.imag)
                text = wording.phrase(
                    random, 0.75 * box.width / draft.text_height, int(box.height / draft.text_height / 1.4)
                )
                style = "filled" if random.chance(filled_share) else "plain"
                rank.append(draft.add_node(shape, box, style, text * (not is_tall), rounded and shape == "box"))
        ranks.append(rank)
    return ranks


def _join_ranks(draft: Draft, earlier: list[Node], later: list[Node], flow: complex, manner: str) -> None:
    """Each node gets an edge to the nearest in the other rank, and a few get more."""
    has_room = min(source.box.gap(target.box) for source in earlier for target in later) > 17
    if manner == "bus" and has_room and 1 in (len(earlier), len(later)):
        if len(earlier) == 1:
            add_bus(draft, earlier[0], later, flow)
        else:
            add_bus(draft, later[0], earlier, -flow, inward=True)
        return
    distances = np.array([[abs(source.box.centre - target.box.centre) for target in later] for source in earlier])
    is_nearest = (distances == distances.min(0)) | (distances == distances.min(1, keepdims=True))
    for (row, column), is_joined in np.ndenumerate(is_nearest):
        if not (is_joined or draft.random.chance(0.2)):
            continue
        if manner in ("ports", "curves"):
            add_port_edge(draft, earlier[row], later[column], flow, bulge=0.55 * (manner == "curves"))
        else:
            add_straight_edge(draft, earlier[row], later[column], fans=True)
