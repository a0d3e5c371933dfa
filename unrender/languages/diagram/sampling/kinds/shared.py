"""Steps that several kinds of diagram share: placing nodes, choosing which to join, edge weights, and plates."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.outlines import border_point
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.branches import add_branch
from unrender.languages.diagram.sampling.captions import caption_edge
from unrender.languages.diagram.sampling.draft import SIDES, Draft
from unrender.languages.diagram.sampling.edges import (
    add_aligned_edge,
    add_bent_edge,
    add_detour,
    add_elbowed_edge,
    add_straight_edge,
    is_readable,
)
from unrender.languages.diagram.sampling.lettering import text_size

MANNERS = ("straight", "aligned", "elbowed", "curved")
"""How an author likes to draw edges. An aligned edge is level or upright if it can be, and otherwise straight."""


def cell_centre(cell: complex, spacing: complex) -> complex:
    """The centre of the cell column + row * 1j, in a grid with that spacing along x and y."""
    return complex(cell.real * spacing.real, cell.imag * spacing.imag)


def node_box(draft: Draft, centre: complex, height: float, aspect: float = 1) -> Box:
    """A box that is `aspect` times as wide as it is high. A hand gets its size and its proportions a little wrong."""
    random = draft.random
    stretch = 1 + 1j + draft.by_hand * (random.normal_point(0.05) + (1 + 1j) * random.uniform(-0.12, 0.12))
    return Box.at(centre, height * aspect * stretch.real, height * stretch.imag)


def add_dot(draft: Draft, centre: complex) -> Node:
    size = draft.random.log_uniform(2.6, 12) + 2 * draft.by_hand
    return draft.add_node("ellipse", Box.at(centre, size, size), "filled")


def node_centres(draft: Draft, count: int, spacing: float, pattern: str = "") -> list[complex]:
    """Places for `count` nodes. The pattern is "row", "grid", "ring" or "scattered", and by default a random one."""
    random = draft.random
    weights = {"row": 3 * (count < 7), "grid": 3, "ring": 1.5 * (2 < count < 10), "scattered": 3}
    pattern = pattern or random.weighted(weights)
    if pattern == "ring":
        radius, first = spacing / 2 / math.sin(math.pi / count), random.choice(math.pi, -math.pi / 2)
        return [radius * (1 + 1j + cmath.rect(1, first + math.tau * index / count)) for index in range(count)]
    columns = count if pattern == "row" else math.ceil(count**0.5 * random.uniform(0.8, 1.4))
    rows = math.ceil(count * (1 if pattern == "row" else random.choice(1, 1.2, 1.5)) / columns)
    cells = [complex(x + 0.5 * (y % 2) * (pattern == "scattered"), y) for x in range(columns) for y in range(rows)]
    while len(cells) > count:
        cells.pop(random.integer(0, len(cells) - 1))
    jitter = 0.22 if pattern == "scattered" else 0.07 * draft.by_hand
    moved = [cell + complex(random.uniform(-jitter, jitter), random.uniform(-jitter, jitter)) for cell in cells]
    return [spacing * (1 + jitter) * cell for cell in moved]


def pairs_to_join(draft: Draft, nodes: list[Node], edges_per_node: float) -> list[tuple[Node, Node]]:
    """Sources and targets, mostly near each other. No two nodes are paired twice."""
    random = draft.random
    pairs = [(later, earlier) for index, later in enumerate(nodes) for earlier in nodes[:index]]
    noise = random.choice(1.5, 2, 3.5)
    pairs.sort(key=lambda pair: abs(pair[0].box.centre - pair[1].box.centre) * random.uniform(1, noise))
    nearest = pairs[: round(edges_per_node * len(nodes))]
    return [(later, earlier) if random.chance(0.35) else (earlier, later) for later, earlier in nearest]


def add_edge_weights(draft: Draft) -> None:
    for index in range(len(draft.figure.edges)):
        caption_edge(draft, index, str(draft.random.integer(0, 20)))


def join(draft: Draft, source: Node, target: Node, manner: str) -> bool:
    """Adds an edge in one of `MANNERS` or, failing that, by some other way."""
    random, offset = draft.random, target.box.centre - source.box.centre
    toward = sorted(SIDES, key=lambda side: -(offset / side).real)[:2]
    has_flat_sides = all(node.shape in ("box", "plate", "text", "icon") for node in (source, target))
    if manner in ("aligned", "elbowed") and has_flat_sides and add_aligned_edge(draft, source, target):
        return True
    for _ in range(3 * (manner == "elbowed")):
        if add_elbowed_edge(draft, source, target, random.choice(*toward), -random.choice(*toward)):
            return True
    if manner == "curved" and add_bent_edge(draft, source, target, random.uniform(-0.6, 0.6)):
        return True
    if "plate" not in (source.shape, target.shape) and add_straight_edge(draft, source, target):
        return True
    if manner == "elbowed":
        sides = ((random.choice(*SIDES), random.choice(*SIDES)) for _ in range(4))
        return any(add_elbowed_edge(draft, source, target, out, into) for out, into in sides)
    return any(add_detour(draft, source, target) for _ in range(2))


def add_branches(draft: Draft, nodes: list[Node], count: int) -> None:
    """Adds at most `count` forks and merges, mostly with nodes near the edge."""
    random, edges = draft.random, draft.figure.edges
    for _ in range(count * bool(edges)):
        for _ in range(8):
            index = random.integer(0, len(edges) - 1)
            near = min(
                (random.choice(*nodes) for _ in range(2)),
                key=lambda node: abs(node.box.centre - edges[index].points[0]),
            )
            if add_branch(draft, index, near, merges=random.chance(0.3)):
                break


def caption_edges(draft: Draft, share: float, text_of: Callable[[], str]) -> None:
    """Gives that share of the edges a text, in letters a little smaller than the nodes'."""
    draft.text_height *= draft.random.uniform(0.7, 1)
    for index in range(len(draft.figure.edges)):
        if draft.random.chance(share):
            caption_edge(draft, index, text_of())


def add_bare_neighbours(draft: Draft, nodes: list[Node], count: int) -> None:
    """Adds at most `count` bare texts, each joined to a node nearby: inputs, outputs, constants."""
    random = draft.random
    text_of = wording.text_node_scheme(random)
    for _ in range(count):
        node, text = random.choice(*nodes), text_of()
        width, height = text_size(text, draft.text_height)
        side = random.choice(*SIDES, cmath.rect(1, random.uniform(0, math.tau)))
        near = border_point(draft.as_met(node), node.box.centre + side)
        far = near + side * random.uniform(18, 50)
        box = Box.at(far + side * (abs(side.real) * width + abs(side.imag) * height) / 2, width, height)
        if draft.occupancy.is_free(box.grown(6)) and is_readable(draft, np.array([near, far]), [node.id]):
            source, target = (draft.add_node("text", box, text=text), node)[:: random.choice(1, 1, -1)]
            add_straight_edge(draft, source, target)
