"""Block diagrams of control and signal processing: chains of blocks, gains and summing circles, with feedback."""

from itertools import pairwise

from unrender.languages.diagram.figure import POINTED_SHAPES, Box, Node, nearest_direction
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.branches import add_branch
from unrender.languages.diagram.sampling.captions import caption_end
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, UP, Draft
from unrender.languages.diagram.sampling.edges import add_elbowed_edge, add_loose_arrow, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import add_bare_neighbours, add_branches, caption_edges, join
from unrender.languages.diagram.sampling.lettering import text_size

_SUMS = ("circled_plus", "circled_times", "ellipse")


def lay_out(draft: Draft) -> None:
    random = draft.random
    draft.by_hand, draft.dashed_share = random.chance(0.4), draft.dashed_share / 3
    flow = random.choice(RIGHT, RIGHT, RIGHT, DOWN, UP)
    chain = _add_chain(draft, flow)
    blocks = [node for node in chain if node.shape != "text"]
    aside = 1j * flow * random.uniform(45, 75)
    for side in (1, -1, 2)[: random.choice(0, 1, 1, 2, 3)]:
        _add_side_path(draft, blocks, flow, side * aside)
    add_branches(draft, blocks, random.choice(0, 1, 2))
    add_bare_neighbours(draft, blocks, random.choice(0, 0, 2))
    if random.chance(0.15):
        add_plates(draft, 1, has_titles=True)
    for index, edge in enumerate(draft.figure.edges):
        if edge.target and draft.figure.nodes[edge.target].shape in _SUMS and random.chance(0.5):
            caption_end(draft, index, random.choice("+", "-"), is_head=True)
    caption_edges(draft, random.choice(0, 0.4, 0.8), wording.text_node_scheme(random))


def _add_chain(draft: Draft, flow: complex) -> list[Node]:
    """At each end it has a bare text or a loose arrow."""
    random, sum_shape = draft.random, draft.random.choice(*_SUMS)
    weights = {"box": 6, sum_shape: 2.5, "triangle": 0.7, "trapezium": 0.5, "text": 0.5, "icon": 0.4}
    shapes = ["box", *(random.weighted(weights) for _ in range(random.integer(1, 4)))][:: random.choice(1, -1)]
    shapes = ["text"] * random.chance(0.45) + shapes + ["text"] * random.chance(0.45)
    position, chain = 100 + 500j * (flow == UP), []
    for shape in shapes:
        chain.append(node := _add_block(draft, shape, position, flow))
        position += flow * ((node.box.width if flow.real else node.box.height) + random.uniform(20, 55))
    for source, target in pairwise(chain):
        add_straight_edge(draft, source, target)
    for node, side in ((chain[0], -flow), (chain[-1], flow)):
        if node.shape != "text" and random.chance(0.85):
            add_loose_arrow(draft, node, side, leaves=side == flow)
    return chain


def _add_block(draft: Draft, shape: str, entry: complex, flow: complex) -> Node:
    """`entry` is the middle of the side at which the flow comes in."""
    random = draft.random
    text = random.choice(
        wording.formula(random), wording.name(random, 2), wording.name(random), wording.fraction(random)
    )
    width, height = random.uniform(32, 80), random.uniform(24, 48)
    if shape == "text":
        text = text.partition("\n")[0]
        width, height = text_size(text, draft.text_height)
    elif shape in _SUMS:
        width = height = random.uniform(11, 26)
        text = random.choice("", "+", "×", "Σ") * (shape == "ellipse")  # noqa: RUF001
    elif shape != "box":
        width, text = height * random.uniform(0.7, 1.2), wording.formula(random) * (shape != "icon")
    box = Box.at(entry + flow * (width if flow.real else height) / 2, width, height)
    is_filled = shape in ("box", "triangle", "trapezium") and not draft.by_hand and random.chance(0.4)
    pointing = nearest_direction(flow) if shape in POINTED_SHAPES else "up"
    return draft.add_node(shape, box, "filled" if is_filled else "plain", text, pointing=pointing)


def _add_side_path(draft: Draft, blocks: list[Node], flow: complex, aside: complex) -> None:
    """A way back or ahead that branches off an edge, passes through a block of its own or none, and joins a node."""
    random, side = draft.random, aside / abs(aside)
    end = random.choice(*blocks, *3 * [node for node in blocks if node.shape in _SUMS])
    way = random.choice(-flow, -flow, flow)
    entry = end.box.centre + aside - way * random.uniform(90, 170)
    first = end
    if random.chance(0.65) and draft.occupancy.is_free(Box.at(entry + 40 * way, 96, 96 if way.imag else 54)):
        first = _add_block(draft, random.choice("box", "box", "box", "triangle"), entry, way)
        if not add_elbowed_edge(draft, first, end, way, side):
            join(draft, first, end, "elbowed")
    for _ in range(20 * bool(draft.figure.edges)):
        if add_branch(draft, random.integer(0, len(draft.figure.edges) - 1), first):
            return
