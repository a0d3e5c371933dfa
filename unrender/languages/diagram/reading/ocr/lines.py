"""Turns a text's ink level, and cuts it into lines, or into the parts of a line with fractions."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.reading.ocr.blots import Blots, grown

_MARGIN_DOWN, _MARGIN_ACROSS = 0.12, 0.18
"""Around a line, in its heights."""
_SKEWS = np.arange(-24, 25, 2)
_MAX_VALLEY = 0.42
"""Two lines are apart if the ink between them thins to this share of the lesser one's."""
_MAX_TIGHT_VALLEY, _MIN_CROSSINGS = 0.68, 3


class Fraction(NamedTuple):
    """Two masks."""

    numerator: Array
    denominator: Array


def skew_of(mask: Array) -> float:
    """The degrees, clockwise, at which the ink lies in the thinnest rows. It is 0 unless that is clearly better."""
    ys, xs = (values[:: 1 + len(values) // 3000] for values in mask.nonzero())
    angles = np.radians(_SKEWS)[:, None]
    depths = (ys + np.arange(len(ys)) * 0.618 % 1) * np.cos(angles) - xs * np.sin(angles)
    sharpness = np.array([(np.bincount(((row - row.min()) / 2).astype(int)) ** 2).sum() for row in depths])
    return float(_SKEWS[sharpness.argmax()]) if sharpness.max() > 1.06 * sharpness[len(_SKEWS) // 2] else 0


def axis_of(mask: Array) -> tuple[float, float]:
    """The degrees, clockwise from -90 to 90, of the ink's long axis, and how many times longer than wide it is."""
    (first, second, third, _) = cv2.boxPoints(cv2.minAreaRect(cv2.findNonZero(mask.view(np.uint8))))
    short, long = sorted((complex(*(first - second)), complex(*(third - second))), key=abs)
    return (float(np.angle(long, deg=True)) + 90) % 180 - 90, abs(long) / max(abs(short), 1)


def levelled(greys: Array, mask: Array, degrees: float) -> tuple[Array, Array, Array]:
    """Both turned anticlockwise, and the matrix [2, 3] that leads back."""
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    if not degrees:
        return greys, mask, matrix
    points = np.argwhere(mask)[:, ::-1] @ matrix[:, :2].T
    matrix[:, 2] = 4 - points.min(0).round()
    size = (np.ptp(points, axis=0) + 10).astype(int).tolist()
    turned_mask = cv2.warpAffine(255 * mask.view(np.uint8), matrix, size) > 80
    turned = cv2.warpAffine(greys, matrix, size, flags=cv2.INTER_CUBIC, borderValue=255)
    return turned, turned_mask, cv2.invertAffineTransform(matrix)


def cut_out(greys: Array, mask: Array, line: Array) -> Array:
    """The picture of one line, with margins, and without the rest of the text's ink."""
    x, y, width, height = cv2.boundingRect(line.view(np.uint8))
    depth = max(height, min(0.5 * width, 20))
    down, across = round(_MARGIN_DOWN * depth + (depth - height) / 2), round(_MARGIN_ACROSS * depth)
    alone = np.where(grown(mask & ~line, 2) & ~grown(line, 1), 255, greys)
    padded = np.pad(alone, ((down, down), (across, across)), constant_values=255)
    return padded[y : y + height + 2 * down, x : x + width + 2 * across]


def lines_in(mask: Array) -> list[Array]:
    """A mask for each line, from the top. Underlines and rules belong to none."""
    blots = Blots(mask)
    if not len(blots):
        return []
    size = blots.letter_height()
    covered = (blots.x1[:, None] < blots.x) & (blots.x < blots.x2[:, None])
    is_rule = blots.are_thin((blots.width > 1.5 * size) & (covered.sum(1) > 2), 0.35 * size, 90)
    kept = ~is_rule if not is_rule.all() else is_rule
    mask = blots.mask(kept)
    return _parted(mask, _cuts(mask, blots, size))


def tight_lines_in(mask: Array) -> list[Array]:
    """The lines of a text whose letters may reach into each other. It may also be one line with scripts.

    A row through the bodies of letters crosses many strokes, and one between two lines crosses few.
    """
    _, top, _, height = cv2.boundingRect(mask.view(np.uint8))
    crossings = _smoothed(_crossings(mask), 0.025 * height)
    cuts = [top, top + height]
    for row in _valleys(crossings):
        if top < row < top + height:
            above, below = max(cut for cut in cuts if cut < row), min(cut for cut in cuts if cut > row)
            peak = min(crossings[above:row].max(), crossings[row:below].max())
            is_deep = peak >= _MIN_CROSSINGS and crossings[row] < _MAX_TIGHT_VALLEY * peak
            if is_deep and min(row - above, below - row) > max(0.12 * height, 7):
                cuts.append(row)
    if len(cuts) == 2:
        return [mask]
    lines = _parted(mask, sorted(cuts)[1:-1])
    boxes = [cv2.boundingRect(line.view(np.uint8)) for line in lines]
    are_stacked = all(
        min(x1 + width1, x2 + width2) - max(x1, x2) > 0.5 * min(width1, width2)
        for (x1, _, width1, _), (x2, _, width2, _) in pairwise(boxes)
    )
    aspects, heights = zip(*((width / height, height) for _, _, width, height in boxes), strict=True)
    return lines if are_stacked and max(aspects) > 2 and min(heights) > 0.4 * max(heights) else [mask]


def _crossings(mask: Array) -> Array:
    """How many strokes each row crosses."""
    return (mask[:, 1:] & ~mask[:, :-1]).sum(1) + mask[:, 0]


def _smoothed(profile: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(profile.astype(np.float32)[:, None], (1, 0), 0, sigmaY=max(sigma, 0.5))[:, 0]


def _valleys(profile: Array) -> list[int]:
    """The deepest first."""
    rows = np.flatnonzero((profile[1:-1] <= profile[:-2]) & (profile[1:-1] < profile[2:])) + 1
    return sorted(rows.tolist(), key=lambda row: profile[row])


def _parted(mask: Array, cuts: list[int]) -> list[Array]:
    """A blot goes to the line whose middle it reaches. If it reaches several it is cut, and if none it goes by area."""
    if not cuts:
        return [mask]
    blots, crossings, rows = Blots(mask), _crossings(mask), np.arange(len(mask))
    bands = [(rows >= top) & (rows < bottom) for top, bottom in pairwise([0, *cuts, len(mask)])]
    middles = np.array([[np.average(rows, weights=band * (crossings**2 + 1e-6))] for band in bands])
    shares = np.array([blots.share_in(band) for band in bands])
    reaches = (blots.y1 <= middles) & (middles < blots.y2)
    is_shared = reaches.sum(0) > 1
    owners = (shares + 0.5 * reaches).argmax(0)
    shared = blots.mask(is_shared)
    lines = [blots.mask(~is_shared & (owners == index)) | shared & band[:, None] for index, band in enumerate(bands)]
    return [line for line in lines if line.any()]


def _cuts(mask: Array, blots: Blots, size: float) -> list[int]:
    """The rows between lines. The deepest valley of the ink is tried first."""
    profile = _smoothed(mask.sum(1), 0.12 * size)
    cuts = [0, len(mask)]
    for row in _valleys(profile):
        top, bottom = max(cut for cut in cuts if cut < row), min(cut for cut in cuts if cut > row)
        is_deep = profile[row] < _MAX_VALLEY * min(profile[top:row].max(), profile[row:bottom].max())
        if is_deep and _are_two_lines(mask, blots, size, (top, row, bottom)):
            cuts.append(row)
    return sorted(cuts)[1:-1]


def _are_two_lines(mask: Array, blots: Blots, size: float, rows: tuple[int, int, int]) -> bool:
    """False for the two halves of a letter, for accents, and for scripts beside a letter."""
    top, cut, bottom = rows
    (x1, y1, width1, height1), (x2, y2, width2, height2) = (
        cv2.boundingRect(part.view(np.uint8)) for part in (mask[top:cut], mask[cut:bottom])
    )
    within = (blots.y2 > top) & (blots.y1 < bottom)
    straddles = within & (np.minimum(cut - blots.y1, blots.y2 - cut) > 0.25 * blots.height)
    if min(height1, height2) < 0.62 * size or height1 + height2 < 1.5 * size:
        return False
    if (cut + y2) - (top + y1 + height1) > 0.5 * size:
        return True
    halves = mask[top:cut].sum(), mask[cut:bottom].sum()
    if mask[cut].any() and min(halves) < 0.13 * sum(halves) and min(halves) < 0.8 * size**2:
        return False
    if max(width1, width2) > 5 * size:
        return bool(blots.area[straddles].sum() < 0.6 * blots.area[within].sum())
    overlap = min(x1 + width1, x2 + width2) - max(x1, x2)
    return bool(overlap > 0.5 * min(width1, width2) and blots.area[straddles].sum() < 0.2 * blots.area[within].sum())


def around_fractions(mask: Array) -> list[Array | Fraction]:
    """The fractions of a line and the masks between them, from the left. Empty unless it is one line with some."""
    blots = Blots(mask)
    if len(blots) < 3:
        return []
    size, rest = blots.letter_height(), np.ones(len(blots), bool)
    found: list[tuple[int, Fraction]] = []
    bars = np.flatnonzero((blots.width > 0.6 * size) & (blots.height < np.minimum(0.25 * blots.width, 0.45 * size)))
    for bar in sorted(bars.tolist(), key=lambda index: -blots.width[index]):
        covered = rest & (blots.x1 > blots.x1[bar] - 0.3 * size) & (blots.x2 < blots.x2[bar] + 0.3 * size)
        covered[bar] = False
        above, below = covered & (blots.y < blots.y[bar]), covered & (blots.y > blots.y[bar])
        if rest[bar] and all(_is_one_row(blots, part, size) for part in (above, below)):
            found.append((bar, Fraction(blots.mask(above), blots.mask(below))))
            rest &= ~covered
            rest[bar] = False
    if not found or (abs(blots.y[rest] - blots.y[found[0][0]]) > 0.7 * size).any():
        return []
    parts: list[Array | Fraction] = []
    for bar, fraction in sorted(found, key=lambda pair: blots.x[pair[0]]):
        before = rest & (blots.x < blots.x[bar])
        parts += [blots.mask(before), fraction] if before.any() else [fraction]
        rest &= ~before
    return [*parts, blots.mask(rest)] if rest.any() else parts


def _is_one_row(blots: Blots, chosen: Array, size: float) -> bool:
    return bool(chosen.any() and 0.55 * size < blots.y2[chosen].max() - blots.y1[chosen].min() < 2.2 * size)
