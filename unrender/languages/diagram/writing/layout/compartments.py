"""Shares out a box's text among its compartments, each of which is as high as its lines. Lengths are in centimetres."""

import itertools
import math
from bisect import bisect
from collections.abc import Collection, Mapping, Sequence

from unrender.languages.diagram.figure import Box, Id, Node
from unrender.languages.diagram.neighbours import BoxGrid, box_array, overlaps
from unrender.languages.diagram.writing.layout.text import (
    MAX_CHARACTERS,
    PADDING,
    Lines,
    cleaned,
    lines_height,
    text_size,
    wrapped,
)

MAX_COMPARTMENTS = 20
"""As many as TikZ's `rectangle split` has."""
SIDE_PADDING = 2 * PADDING
_INDENT = "\N{EM SPACE}"
"""Starts the rest of a wrapped line, which would otherwise pass for an entry of its own."""
_WRAP_COLUMNS = (30, 24, 20, 16, 13, 10)
_ROOM_SHARES = {2: 1, 3: 0.75}
"""By tightness: how much of its share of the width a box may take before its lines are wrapped. Below 2, none are."""
_MAX_TOP_OFFSET = 0.08
"""Boxes hang from one line if their tops are no farther apart than this share of their width."""
_CELL_SIDE = 2


def with_clean_compartments(node: Node) -> Node:
    """The box with clean text, which has no more parts than the box has compartments.

    Parts that are left over go into the last one. Text with no empty line gives a line to each, if it has as many.
    """
    dividers = node.dividers[: MAX_COMPARTMENTS - 1]
    lines = [line.strip() for line in node.text[: MAX_CHARACTERS + 1].splitlines()]
    parts = lines if len(lines) == len(node.dividers) + 1 and all(lines) else "\n".join(lines).split("\n\n")
    parts[len(dividers) :] = ["\n".join(parts[len(dividers) :]) + "…" * (len(node.text) > MAX_CHARACTERS + 1)]
    return node._replace(text="\n\n".join(map(cleaned, parts)).rstrip(), dividers=dividers)


def compartments_of(node: Node) -> tuple[Lines, ...]:
    """The lines in each compartment, from the top. The node must have been through `with_clean_compartments`."""
    parts = tuple(wrapped(part) for part in node.text.split("\n\n"))
    return parts + ((),) * (len(node.dividers) + 1 - len(parts))


def wrapped_to_fit(
    nodes: Collection[Node], room: float, font_size: float, tightness: int
) -> dict[Id, tuple[Lines, ...]]:
    """`compartments_of` each box that has them. Where width is scarce, the nodes in a row share the `room` out."""
    solid = [node.box for node in nodes if node.shape != "plate"]
    tops, bottoms = sorted(box.y1 for box in solid), sorted(box.y2 for box in solid)

    def max_width(box: Box) -> float:
        in_row = bisect(tops, box.centre.imag) - bisect(bottoms, box.centre.imag)
        return _ROOM_SHARES.get(tightness, math.inf) * room / (in_row + 1)

    return {node.id: _wrapped_within(node, max_width(node.box), font_size) for node in nodes if node.dividers}


def _wrapped_within(node: Node, max_width: float, font_size: float) -> tuple[Lines, ...]:
    best = title, *others = compartments_of(node)
    for columns in _WRAP_COLUMNS:
        if (width := min_size(best, font_size).real) <= max_width:
            break
        parts = (_hanging(title, columns, ""), *(_hanging(lines, columns, _INDENT) for lines in others))
        best = parts if min_size(parts, font_size).real < width else best
    return best


def _hanging(lines: Lines, columns: int, indent: str) -> Lines:
    return tuple(indent * bool(place) + piece for line in lines for place, piece in enumerate(wrapped(line, columns)))


def min_size(parts: Sequence[Lines], font_size: float) -> complex:
    width = max(text_size(lines, font_size).real for lines in parts) + 2 * (SIDE_PADDING - PADDING)
    return complex(width, sum(_heights(parts, font_size)))


def with_dividers_placed(node: Node, parts: Sequence[Lines], font_size: float) -> Node:
    depths = itertools.accumulate(_heights(parts, font_size)[:-1])
    return node._replace(dividers=tuple(node.box.y1 + depth for depth in depths))


def _heights(parts: Sequence[Lines], font_size: float) -> list[float]:
    return [lines_height(lines, font_size) + 2 * PADDING for lines in parts]


def with_tops_level(drawn: Mapping[Id, Node], printed: Mapping[Id, Node]) -> dict[Id, Node]:
    """The boxes that were drawn hanging from one line, and not centred on one, with their tops level again.

    They are raised to the highest of them, unless a node or the side of a plate is in the way.
    """
    rows: list[list[Node]] = []
    for node in sorted((node for node in drawn.values() if node.dividers), key=lambda node: node.box.y1):
        if rows and node.box.y1 - rows[-1][0].box.y1 < _MAX_TOP_OFFSET * node.box.width:
            rows[-1].append(node)
        else:
            rows.append([node])
    if not (rows := [row for row in rows if len(row) > 1]):
        return {}
    boxes = (
        node.box._replace(y2=node.box.y1 + PADDING) if node.shape == "plate" else node.box for node in printed.values()
    )
    obstacles, raised = BoxGrid(boxes, _CELL_SIDE), {}
    for row in rows:
        middles = [node.box.centre.imag for node in row]
        if row[-1].box.y1 - row[0].box.y1 > max(middles) - min(middles):
            continue
        top = min(printed[node.id].box.y1 for node in row)
        for node in (printed[member.id] for member in row):
            way = Box(node.box.x1, top - SIDE_PADDING, node.box.x2, node.box.y1 - 1e-6)
            if not overlaps(box_array([way]), obstacles.near(way)).any():
                raised[node.id] = node._replace(box=node.box._replace(y1=top, y2=top + node.box.height))
    return raised
