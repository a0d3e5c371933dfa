"""Describes a colour apart from the light and from how thinly it is laid on, and names it."""

import cmath
import colorsys
import math
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array

_HUES = ((15, "red"), (42, "orange"), (72, "yellow"), (160, "green"), (192, "teal"), (254, "blue"), (310, "purple"))
"""Each name reaches up to that many degrees. Pink follows, and then red again."""
_LAST_PINK_HUE = 345
_MAX_BROWN_PURITY = 0.7
_SAME_COLOUR = 0.18
"""Tints whose `chroma` is nearer than this get one name."""
_GRID = 20
"""Steps from grey to a pure colour. Chromas are grouped on this grid, which bounds the work."""


class Tint(NamedTuple):
    """What a paint does to the ground that it lies on.

    `strength` is the share of the ground's light that it takes away, in the channel where that is greatest. On a dark
    ground it is the share of the missing light that it adds. `chroma` has the hue as its angle, and as its length the
    purity, from 0 for any grey to 1. It stays the same when a thin line or a blur mixes the paint with the ground.
    """

    strength: float
    chroma: complex

    @classmethod
    def of(cls, paint: Array, ground: Array) -> "Tint":
        """Both are float [RGB], from 0 to 255."""
        is_lighter = paint.sum() > ground.sum()
        shares = ((paint - ground) / np.maximum(255 - ground if is_lighter else ground, 40)).tolist()
        strength = max(*map(abs, shares), 1e-6)
        hue = colorsys.rgb_to_hsv(*(share - min(shares) for share in shares))[0]
        return cls(strength, cmath.rect(min((max(shares) - min(shares)) / strength, 1), math.tau * hue))

    @property
    def purity(self) -> float:
        return abs(self.chroma)

    @property
    def colourfulness(self) -> float:
        """The difference between the channels, as a share of the ground's light."""
        return self.purity * self.strength


def degrees_between(one: complex, other: complex) -> float:
    """The difference in hue of two chromas."""
    return abs(math.degrees(cmath.phase(one * other.conjugate())))


def name_of(chroma: complex) -> str:
    """The nearest of the grammar's `COLOURS` that is not black, grey or white."""
    hue = math.degrees(cmath.phase(chroma)) % 360
    name = next((name for last, name in _HUES if hue < last), "pink" if hue < _LAST_PINK_HUE else "red")
    return "brown" if name == "orange" and abs(chroma) < _MAX_BROWN_PURITY else name


def evened(chromas: list[complex], reach: float = _SAME_COLOUR) -> list[complex]:
    """Each chroma replaced by the mean of its group. The most crowded place forms a group first."""
    values = np.array(chromas, complex)
    places, place_of, counts = np.unique(np.round(values * _GRID) / _GRID, return_inverse=True, return_counts=True)
    is_near = abs(places[:, None] - places) < reach
    while counts.any():
        is_member = is_near[(is_near @ counts * (counts > 0)).argmax()] & (counts > 0)
        group = is_member[place_of]
        values[group] = values[group].mean()
        counts[is_member] = 0
    return list(values.tolist())
