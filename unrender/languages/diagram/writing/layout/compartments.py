"""Shares out a box's text among its compartments, each of which is as high as its lines. Lengths are in centimetres."""

import itertools

from unrender.languages.diagram.figure import Node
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


def with_clean_compartments(node: Node) -> Node:
    """The box with clean text, which has no more parts than the box has compartments.

    Parts that are left over go into the last one. Text with no empty line gives a line to each, if it has as many.
    """
    dividers = node.dividers[: MAX_COMPARTMENTS - 1]
    lines = [line.strip() for line in node.text[: MAX_CHARACTERS + 1].splitlines()]
    parts = lines if len(lines) == len(node.dividers) + 1 and all(lines) else "\n".join(lines).split("\n\n")
    parts[len(dividers) :] = ["\n".join(parts[len(dividers) :]) + "…" * (len(node.text) > MAX_CHARACTERS + 1)]
    return node._replace(text="\n\n".join(map(cleaned, parts)).rstrip(), dividers=dividers)


def compartments_of(node: Node) -> list[Lines]:
    """The lines in each compartment, from the top. The node must have been through `with_clean_compartments`."""
    parts = [wrapped(part) for part in node.text.split("\n\n")]
    return parts + [()] * (len(node.dividers) + 1 - len(parts))


def min_size(node: Node, font_size: float) -> complex:
    width = max(text_size(lines, font_size).real for lines in compartments_of(node)) + 2 * (SIDE_PADDING - PADDING)
    return complex(width, sum(_heights(node, font_size)))


def with_dividers_placed(node: Node, font_size: float) -> Node:
    return node._replace(dividers=tuple(node.box.y1 + y for y in itertools.accumulate(_heights(node, font_size)[:-1])))


def _heights(node: Node, font_size: float) -> list[float]:
    return [lines_height(lines, font_size) + 2 * PADDING for lines in compartments_of(node)]
