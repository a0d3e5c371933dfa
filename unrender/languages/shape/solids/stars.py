"""Stars: three or more equal arms at equal angles around a hub, as under a swivel chair."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import X
from unrender.languages.shape.solids.solid import Solid


class Star(NamedTuple):
    """`angle` is that of the first arm, in radians from +y toward +z. `tip_height` is the x of the tips."""

    hub: Array
    tip_height: float
    reach: float
    angle: float
    arms: int

    @property
    def tips(self) -> Array:
        angles = self.angle + 2 * np.pi * np.arange(self.arms) / self.arms
        level = self.hub[1:] + self.reach * np.column_stack([np.cos(angles), np.sin(angles)])
        return np.insert(level, X, self.tip_height, 1)


def star_of(arms: Sequence[Solid], hub: Array, tolerance: float) -> Star | None:
    """The star whose tips are within `tolerance` of those of rods that meet at `hub`, if there is one."""
    if len(arms) < 3:
        return None
    tips = np.array([max(arm.ends, key=lambda end: float(np.abs(end - hub).sum())) for arm in arms])
    offsets = (tips[:, 1:] - hub[1:]) @ (1, 1j)
    angle = float(np.angle(np.exp(1j * len(arms) * np.angle(offsets)).sum())) / len(arms)
    star = Star(hub, float(tips[:, X].mean()), float(np.abs(offsets).mean()), angle, len(arms))
    errors = np.linalg.norm(star.tips[:, None] - tips, axis=2).min(1)
    return star if errors.max() <= tolerance < star.reach / 2 else None
