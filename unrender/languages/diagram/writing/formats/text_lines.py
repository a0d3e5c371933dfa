"""Arranges a caption's text and typeset formulas, for the formats that draw it themselves. Lengths are in ems."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from unrender.languages.diagram.mathematics.formula import Words, parse_formula
from unrender.languages.diagram.mathematics.measuring import extent_of
from unrender.languages.diagram.mathematics.pasted import LETTER
from unrender.languages.diagram.mathematics.spans import Span, fault_of, split, with_pasted_scripts
from unrender.languages.diagram.mathematics.typesetting import Drawing, Segment, typeset
from unrender.languages.diagram.writing.layout.text import LINE_SPACING, Lines

_ABOVE_BASELINE, _BELOW_BASELINE = LINE_SPACING / 2 + 0.3, LINE_SPACING / 2 - 0.3
"""The room that a line takes, unless a formula needs more."""
_CLEARANCE = 0.05
IN_NO_FONT = "\U0010fffd"
"""A character that shows as a font's sign for a missing one."""


class Piece(NamedTuple):
    """A span of a line. `start` is the left end of its baseline, and `drawing` is None for text."""

    text: str
    start: complex
    width: float
    drawing: Drawing | None

    def outline(self, em: float, origin: complex = 0) -> Iterator[Segment]:
        """That of a formula, where an em is that long."""
        return self.drawing.placed(origin + em * self.start, em) if self.drawing else iter(())


class Block(NamedTuple):
    """The pieces of each line. They are centred on the origin, or start at x = 0 if they are aligned left."""

    lines: list[list[Piece]]
    width: float
    height: float


def arranged(
    lines: Lines,
    font_size: float,
    left_aligned: bool,
    width_of: Callable[[str], float],
    spans_of: Callable[[str], tuple[Span, ...]] = split,
) -> Block:
    """`width_of` measures text in the format's own font."""
    rows, y, widest = [], 0.0, 0.0
    for spans in map(spans_of, lines):
        drawings = [_drawing(span, font_size) for span in spans]
        widths = [each.width if each else width_of(span.text) for span, each in zip(spans, drawings, strict=True)]
        y += max([_ABOVE_BASELINE, *(each.height + _CLEARANCE for each in drawings if each)])
        x, row = 0 if left_aligned else -sum(widths) / 2, []
        for span, width, drawing in zip(spans, widths, drawings, strict=True):
            row.append(Piece(span.text, complex(x, y), width, drawing))
            x += width
        rows.append(row)
        y += max([_BELOW_BASELINE, *(each.depth + _CLEARANCE for each in drawings if each)])
        widest = max(widest, sum(widths))
    return Block([[piece._replace(start=piece.start - y / 2 * 1j) for piece in row] for row in rows], widest, y)


def text_drawings(lines: Lines, font_size: float, left_aligned: bool) -> list[Drawing]:
    """Each span of the lines, placed as in a `Block`, in points. Text is in the serif font of the formulas."""
    block = arranged(lines, font_size, left_aligned, lambda text: _prose(text).width, with_pasted_scripts)
    pieces = (piece for line in block.lines for piece in line)
    return [(piece.drawing or _prose(piece.text)).moved(font_size * piece.start, font_size) for piece in pieces]


def missing_from_formulas(label: str) -> str:
    """The characters of its formulas' `\\text` that their font lacks."""
    letters = (letter for span in split(label) if span.is_formula for letter in LETTER.findall(span.text))
    return _missing("".join(letter for letter in letters if not letter.isascii() and fault_of(letter)))


def missing_from_outlines(label: str) -> str:
    """The characters that `text_drawings` cannot draw."""
    prose = "".join(span.text for span in with_pasted_scripts(label) if not span.is_formula)
    return _missing(prose) + missing_from_formulas(label)


def _missing(text: str) -> str:
    return "".join(sign for sign in dict.fromkeys(text) if not sign.isascii() and _prose(sign) == _prose(IN_NO_FONT))


def _prose(text: str) -> Drawing:
    return typeset((Words(r"\text", text),))


def _drawing(span: Span, font_size: float) -> Drawing | None:
    """The layout left room for TeX's formula, so a much wider one is shrunk."""
    if not span.is_formula:
        return None
    items = parse_formula(span.text)
    drawing, room = typeset(items), max(extent_of(items, font_size).width / font_size, 0) + 0.3
    return drawing.moved(0, room / drawing.width) if drawing.width > room else drawing
