"""Flowcharts. One grows as a tree along a grid, and then gets the edges that go back or skip ahead."""

from dataclasses import dataclass
from typing import TypeAlias

from unrender.languages.diagram.figure import POINTED_SHAPES, Box, Node
from unrender.languages.diagram.grammar import DIRECTIONS
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import caption_edge
from unrender.languages.diagram.sampling.containers import add_plates
from unrender.languages.diagram.sampling.draft import DOWN, RIGHT, SIDES, Draft
from unrender.languages.diagram.sampling.edges import add_bent_edge, add_detour, add_elbowed_edge, add_straight_edge
from unrender.languages.diagram.sampling.kinds.shared import add_bare_neighbours, add_branches, cell_centre

SHAPE_WEIGHTS = {
    "box": 10,
    "diamond": 3.5,
    "ellipse": 2,
    "parallelogram": 3,
    "document": 1.5,
    "hexagon": 0.8,
    "cylinder": 0.7,
    "note": 0.4,
    "trapezium": 0.6,
    "triangle": 0.5,
}
"""How often a step has each shape. Bare text, icons and summing circles come in other kinds of diagram."""
_TALL_SHAPES = ("diamond", "cylinder", "document", "note", "triangle")
_SLANTED_SHAPES = ("diamond", "parallelogram", "hexagon", "trapezium")

_Link: TypeAlias = tuple[complex, complex]
"""The cells of a step and of the one that follows it, each as column + row * 1j."""


@dataclass(frozen=True)
class _NodeStyle:
    """What the nodes of one flowchart have in common."""

    width: float
    height: float
    slanted_stretch: float
    """Some drawing programs widen a slanted shape by this factor, to hold its text."""
    spacing: complex
    jitter: float
    rounded_share: float
    filled_share: float
    is_blank: bool
    is_one_size: bool
    shape_weights: dict[str, float]


def lay_out(draft: Draft) -> None:
    random = draft.random
    flow = random.choice(DOWN, DOWN, RIGHT)
    style = _random_node_style(draft)
    draft.has_arrows = random.chance(0.9)
    links = _random_tree(draft, flow, random.choice(2, 3, 4, *range(5, 17)))
    nodes = {
        cell: _add_step(draft, style, cell, is_leaf=sum(cell in link for link in links) == 1)
        for cell in dict.fromkeys(cell for link in links for cell in link)
    }
    for start, end in links:
        if not random.chance(0.03):
            add_straight_edge(draft, nodes[start], nodes[end])
    _add_jumps(draft, list(nodes.values()))
    add_branches(draft, list(nodes.values()), random.choice(0, 0, 1, 2))
    if random.chance(0.12):
        add_plates(draft, 1, has_titles=True)
    add_bare_neighbours(draft, list(nodes.values()), random.choice(0, 0, 0, 3))
    for index, edge in enumerate(draft.figure.edges):
        leaves_decision = edge.source is not None and draft.figure.nodes[edge.source].shape == "diamond"
        if random.chance(0.8 if leaves_decision else 0.07):
            caption_edge(draft, index, wording.decision_outcome(random))


def _random_node_style(draft: Draft) -> _NodeStyle:
    random = draft.random
    width, height = random.uniform(45, 100), random.uniform(20, 42)
    stretch = random.choice(1, 1, 1, random.uniform(1.3, 1.8))
    return _NodeStyle(
        width=width,
        height=height,
        slanted_stretch=stretch,
        spacing=complex(width * stretch + random.uniform(30, 75), height * 1.3 + random.uniform(18, 50)),
        jitter=random.uniform(0, 6) * draft.by_hand,
        rounded_share=random.choice(0, 0, 0.2, 1),
        filled_share=random.choice(0, 0, 0.3, 1) * (not draft.by_hand),
        is_blank=random.chance(0.1),
        is_one_size=random.chance(0.3),
        shape_weights=_random_shape_weights(draft),
    )


def _random_shape_weights(draft: Draft) -> dict[str, float]:
    """The usual weights, or flatter ones that show more of the rare shapes, or one shape only."""
    random = draft.random
    varied = SHAPE_WEIGHTS if random.chance(0.6) else {shape: weight**0.4 for shape, weight in SHAPE_WEIGHTS.items()}
    return varied if random.chance(0.8) else {random.choice("box", "box", "ellipse"): 1}


def _random_tree(draft: Draft, flow: complex, max_steps: int) -> list[_Link]:
    """Links between neighbouring cells, mostly in the direction of the flow, and at most two cells to either side."""
    random, cells, links = draft.random, [0j], []
    for _ in range(4 * max_steps):
        start = cells[-1] if random.chance(0.65) else random.choice(*cells)
        end = start + flow * random.weighted({1: 6, 1j: 1.5, -1j: 1.5, 1 + 1j: 0.4, 1 - 1j: 0.4})
        if end not in cells and len(cells) < max_steps and abs((end / flow).imag) < 3 and abs(end) < 7:
            cells.append(end)
            links.append((start, end))
    root = 2 * (DOWN if flow == RIGHT else RIGHT)
    return [(start + root, end + root) for start, end in links]


def _add_step(draft: Draft, style: _NodeStyle, cell: complex, is_leaf: bool) -> Node:
    """A leaf of the tree is often a terminal, which is an ellipse or a rounded box."""
    random = draft.random
    is_terminal = is_leaf and len(style.shape_weights) > 1 and random.chance(0.6)
    shape = random.choice("ellipse", "ellipse", "box") if is_terminal else random.weighted(style.shape_weights)
    x_scale, y_scale = (1, 1) if style.is_one_size else (random.uniform(0.6, 1.15), random.uniform(0.75, 1.2))
    if shape in _TALL_SHAPES:
        y_scale *= random.uniform(1.1, 1.6) / style.slanted_stretch**0.6
    if shape in _SLANTED_SHAPES:
        x_scale *= style.slanted_stretch
    centre = cell_centre(cell, style.spacing) + random.normal_point(style.jitter)
    box, text = Box.at(centre, style.width * x_scale, style.height * y_scale), ""
    if not style.is_blank:
        text = wording.phrase(random, box.width * 0.8 / draft.text_height, int(box.height / draft.text_height / 1.7))
    if random.chance(0.04):  # a connector, which is a small empty circle
        diameter = random.uniform(12, 22)
        shape, box, text = "ellipse", Box.at(box.centre, diameter, diameter), ""
    look = "filled" if random.chance(style.filled_share) else "double" if random.chance(0.015) and text else "plain"
    rounded = shape == "box" and (is_terminal or random.chance(style.rounded_share))
    pointing = random.choice("up", *DIRECTIONS) if shape in POINTED_SHAPES else "up"
    return draft.add_node(shape, box, look, text, rounded, pointing=pointing)


def _add_jumps(draft: Draft, nodes: list[Node]) -> None:
    """Adds edges between random steps, with six attempts to find a free route for each."""
    random = draft.random
    try_route = _try_straight_or_bent if random.chance(0.25) else _try_elbowed
    for _ in range(random.integer(0, 2 + len(nodes) // 2)):
        source, target = random.choice(*nodes), random.choice(*nodes)
        if source is target or any(edge.ends == (source.id, target.id) for edge in draft.figure.edges):
            continue
        for _ in range(6):
            if try_route(draft, source, target):
                break


def _try_straight_or_bent(draft: Draft, source: Node, target: Node) -> bool:
    if add_straight_edge(draft, source, target):
        return True
    if draft.random.chance(0.5):
        return add_detour(draft, source, target)
    return add_bent_edge(draft, source, target, draft.random.uniform(0.4, 1.5) * draft.random.choice(1, -1))


def _try_elbowed(draft: Draft, source: Node, target: Node) -> bool:
    return add_elbowed_edge(draft, source, target, draft.random.choice(*SIDES), draft.random.choice(*SIDES))
