"""The kinds of diagram that the sampler makes."""

import cmath
import math
from collections.abc import Callable
from itertools import pairwise, product

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.sampling import wording
from unrender.languages.diagram.sampling.board import SIDES, Board

_STEPS = {"box": 10, "diamond": 3.5, "ellipse": 2, "parallelogram": 3, "document": 1.5, "hexagon": 0.8}
_STEPS |= {"cylinder": 0.7, "note": 0.4}


def flowchart(board: Board) -> None:
    """It grows along a grid, and then gets the edges that go back or skip ahead."""
    onward, width, height = board.choice(1j, 1j, 1), board.uniform(45, 100), board.uniform(20, 42)
    pointed = board.choice(1, 1, 1, board.uniform(1.3, 1.8))  # some programs stretch a slanted shape to hold its text
    pitch = complex(width * pointed + board.uniform(30, 75), height * 1.3 + board.uniform(18, 50))
    slip, rounded = board.uniform(0, 6) * board.by_hand, board.choice(0, 0, 0.2, 1)
    filled, blank, is_even = board.choice(0, 0, 0.3, 1) * (not board.by_hand), board.chance(0.1), board.chance(0.3)
    varied = _STEPS if board.chance(0.6) else {shape: weight**0.4 for shape, weight in _STEPS.items()}
    shapes = varied if board.chance(0.8) else {board.choice("box", "box", "ellipse"): 1}
    board.arrows = board.chance(0.94)
    places: dict[complex, Node] = {}
    links = _grown(board, onward, board.choice(2, 3, 4, *range(5, 17)))
    for place in dict.fromkeys(end for link in links for end in link):
        is_end = sum(place in link for link in links) == 1 and len(shapes) > 1 and board.chance(0.6)
        shape = board.choice("ellipse", "ellipse", "box") if is_end else board.weighted(shapes)
        across, down = (1, 1) if is_even else (board.uniform(0.6, 1.15), board.uniform(0.75, 1.2))
        down *= board.uniform(1.1, 1.6) / pointed**0.6 if shape in ("diamond", "cylinder", "document", "note") else 1
        across *= pointed if shape in ("diamond", "parallelogram", "hexagon") else 1
        box = Box.at(_at(place, pitch) + board.normal_point(slip), width * across, height * down)
        text = (
            "" if blank else wording.phrase(board, box.width * 0.8 / board.letter, int(box.height / board.letter / 1.7))
        )
        if board.chance(0.04):  # a connector
            shape, box, text = "ellipse", Box.at(box.centre, *[board.uniform(12, 22)] * 2), ""
        style = "filled" if board.chance(filled) else "double" if board.chance(0.015) and text else "plain"
        places[place] = board.add(shape, box, style, text, shape == "box" and (is_end or board.chance(rounded)))
    for start, end in links:
        if not board.chance(0.03):
            board.straight(places[start], places[end])
    nodes, curved = list(places.values()), board.chance(0.25)
    for _ in range(board.integer(0, 2 + len(nodes) // 2)):
        a, b = board.choice(*nodes), board.choice(*nodes)
        for _ in range(6 * (a is not b and not _are_joined(board, a, b))):
            if _any_route(board, a, b) if curved else board.elbowed(a, b, board.choice(*SIDES), board.choice(*SIDES)):
                break
    if board.chance(0.1):
        _plates(board, 1)
    for index, edge in enumerate(board.figure.edges):
        if board.chance(0.8 if edge.source and board.figure.nodes[edge.source].shape == "diamond" else 0.07):
            board.caption_edge(index, wording.answer(board))


def _grown(board: Board, onward: complex, count: int) -> list[tuple[complex, complex]]:
    places, links = [0j], []
    for _ in range(4 * count):
        start = places[-1] if board.chance(0.65) else board.choice(*places)
        end = start + onward * board.weighted({1: 6, 1j: 1.5, -1j: 1.5, 1 + 1j: 0.4, 1 - 1j: 0.4})
        if end not in places and len(places) < count and abs((end / onward).imag) < 3 and abs(end) < 7:
            places.append(end)
            links.append((start, end))
    middle = 2j * (onward == 1) + 2 * (onward != 1)
    return [(start + middle, end + middle) for start, end in links]


def automaton(board: Board) -> None:
    size, count = board.uniform(32, 46), board.choice(2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 9, 12)
    board.letter, board.dashed_share = size * board.uniform(0.24, 0.45 + 0.15 * board.by_hand), board.dashed_share / 4
    pitch, wide = size * board.uniform(1.8, 3.8), board.choice(1, 1, 1, board.uniform(1, 1.7))
    shape, name, filled = board.choice(*["ellipse"] * 9, "box"), wording.names(board), board.choice(0, 0, 0, 0.3, 1)
    nodes = []
    for index, centre in enumerate(_spots(board, count, pitch * wide**0.7)):
        style = "double" if board.chance(0.28) else "filled" if board.chance(filled * (not board.by_hand)) else "plain"
        nodes.append(board.add(shape, _roundish(board, centre, size, wide), style, name(index), shape == "box"))
    if board.chance(0.8):
        board.start(nodes[0], cmath.rect(1, board.choice(math.pi, math.pi, board.uniform(0, math.tau))))
    bowed = board.choice(0.1, 0.3, 0.9)
    for a, b in _neighbours(board, nodes, board.uniform(1, 1.9)):
        angle = board.uniform(0.2, 0.75) * board.choice(1, -1)
        if board.chance(0.3):  # there and back
            if board.chance(0.2):
                board.straight(a, b, 0.15 * size)
                board.straight(b, a, 0.15 * size)
                continue
            board.bent(b, a, angle)
            _ = board.bent(a, b, angle) if board.chance(0.7) else board.straight(a, b)
        elif board.chance(bowed) or not board.straight(a, b):
            _ = board.bent(a, b, angle) or board.bent(a, b, -1.6 * angle) or board.bent(a, b, 1.6 * angle)
    for node in nodes:
        for _ in range(3 * board.chance(0.45)):
            if board.loop(node, board.choice(-1j, -1j, 1j, 1, cmath.rect(1, board.uniform(0, math.tau)))):
                break
    for index, edge in enumerate(board.figure.edges):
        if board.chance(0.92 if edge.source else 0.15):
            board.caption_edge(index, wording.symbols(board))


def graphical_model(board: Board) -> None:
    size, count = board.uniform(30, 44), board.integer(3, 12)
    board.letter, board.arrows = size * board.uniform(0.28, 0.5), board.chance(0.8)
    board.by_hand = board.chance(0.3)
    nodes, small = [], board.choice("ellipse", "ellipse", "box")
    for centre in _spots(board, count, size * board.uniform(1.6, 2.8), "grid"):
        if board.chance(0.2):
            nodes.append(board.add(small, Box.at(centre, *[size * board.uniform(0.11, 0.33)] * 2), "filled"))
        else:
            style, shape = (
                board.weighted({"plain": 6, "filled": 3, "double": 0.5}),
                board.choice(*["ellipse"] * 12, "box"),
            )
            nodes.append(board.add(shape, _roundish(board, centre, size), style, wording.variable(board)))
    for a, b in _neighbours(board, nodes, board.uniform(0.9, 1.5)):
        _ = board.straight(a, b) or (board.chance(0.5) and board.bent(a, b, board.choice(0.7, -0.7)))
    _plates(board, board.choice(0, 1, 1, 2, 2, 3))
    for node in nodes:
        if not node.text and board.chance(0.85):
            board.caption_node(node, wording.variable(board))


def tree(board: Board) -> None:
    size, shape = board.uniform(24, 42), board.choice("ellipse", "ellipse", "ellipse", "box")
    wide = board.uniform(1, 2.2) if shape == "box" or board.chance(0.2) else 1
    board.letter, board.arrows = size * board.uniform(0.28, 0.5), board.chance(0.5)
    onward, is_square = board.choice(1j, 1j, 1j, 1), shape == "box" and board.chance(0.5)
    along, across = (1, wide) if onward == 1j else (wide, 1)
    pitch = complex(size * (along + board.uniform(0.6, 1.8)), size * (across + board.uniform(0.3, 1.3)))
    name, depth, leaves = wording.names(board), board.integer(1, 4), [0]

    def grow(level: int) -> Node:
        stops = level == depth or leaves[0] > 9 or (level > 0 and board.chance(0.25))
        children = [] if stops else [grow(level + 1) for _ in range(board.choice(1, 2, 2, 2, 2, 3, 4))]
        leaves[0] += stops
        asides = [abs((each.box.centre / onward).imag) for each in children]
        aside = sum(asides) / len(asides) if asides else leaves[0] * pitch.imag
        centre = complex(level * pitch.real, aside) if onward == 1 else complex(aside, level * pitch.real)
        text = (
            wording.phrase(board, size * wide * 0.7 / board.letter, 1) if wide > 1.3 else name(len(board.figure.nodes))
        )
        style = "filled" if board.chance(0.08) else "plain"
        node = board.add(
            shape, _roundish(board, centre + board.normal_point(2 * board.by_hand), size, wide), style, text
        )
        for child in children:
            _ = (is_square and board.elbowed(node, child, onward, -onward)) or board.straight(node, child)
        return node

    grow(0)
    _weigh(board, 0.2)


def graph(board: Board) -> None:
    """From a few large rings to sixty dots."""
    count, pitch = (
        round(board.log_uniform(3, 60) if board.chance(0.4) else board.log_uniform(4, 16)),
        board.uniform(65, 120),
    )
    size, shape = pitch * board.log_uniform(0.1, 0.52), board.choice(*["ellipse"] * 9, "box")
    board.letter, board.arrows = max(8, size * board.uniform(0.35, 0.6)), board.chance(0.25)
    filled = (
        1 if size < 9 else board.choice(0, 0, 0.5, 1) if size < 26 or not board.by_hand else board.choice(0, 0, 0.4)
    )
    name, is_named, nodes = wording.names(board), board.chance(0.55), []
    for index, centre in enumerate(_spots(board, count, pitch)):
        style = "filled" if board.chance(filled) else "plain"
        text = name(index) if is_named and size > 19 and not (style == "filled" and board.by_hand) else ""
        nodes.append(board.add(shape, _roundish(board, centre, size), style, text))
    bowed, parallel = board.choice(0, 0, 0, 0.2), board.choice(0, 0, 0, 0.2)
    for a, b in _neighbours(board, nodes, board.uniform(0.9, 2.1)):
        if board.chance(parallel):
            angle = board.uniform(0.2, 0.6)
            board.bent(a, b, angle)
            _ = board.bent(a, b, -angle) if board.chance(0.7) else board.straight(a, b)
        else:
            _ = board.bent(a, b, board.uniform(0.25, 0.8)) if board.chance(bowed) else board.straight(a, b)
    for index, node in enumerate(nodes):
        if board.chance(bowed / 2):
            board.loop(node, cmath.rect(1, board.uniform(0, math.tau)))
        if is_named and not node.text:
            board.caption_node(node, name(index))
    _weigh(board, 0.25)


def layers(board: Board) -> None:
    """A small neural network, or a graph with two sides."""
    size, name = board.uniform(20, 38), wording.names(board)
    pitch, is_named = complex(size * board.uniform(2.6, 4.5), size * board.uniform(1.4, 2.2)), board.chance(0.5)
    board.arrows, board.letter, board.dashed_share, columns = board.chance(0.5), size * 0.4, 0, []
    for column in range(board.integer(2, 4)):
        count, style = board.integer(1, 4), board.choice("plain", "plain", "plain" if board.by_hand else "filled")
        centres = (_at(complex(column, row + 2 - count / 2), pitch) for row in range(count))
        columns.append(
            [board.add("ellipse", _roundish(board, at, size), style, name(column) * is_named) for at in centres]
        )
    kept = board.choice(1, 0.6)
    for a, b in (pair for left, right in pairwise(columns) for pair in product(left, right)):
        if board.chance(kept):
            board.straight(a, b)


DESIGNS: dict[Callable[[Board], None], float] = {
    flowchart: 30,
    automaton: 27,
    graphical_model: 14,
    tree: 7,
    graph: 19,
    layers: 3,
}


def _at(place: complex, pitch: complex) -> complex:
    return complex(place.real * pitch.real, place.imag * pitch.imag)


def _roundish(board: Board, centre: complex, size: float, wide: float = 1) -> Box:
    change = 1 + 1j + board.by_hand * (board.normal_point(0.05) + (1 + 1j) * board.uniform(-0.12, 0.12))
    return Box.at(centre, size * wide * change.real, size * change.imag)


def _spots(board: Board, count: int, pitch: float, pattern: str = "") -> list[complex]:
    pattern = pattern or board.weighted({"row": 3 * (count < 7), "grid": 3, "ring": 1.5 * (2 < count < 10), "free": 3})
    if pattern == "ring":
        radius, first = pitch / 2 / math.sin(math.pi / count), board.choice(math.pi, -math.pi / 2)
        return [radius * (1 + 1j + cmath.rect(1, first + math.tau * each / count)) for each in range(count)]
    columns = count if pattern == "row" else math.ceil(count**0.5 * board.uniform(0.8, 1.4))
    rows = math.ceil(count * (1 if pattern == "row" else board.choice(1, 1.2, 1.5)) / columns)
    places = [complex(x + 0.5 * (y % 2) * (pattern == "free"), y) for x in range(columns) for y in range(rows)]
    while len(places) > count:
        places.pop(board.integer(0, len(places) - 1))
    slip = 0.22 if pattern == "free" else 0.07 * board.by_hand
    jitter = (complex(board.uniform(-slip, slip), board.uniform(-slip, slip)) for _ in places)
    return [pitch * (1 + slip) * (place + each) for place, each in zip(places, jitter, strict=True)]


def _neighbours(board: Board, nodes: list[Node], per_node: float) -> list[tuple[Node, Node]]:
    """Mostly near ones, each pair once."""
    pairs = [(a, b) for index, a in enumerate(nodes) for b in nodes[:index]]
    spread = board.choice(1.5, 2, 3.5)
    pairs.sort(key=lambda pair: abs(pair[0].box.centre - pair[1].box.centre) * board.uniform(1, spread))
    return [(a, b) if board.chance(0.35) else (b, a) for a, b in pairs[: round(per_node * len(nodes))]]


def _are_joined(board: Board, a: Node, b: Node) -> bool:
    return any(edge[:2] == (a.id, b.id) for edge in board.figure.edges)


def _any_route(board: Board, a: Node, b: Node) -> object:
    return board.straight(a, b) or board.bent(a, b, board.uniform(0.4, 1.5) * board.choice(1, -1))


def _weigh(board: Board, chance: float) -> None:
    for index in range(len(board.figure.edges) * board.chance(chance)):
        board.caption_edge(index, str(board.integer(0, 20)))


def _plates(board: Board, count: int) -> None:
    """Each holds some nodes whole, and keeps clear of the others and of the other plates' sides."""
    nodes, rounded = list(board.figure.nodes.values()), board.chance(0.4)
    plates: list[Box] = []
    for _ in range(4 * count):
        first = board.choice(*nodes)
        held = Box.around(corner for node in (first, board.choice(first, *nodes)) for corner in node.box.corners)
        box = held.grown(board.uniform(7, 22))
        box = box._replace(y2=box.y2 + board.uniform(0, 16))
        cuts = any(0 < box.overlap(each.box.grown(3)) < 0.999 * each.box.grown(3).area for each in nodes)
        touches = any(box.overlap(o) and min(abs(a - b) for a, b in zip(box, o, strict=True)) < 7 for o in plates)
        if len(plates) < count and not cuts and not touches and held.area > 500:
            plates.append(box)
            plate = board.add("plate", box, rounded=rounded)
            if board.chance(0.85):
                board.caption_plate(plate, wording.index_range(board))
