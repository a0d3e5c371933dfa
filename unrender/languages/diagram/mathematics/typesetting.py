"""Sets a formula with ziamath, as outlines in STIX Two Math. Lengths are in ems, and y runs down from the baseline."""

import re
import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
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


class Drawing(NamedTuple):
    """Outlines that start at x = 0, to be filled by the non-zero rule."""

    segments: tuple[Segment, ...]
    width: float
    height: float
    depth: float

    def scaled(self, scale: float) -> "Drawing":
        return Drawing(tuple(self.placed(0, scale)), scale * self.width, scale * self.height, scale * self.depth)

    def placed(self, origin: complex, scale: float) -> Iterator[Segment]:
        return (Segment(kind, tuple(origin + scale * point for point in points)) for kind, points in self.segments)


@lru_cache(maxsize=1024)
def typeset(items: Formula) -> Drawing:
    from unrender.languages.diagram.mathematics import ziamath_rows as ziamath  # here, since few figures need it

    with _LOCK:
        formula, canvas = ziamath.Math(mathml(items), size=_SIZE), Element("svg")
        shares_glyphs, ziamath.config.svg2 = ziamath.config.svg2, False
        try:
            formula.drawon(canvas)
        finally:
            ziamath.config.svg2 = shares_glyphs
    segments = tuple(segment for element in canvas.iter() for segment in _segments(element))
    points = [0j, *(point for segment in segments for point in segment.points)]
    xs, ys = [point.real for point in points], [point.imag for point in points]
    drawing = Drawing(segments, max(*xs, formula.node.xadvance() / _SIZE) - min(xs), -min(ys), max(ys))
    return drawing._replace(segments=tuple(drawing.placed(-min(xs), 1)))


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
