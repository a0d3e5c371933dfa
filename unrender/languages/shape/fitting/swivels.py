"""Finds a star of arms under a central column. It is fitted whole, since its arms lie at all angles to the grid."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from unrender.languages.shape.fitting.coverage import Coverage
from unrender.languages.shape.grammar import X
from unrender.languages.shape.solids.solid import Solid
from unrender.languages.shape.solids.stars import Star, star_of

_ARMS = range(3, 7)
_LOW_SHARE = 0.25
"""A star lies within this share of the height."""
_COLUMN_SHARE = 0.35
"""What lies within this share of the reach is taken for the column."""
_MIN_REGULARITY, _MIN_EXPLAINED = 0.8, 0.7
_TOLERANCE = 1.0


def star_in(coverage: Coverage, floor: float) -> list[Solid]:
    """The arms of the star in what is missing, if there is one. A cross along the axes is left to boxes."""
    points, volumes = coverage.missing_cells()
    is_low = points[:, X] < points[:, X].min() + _LOW_SHARE * np.ptp(points[:, X])
    if not is_low.any():
        return []
    points, volumes = points[is_low], volumes[is_low]
    centre = np.average(points[:, 1:], 0, volumes)
    offsets = (points[:, 1:] - centre) @ (1, 1j)
    reach = float(np.abs(offsets).max())
    is_outer = np.abs(offsets) > _COLUMN_SHARE * reach
    if is_outer.all() or reach < 3:
        return []
    offsets, heights, volumes = offsets[is_outer], points[is_outer, X], volumes[is_outer]
    directions = offsets / np.abs(offsets)
    harmonics = {arms: np.average(directions**arms, weights=volumes) for arms in _ARMS}
    arms = max(harmonics, key=lambda arms: abs(harmonics[arms]))
    angle = float(np.angle(harmonics[arms])) / arms
    if abs(harmonics[arms]) < _MIN_REGULARITY or (arms == 4 and abs(angle) < 0.05):
        return []
    angle = next((even for even in (0, np.pi / arms, -np.pi / arms) if abs(angle - even) < 0.03), angle)
    # Every point is turned onto the first arm.
    turns = np.round((np.angle(offsets) - angle) * arms / (2 * np.pi))
    folded = offsets * np.exp(-1j * (angle + 2 * np.pi * turns / arms))
    if np.ptp(folded.real) < 0.5 * reach:
        return []
    slope, hub_height = np.polyfit(folded.real, heights, 1, w=np.sqrt(volumes)).tolist()
    slope, reach = slope * (abs(slope) > 0.02), float(folded.real.max())
    length = (1 - _COLUMN_SHARE) * reach * np.hypot(1, slope)
    diameter = float(np.sqrt(4 / np.pi * volumes.sum() / arms / length))
    errors = np.hypot(folded.imag, (heights - hub_height - slope * folded.real) / np.hypot(1, slope))
    if np.average(errors < 0.7 * diameter + 0.15, weights=volumes) < _MIN_EXPLAINED:
        return []
    hub_height, tip_height = (max(x, floor + diameter / 2) for x in (hub_height, hub_height + slope * reach))
    star = Star(np.array([hub_height, *centre]), tip_height, reach, angle, arms)
    return [Solid.rod("line", star.hub, tip, diameter) for tip in star.tips]


def stars_among(seeds: Sequence[Solid]) -> list[Solid]:
    """The lines that make a star, with their ends no longer rounded to the grid."""
    hubs: dict[tuple[float, ...], list[Solid]] = defaultdict(list)
    for seed in seeds:
        for end in seed.ends.tolist() if seed.form == "rod" else ():
            hubs[tuple(end)].append(seed)
    regular = {}
    for hub, arms in hubs.items():
        if star := star_of(arms, np.array(hub), _TOLERANCE):
            # A line runs through the centres of cells, and a column is centred on their corners.
            offsets = (np.array([0, *(seed.ends[0] - hub)[1:]]) for seed in seeds if seed.form != "rod")
            shift = next((offset for offset in offsets if np.abs(offset).max() <= 0.5), np.zeros(3))
            for arm in arms:
                tip = star.tips[np.linalg.norm(star.tips[:, None] - arm.ends, axis=2).min(1).argmin()]
                regular[arm.call] = Solid.rod(arm.name, star.hub + shift, tip + shift, arm.diameter)._replace(
                    call=arm.call
                )
    return list(regular.values())


def onto_hub(solid: Solid, arms: Sequence[Solid]) -> Solid:
    """A column that stands on the arms reaches down through their hub, so that it holds them at any size."""
    if not arms or solid.form == "rod" or solid.axis != X:
        return solid
    hub = min(arms[0].ends, key=lambda end: np.abs(arms[1].ends - end).sum(1).min())
    (bottom, top), radius = solid.spans[X], arms[0].diameter / 2
    is_over = all(solid.spans[side][0] <= hub[side] <= solid.spans[side][1] for side in solid.sides)
    return (
        solid.with_span(X, (float(hub[X] - radius), top))
        if is_over and -radius < bottom - hub[X] < radius + 1.5
        else solid
    )
