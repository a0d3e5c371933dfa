"""Steps that several kinds of diagram share: placing nodes, choosing which to join, edge weights, and plates."""

import cmath
import math

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.captions import caption_edge, caption_plate
from unrender.languages.diagram.sampling.draft import Draft


def cell_centre(cell: complex, spacing: complex) -> complex:
    """The centre of the cell column + row * 1j, in a grid with that spacing along x and y."""
    return complex(cell.real * spacing.real, cell.imag * spacing.imag)


def node_box(draft: Draft, centre: complex, height: float, aspect: float = 1) -> Box:
    """A box that is `aspect` times as wide as it is high. A hand gets its size and its proportions a little wrong."""
    random = draft.random
    stretch = 1 + 1j + draft.by_hand * (random.normal_point(0.05) + (1 + 1j) * random.uniform(-0.12, 0.12))
    return Box.at(centre, height * aspect * stretch.real, height * stretch.imag)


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


def add_plates(draft: Draft, count: int) -> None:
    """Adds at most `count` plates. Each holds some nodes whole, and its border keeps clear of the rest."""
    random, nodes = draft.random, list(draft.figure.nodes.values())
    rounded = random.chance(0.4)
    plates: list[Box] = []
    for _ in range(4 * count):
        first = random.choice(*nodes)
        contents = Box.around([*first.box.corners, *random.choice(first, *nodes).box.corners])
        box = contents.grown(random.uniform(7, 22))
        box = box._replace(y2=box.y2 + random.uniform(0, 16))
        is_clear = not any(_cuts(box, node) for node in nodes) and not any(_grazes(box, other) for other in plates)
        if len(plates) < count and is_clear and contents.area > 500:
            plates.append(box)
            plate = draft.add_node("plate", box, rounded=rounded)
            if random.chance(0.85):
                caption_plate(draft, plate, wording.index_range(random))


def _cuts(plate: Box, node: Node) -> bool:
    padded = node.box.grown(3)
    return 0 < plate.overlap(padded) < 0.999 * padded.area


def _grazes(plate: Box, other: Box) -> bool:
    """Whether two plates overlap, with a side of one close to the same side of the other."""
    return plate.overlap(other) > 0 and min(abs(a - b) for a, b in zip(plate, other, strict=True)) < 7
