"""Finds how a photographed page is slanted, from the straight strokes in it: box sides, ruling, text and its edges.

Most strokes of a page are level or upright. In a photograph each of these two families is a pencil of lines that meet
in a vanishing point. A tree or a star has pencils too, so a slant counts only if it explains far more than none does.
Angles are in radians, clockwise on the screen.
"""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.scale import scaled

_PIXELS = 330_000
"""Strokes are found in a copy of this area."""
_MIN_STROKE = 9
"""Pixels of that copy."""
_MAX_TURN = math.radians(38)
"""Nearer to a diagonal, a turned box cannot be told from a diamond."""
_MIN_SLANT = math.radians(4)
"""The network reads a smaller one as it is."""
_TOLERANCE = math.radians(2)
"""How far a stroke may usually stray from its pencil."""
_FAMILY_WIDTH = math.radians(22)
_CONVERGENCES = np.linspace(-0.36, 0.36, 19)
_MAX_SHEAR = math.radians(12)
_MIN_GAIN = 1.3
"""A family converges only if that explains this many times as much of it."""
_MIN_SHARE, _MIN_RATIO = 0.2, 2.5
"""A slant must newly explain this share of the strokes, and this many times what it loses to no slant or its mirror."""
_MIN_LINES, _MIN_CROSSING_LINES = 8, 2
"""It needs this many lines, with some in each family unless all are long and level, as in ruling or prose."""
_FEW_LINES, _MIN_SHARE_OF_FEW = 5, 0.4
"""Fewer will do if they explain more. Some edges of any graph are parallel by chance."""


class _Strokes(NamedTuple):
    """Arrays [stroke]. Points are complex, with 0 at the picture's centre and half its longer side as the unit."""

    middles: Array
    angles: Array
    lengths: Array

    def turned(self, angle: float) -> "_Strokes":
        return _Strokes(self.middles * cmath.rect(1, angle), _wrapped(self.angles + angle), self.lengths)

    def only(self, chosen: Array) -> "_Strokes":
        return _Strokes(*(values[chosen] for values in self))

    @property
    def intercepts(self) -> Array:
        """Where each stroke's line crosses x = 0."""
        return self.middles.imag - np.tan(self.angles) * self.middles.real


class _Pencil(NamedTuple):
    """Nearly level lines: the one that crosses x = 0 at y has a slope of `slope + convergence * y`."""

    slope: float = 0
    convergence: float = 0

    def agreement(self, strokes: _Strokes) -> Array:
        """From 0 to 1 for each stroke."""
        x, y = strokes.middles.real, strokes.middles.imag
        angles = np.arctan2(self.slope + self.convergence * y, 1 + self.convergence * x)
        return np.exp(-0.5 * (_wrapped(strokes.angles - angles) / _TOLERANCE) ** 2)

    def support(self, strokes: _Strokes) -> float:
        return float(self.agreement(strokes) @ strokes.lengths)

    def vanishing_point(self, turn: float) -> Array:
        """Homogeneous, in a picture where the pencil is turned by that angle."""
        heading = complex(1, self.slope) * cmath.rect(1, turn)
        return np.array([heading.real, heading.imag, -self.convergence]) / abs(heading)


def slant_of(greys: Array) -> Array | None:
    """The matrix [3, 3] from the straight page to the picture's pixels, or None if it is straight or might be.

    It keeps lengths along both axes at the picture's centre, which is the page's origin.
    """
    small = scaled(greys, min(1.5, math.sqrt(_PIXELS / greys.size), 4 * math.sqrt(_PIXELS) / max(greys.shape)))
    found = cv2.createLineSegmentDetector().detect(small)[0]
    if found is None or (matrix := _slant_of_strokes(_strokes(found.reshape(-1, 4), small.shape))) is None:
        return None
    rows, columns = greys.shape
    unit = max(rows, columns) / 2
    return (
        np.array([[unit, 0, columns / 2], [0, unit, rows / 2], [0, 0, 1]]) @ matrix @ np.diag([1 / unit, 1 / unit, 1])
    )


def _strokes(segments: Array, shape: tuple[int, ...]) -> _Strokes:
    """From rows of x1, y1, x2, y2."""
    starts, ends = (segments.astype(float).view(complex) - complex(shape[1], shape[0]) / 2).T
    steps, unit = ends - starts, max(shape) / 2
    strokes = _Strokes((starts + ends) / 2 / unit, _wrapped(np.angle(steps)), abs(steps) / unit)
    return strokes.only(abs(steps) >= _MIN_STROKE)


def _slant_of_strokes(strokes: _Strokes) -> Array | None:
    if len(strokes.angles) < 8:
        return None
    turn = _likeliest_turn(strokes)
    turns = turn, turn + math.pi / 2
    families = [strokes.turned(-angle) for angle in turns]
    pencils = _pencils(families)
    if not _is_slanted(strokes, families, pencils, turn):
        return None
    points = [pencil.vanishing_point(angle) for pencil, angle in zip(pencils, turns, strict=True)]
    return np.column_stack([*points, (0, 0, 1)])


def _likeliest_turn(strokes: _Strokes) -> float:
    """Two families at right angles count for more than one of their joint length."""
    turns = np.arange(-_MAX_TURN, _MAX_TURN, math.radians(1))
    level, upright = (
        np.exp(-0.5 * (_wrapped(strokes.angles - turns[:, None] - axis) / (2 * _TOLERANCE)) ** 2) @ strokes.lengths
        for axis in (0, math.pi / 2)
    )
    return float(turns[np.argmax(np.sqrt(level) + np.sqrt(upright))])


def _pencils(families: list[_Strokes]) -> list[_Pencil]:
    """One for each family. Unless one converges, they are parallel lines at right angles."""
    near = [family.only(abs(family.angles) < _FAMILY_WIDTH) for family in families]
    square = _refined(_Pencil(), _Strokes(*map(np.concatenate, zip(*near, strict=True))), converges=False)
    parallel = [_refined(square, family, converges=False) for family in near]
    pencils = []
    for family, plain in zip(near, parallel, strict=True):
        pencil = _refined(_likeliest_pencil(family), family, converges=True)
        is_better = pencil.support(family) > _MIN_GAIN * plain.support(family) and _line_count(pencil, family) >= 5
        pencils.append(pencil if is_better and abs(pencil.convergence) <= _CONVERGENCES[-1] else plain)
    is_sheared = abs(pencils[0].slope - pencils[1].slope) > _MAX_SHEAR
    return [square, square] if is_sheared or pencils == parallel else pencils


def _likeliest_pencil(family: _Strokes) -> _Pencil:
    """A Hough transform over slopes and convergences."""
    edges = np.arange(-_FAMILY_WIDTH, _FAMILY_WIDTH, _TOLERANCE / 2)
    slopes = np.tan(family.angles) - _CONVERGENCES[:, None] * family.intercepts
    votes = np.array([np.histogram(row, edges, weights=family.lengths)[0] for row in slopes], float)
    row, column = np.unravel_index(cv2.GaussianBlur(votes, (9, 1), 1.5).argmax(), votes.shape)
    return _Pencil(float(edges[column : column + 2].mean()), float(_CONVERGENCES[row]))


def _refined(pencil: _Pencil, family: _Strokes, converges: bool) -> _Pencil:
    """Least squares over the strokes that agree with it."""
    terms = np.column_stack([np.ones(len(family.angles)), family.intercepts * converges])
    for _ in range(4):
        weighted = terms.T * pencil.agreement(family) * family.lengths
        pencil = _Pencil(
            *np.linalg.solve(weighted @ terms + 1e-9 * np.eye(2), weighted @ np.tan(family.angles)).tolist()
        )
    return pencil


def _line_count(pencil: _Pencil, family: _Strokes, min_length: float = 0.08) -> int:
    """How many separate lines of the pencil hold strokes of that length in all."""
    members = family.only(pencil.agreement(family) > 0.4)
    x, y = members.middles.real, members.middles.imag
    places = (y - pencil.slope * x) / (1 + pencil.convergence * x)
    lengths = np.histogram(places, np.arange(-2, 2, 0.02), weights=members.lengths)[0]
    lengths = np.convolve(lengths, [1, 1]) + 1e-9 * np.arange(len(lengths) + 1)
    return int(((lengths[1:-1] > lengths[:-2]) & (lengths[1:-1] > lengths[2:]) & (lengths[1:-1] > min_length)).sum())


def _is_slanted(strokes: _Strokes, families: list[_Strokes], pencils: list[_Pencil], turn: float) -> bool:
    def explained(some: _Strokes, by: list[_Pencil], angle: float) -> Array:
        return np.maximum(by[0].agreement(some.turned(-angle)), by[1].agreement(some.turned(-angle - math.pi / 2)))

    shares = strokes.lengths / strokes.lengths.sum()
    slanted, straight = explained(strokes, pencils, turn), explained(strokes, [_Pencil()] * 2, 0)
    mirrored = explained(strokes._replace(middles=-strokes.middles.conj(), angles=-strokes.angles), pencils, turn)
    gain = np.maximum(slanted - straight, 0) @ shares
    rivals = [np.maximum(rival - slanted, 0) @ shares for rival in (straight, mirrored)]
    if gain < max(_MIN_SHARE, _MIN_RATIO * max(rivals)):
        return False
    pairs = list(zip(pencils, families, strict=True))
    fewer, more = sorted(_line_count(*pair) for pair in pairs)
    is_ruled = _line_count(*pairs[0], min_length=0.5) >= _MIN_LINES
    is_grid = fewer >= _MIN_CROSSING_LINES and fewer + more >= _MIN_LINES
    if not (is_ruled or is_grid or (fewer + more >= _FEW_LINES and gain >= _MIN_SHARE_OF_FEW)):
        return False
    slants = [
        np.average(abs(family.angles + turn), weights=pencil.agreement(family) * family.lengths)
        for pencil, family in pairs
        if _line_count(pencil, family)
    ]
    return bool(max(slants, default=0) > _MIN_SLANT and min(slants) < _MAX_TURN)


def _wrapped(angles: Array) -> Array:
    """The angles of lines, from -90° to 90°."""
    return (angles + math.pi / 2) % math.pi - math.pi / 2
