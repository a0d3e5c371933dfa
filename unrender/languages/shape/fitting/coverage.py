"""Keeps account of the filled space that solids do not cover yet, and of what a solid would gain by covering it."""

from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.fitting.occupancy import Occupancy
from unrender.languages.shape.solids.solid import AXES, Interval, Solid

_COVERED_TWICE = -1e-3
"""The worth of space that another solid covers. It makes a leg end at the seat, and not inside it."""


class Score(NamedTuple):
    """The volumes in a solid: all, that which it alone would explain, and that which should be empty."""

    volume: float
    explained: float
    empty: float
    gain: float

    @property
    def purity(self) -> float:
        return 1 - self.empty / self.volume if self.volume else 0.0


class Coverage:
    """`missing` and `empty` hold the volume of each cell that is of that kind, [x, y, z].

    A solid gains the missing volume in it, less `strictness` times the empty volume.
    """

    def __init__(self, occupancy: Occupancy, strictness: float = 1.0) -> None:
        self.strictness = strictness
        self.planes, self.centres = occupancy.planes, occupancy.centres
        x, y, z = np.ix_(*(np.diff(planes).astype(np.float32) for planes in self.planes))
        self._volumes = x * y * z
        self._filled = self._volumes * occupancy.filled
        self._covers = np.zeros(occupancy.filled.shape, np.int16)
        self.missing, self.empty = self._filled.copy(), self._volumes - self._filled
        self.volume = float(self._filled.sum())

    def cover(self, solid: Solid, times: int = 1) -> None:
        """With `times` -1, it takes the solid away again."""
        window, radii = self.radii(solid)
        self._covers[window] += (radii <= 1) * np.int16(times)
        self.missing[window] = self._filled[window] * np.where(self._covers[window], _COVERED_TWICE, 1)

    def score(self, solid: Solid) -> Score:
        window, radii = self.radii(solid)
        inside = radii <= 1
        volume, explained, empty = (float(of[window][inside].sum()) for of in (self._volumes, self.missing, self.empty))
        return Score(volume, explained, empty, explained - self.strictness * empty)

    def missing_cells(self) -> tuple[Array, Array]:
        """Their centres, [cell, axis], and their volumes."""
        cells = np.nonzero(self.missing > 0)
        return np.column_stack([self.centres[axis][cells[axis]] for axis in AXES]), self.missing[cells]

    def cells(self, axis: int, span: Interval) -> slice:
        """Those that overlap a span."""
        start, stop = self.planes[axis].searchsorted((span[0] + 1e-9, span[1] - 1e-9)).tolist()
        return slice(max(start - 1, 0), min(stop, len(self.centres[axis])))

    def radii(self, solid: Solid) -> tuple[tuple[slice, ...], Array]:
        """The cells within a solid's bounds, and how far their centres are from its axis, where its surface is at 1."""
        window = tuple(self.cells(axis, span) for axis, span in enumerate(solid.bounds))
        points = np.ix_(*(self.centres[axis][window[axis]].astype(np.float32) for axis in AXES))
        share = (points[solid.axis] - solid.spans[solid.axis][0]) / solid.sizes[solid.axis]
        u, v = (
            np.abs(2 * (points[side] - solid.spans[side][0] - share * solid.lean[side]) / solid.sizes[side] - 1)
            for side in solid.sides
        )
        beyond = np.where((share < 0) | (share > 1), np.float32(np.inf), np.float32(0))
        return window, np.maximum(u + beyond, v) if solid.form == "box" else np.sqrt(u * u + beyond + v * v)
