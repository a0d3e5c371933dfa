"""Sets a formula with ziamath, as outlines in STIX Two Math. Lengths are in ems, and y runs down from the baseline."""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple
from xml.etree.ElementTree import Element

from unrender.languages.diagram.mathematics.formula import Formula
from unrender.languages.diagram.mathematics.mathml import mathml

_SIZE = 100
_SEGMENT = re.compile("([MLQCZ])([^MLQCZ]*)")
_LOCK = threading.Lock()
"""ziamath's font and settings are global."""


class Segment(NamedTuple):
    """A step of an outline, as in SVG: "M", "L", "Q", "C" or "Z", with its points."""

    kind: str
    points: tuple[complex, ...]


class Glyph(NamedTuple):
    """The font's glyph of that `number`, which stands for `text`. `start` is the left end of its baseline."""

    number: int
    text: str
    start: complex
    size: float


class Drawing(NamedTuple):
    """Outlines that start at x = 0, to be filled by the non-zero rule.

    `segments` are all of them. For a format that embeds the font, `glyphs` and the outlines in `rest` draw the same.
    """

    segments: tuple[Segment, ...]
    width: float
    height: float
    depth: float
    glyphs: tuple[Glyph, ...]
    rest: tuple[Segment, ...]

    def moved(self, origin: complex, scale: float) -> "Drawing":
        glyphs = tuple(one._replace(start=origin + scale * one.start, size=scale * one.size) for one in self.glyphs)
        segments, rest = (tuple(_placed(outline, origin, scale)) for outline in (self.segments, self.rest))
        return Drawing(segments, scale * self.width, scale * self.height, scale * self.depth, glyphs, rest)

    def placed(self, origin: complex, scale: float) -> Iterator[Segment]:
        return _placed(self.segments, origin, scale)


def _placed(segments: Iterable[Segment], origin: complex, scale: float) -> Iterator[Segment]:
    return (Segment(kind, tuple(origin + scale * point for point in points)) for kind, points in segments)


@lru_cache(maxsize=1024)
def typeset(items: Formula) -> Drawing:
    from unrender.languages.diagram.mathematics import ziamath_rows as ziamath  # here, since few figures need it

    segments: list[Segment] = []
    rest: list[Segment] = []
    glyphs = []
    with _LOCK:
        formula = ziamath.Math(mathml(items), size=_SIZE)
        shares_glyphs, ziamath.config.svg2 = ziamath.config.svg2, False
        try:
            for leaf, place in ziamath.leaves(formula.node):
                leaf.draw(place.real, place.imag, canvas := Element("svg"))
                segments += (outline := [segment for element in canvas.iter() for segment in _segments(element)])
                if found := ziamath.glyph_of(leaf):
                    glyphs.append(Glyph(found.glyph.index, _plain(found.char), place / _SIZE, found.size / _SIZE))
                else:
                    rest += outline
        finally:
            ziamath.config.svg2 = shares_glyphs
    points = [0j, *(point for segment in segments for point in segment.points)]
    xs, ys = [point.real for point in points], [point.imag for point in points]
    width = max(*xs, formula.node.xadvance() / _SIZE) - min(xs)
    return Drawing(tuple(segments), width, -min(ys), max(ys), tuple(glyphs), tuple(rest)).moved(-min(xs), 1)


def font_file() -> bytes:
    return (files("ziamath") / "fonts" / "STIXTwoMath-Regular.ttf").read_bytes()


def _plain(character: str) -> str:
    """As a reader would type it to search: a letter in any mathematical font is that letter."""
    is_styled = unicodedata.decomposition(character[:1] or " ").startswith("<font>")
    return unicodedata.normalize("NFKC", character) if is_styled else character.replace("\N{HYPHEN}", "-")


def path_data(segments: Iterable[Segment]) -> str:
    """For the `d` of an SVG path, to two decimals."""
    return "".join(
        kind + " ".join(f"{round(point.real, 2) + 0:g},{round(point.imag, 2) + 0:g}" for point in points)
        for kind, points in segments
    )


def _segments(element: Element) -> Iterator[Segment]:
    """A rule runs clockwise, as the font's outer contours do, so that it leaves no hole where it overlaps one."""
    if element.tag == "rect":
        x, y, width, height = (float(element.attrib[name]) / _SIZE for name in ("x", "y", "width", "height"))
        corners = (complex(x, y) + step for step in (0, width, complex(width, height), height * 1j))
        if height > 0:
            yield from (Segment(kind, (corner,)) for kind, corner in zip("MLLL", corners, strict=True))
            yield Segment("Z", ())
    for kind, text in _SEGMENT.findall(element.get("d", "")):
        numbers = [float(number) / _SIZE for number in text.replace(",", " ").split()]
        yield Segment(kind, tuple(map(complex, numbers[::2], numbers[1::2])))
