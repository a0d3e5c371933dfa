"""Reads the text at a place in a picture: print, handwriting, and mathematics of one line."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.figure import Box
from unrender.languages.diagram.mathematics import spans
from unrender.languages.diagram.reading.ocr import lines as geometry
from unrender.languages.diagram.reading.ocr.blots import Blots
from unrender.languages.diagram.reading.ocr.ink import TextInk, text_ink
from unrender.languages.diagram.reading.ocr.line_reader import LineGuesses, read_line
from unrender.languages.diagram.reading.ocr.markup import has_word, latex_of
from unrender.languages.diagram.reading.ocr.window import Place

__all__ = ["Line", "Place", "read", "read_lines"]

_GOOD, _GOOD_THOUGH_SLOPING = 0.78, 1.0
"""With a reading that is preferred this much, no further angle is tried."""
_MIN_LEGIBILITY, _MIN_LEGIBILITY_OF_SCRAP = 0.05, 0.45
"""A scrap is a poor line beside better ones, and is often a small drawing. A long line needs half of that."""
_SURELY_ONE_LINE = 0.85
"""With less legibility, a line is also tried as several tight ones."""
_MAX_BLOTS_OF_SIGN = 3
"""So few may look like several lines, and be one sign such as ≅."""
_MIN_TURNED_LENGTH = 3
_MAX_LINES = 60


class Line(NamedTuple):
    choices: dict[str, float]
    """The labels that it may be, each with its probability, and the likeliest first."""
    box: Box
    legibility: float
    length: int
    """In glyphs."""
    is_foreign: bool = False
    """Whether it is in a script that the recogniser lacks. Its text is then empty."""

    @property
    def text(self) -> str:
        return next(iter(self.choices))


def read(greys: Array, box: Box, recogniser: Path | None = None) -> str:
    """The label in and around the box, with line breaks, or "" if nothing can be read."""
    return "\n".join(line.text for line in read_lines(greys, Place(box), recogniser) if line.text)


def read_lines(greys: Array, place: Place, recogniser: Path | None = None) -> list[Line]:
    """The lines from the top of the text, which may be turned. Scribbles give none."""
    if (ink := text_ink(greys, place)) is None:
        return []
    best: list[Line] | None = None
    best_degrees = 0.0
    for degrees, is_turned in _angles(ink.mask):
        if best is not None and _preference(best) > (_GOOD_THOUGH_SLOPING if is_turned else _GOOD):
            break
        is_idle = abs(degrees) > 55 or abs(degrees - best_degrees) < 5
        if best is not None and is_idle and _reads_as_words(best):
            continue
        lines = _read_at(ink, degrees, recogniser)
        is_long = any(line.length >= _MIN_TURNED_LENGTH for line in lines)
        if best is None or ((is_long or not is_turned) and _preference(lines) > _preference(best) + 0.03):
            best, best_degrees = lines, degrees
    lines = [line for line in best or [] if line.legibility >= _MIN_LEGIBILITY]
    clear = [line for line in lines if line.legibility > _MIN_LEGIBILITY_OF_SCRAP / (2 if line.length > 3 else 1)]
    return clear or lines


def _angles(mask: Array) -> Iterator[tuple[float, bool]]:
    """The angles to try, each with whether it is far from level. A short formula only seems to slope."""
    axis, elongation = geometry.axis_of(mask)
    count = len(Blots(mask))
    is_long = elongation > 4.5 or count > 6
    skew = geometry.skew_of(mask) if is_long or elongation > 2.5 else 0
    is_sloping = elongation > 1.5 and abs(axis) > 20 and (count > 2 or elongation > 2.5)
    if is_sloping and skew * axis > 0 and 15 < abs(axis - skew) < 45:  # half levelled, letters read as scripts
        skew = 0
    for degrees in dict.fromkeys((skew, 0) if is_long else (0, skew)):
        yield degrees, False
    if is_sloping:
        axis = math.copysign(90, axis) if abs(axis) > 84 else axis
        yield axis, True
        if abs(axis) > 55:
            yield axis - math.copysign(180, axis), True


def _reads_as_words(lines: list[Line]) -> bool:
    """If so, the text is neither upright nor much better at a slightly different angle."""
    return any(line.length > 3 and line.legibility > 0.5 and not line.is_foreign for line in lines)


def _preference(lines: list[Line]) -> float:
    """The legibility, with a bonus for long lines. Text that is read the wrong way falls into lone letters."""
    if not lines:
        return 0
    legibility = np.average([line.legibility for line in lines], weights=[max(line.box.area, 1) for line in lines])
    return float(legibility) + 0.03 * min(max(line.length for line in lines), 6)


def _read_at(ink: TextInk, degrees: float, recogniser: Path | None) -> list[Line]:
    greys, mask, back = geometry.levelled(ink.greys, ink.mask, degrees)

    def guessed(part: Array) -> LineGuesses:
        return read_line(geometry.cut_out(greys, mask, part), recogniser)

    def box_of(part: Array) -> Box:
        points = cv2.transform(cv2.findNonZero(part.view(np.uint8)).reshape(-1, 1, 2), back)
        x, y, width, height = cv2.boundingRect(points)
        return Box.around(ink.origin + corner / ink.scale for corner in (complex(x, y), complex(x + width, y + height)))

    if parts := geometry.around_fractions(mask):
        read_parts = [list(map(guessed, part if isinstance(part, geometry.Fraction) else [part])) for part in parts]
        if line := _with_fractions(read_parts, box_of(mask)):
            return [line]
    lines = []
    for part in geometry.lines_in(mask)[:_MAX_LINES]:
        found = [_line(guessed(part), box_of(part))]
        if found[0].legibility < _SURELY_ONE_LINE and len(tight := geometry.tight_lines_in(part)) > 1:
            parted = [_line(guessed(piece), box_of(piece)) for piece in tight]
            found = parted if _is_better_parted(found[0], parted) else found
        lines += found
    is_poor = any(line.legibility < _GOOD for line in lines)
    if is_poor and len(Blots(mask)) <= _MAX_BLOTS_OF_SIGN and [line.box for line in lines] != [box_of(mask)]:
        whole = _line(guessed(mask), box_of(mask))
        return [whole] if whole.length == 1 and _preference([whole]) > _preference(lines) else lines
    return lines


def _is_better_parted(whole: Line, parts: list[Line]) -> bool:
    """Whether the parts give clearly more glyphs, which are about as legible. Halves of letters do not."""
    length = sum(line.length for line in parts if not line.is_foreign)
    legible = sum(line.length * line.legibility for line in parts if not line.is_foreign)
    return length > 1.3 * whole.length + 1 and legible > max(0.8 * whole.legibility, 0.3) * length


def _line(found: LineGuesses, box: Box) -> Line:
    if found.is_foreign:
        return Line(found.choices, box, _GOOD, _MIN_TURNED_LENGTH, is_foreign=True)
    return Line(found.choices, box, found.legibility, len(found.glyphs))


def _with_fractions(parts: list[list[LineGuesses]], box: Box) -> Line | None:
    """A part is a numerator and a denominator, or what stands between fractions. Words over a rule are no fraction."""
    pieces = [piece for part in parts for piece in part]
    if any(not piece.glyphs for piece in pieces) or any(has_word(part[0].glyphs) for part in parts if len(part) == 2):
        return None
    sources = [[latex_of(piece.glyphs) for piece in part] for part in parts]
    latex = " ".join("\\frac{{{}}}{{{}}}".format(*part) if len(part) == 2 else part[0] for part in sources)
    if spans.fault_of(latex):
        return None
    probability = math.prod(next(iter(piece.choices.values())) for piece in pieces)
    length = sum(len(piece.glyphs) for piece in pieces)
    return Line({spans.joined([spans.Span(latex, True)]): probability}, box, min(p.legibility for p in pieces), length)
