"""Chooses the few dimensions that a file opens with, and writes lengths in its units."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from unrender.languages.shape.grammar import X, Y, Z
from unrender.languages.shape.solids.solid import EXACT, Solid, bounds_of_all
from unrender.languages.shape.writing.scad.expressions import number, times

EXTENTS = {Z: "width", Y: "depth", X: "height"}
_MIN_RISE = 0.08
"""A top has a height of its own if the piece rises above it by this share of its height."""
_MIN_TOP_AREA = 0.15
_MAX_CONTINUED_LEGS = 16


class Dimension(NamedTuple):
    name: str
    cells: float
    description: str


class Dimensions:
    """The solids stand on the floor, and are centred on y and z. `unit` is the length of a cell in the file."""

    def __init__(self, solids: Sequence[Solid], unit: float) -> None:
        self._solids, self._unit = solids, unit
        self.extents: list[float] = [high - low for low, high in bounds_of_all(solids).tolist()]
        self.digits = 3 - math.floor(math.log10(max(self.extents) * unit * 0.999))
        self.digits += max(self.extents) * unit * 10**self.digits < 3000
        self.all = [
            Dimension("width", self.extents[Z], "From side to side, overall"),
            Dimension("depth", self.extents[Y], "From front to back, overall"),
            Dimension("height", self.extents[X], "From the floor to the highest point"),
        ]
        self.levels = [(0.0, "0"), (self.extents[X], "height")]
        """The heights that others are measured between, from the floor up."""
        self.thicknesses: dict[tuple[int, int], str] = {}
        """The sizes that follow a dimension, by the solid's index and the axis."""
        self.top = self._find_top()
        self.top_name = "top"
        if self.top is not None:
            self._name_top(self.top)
        self._name_legs()
        backs = [index for index, solid in enumerate(solids) if solid.name == "back" and solid.is_thin(Y)]
        self._name_thickness("back_thickness", "From the front of the back to its rear", [(i, Y) for i in backs])

    def length(self, cells: float) -> str:
        return number(cells * self._unit, self.digits)

    def _find_top(self) -> int | None:
        """The table top, the seat or the mattress."""
        areas = {
            index: solid.sizes[Y] * solid.sizes[Z] / (self.extents[Y] * self.extents[Z])
            for index, solid in enumerate(self._solids)
            if solid.name.endswith(("_top", "layer", "locker")) or (solid.name == "board" and solid.is_thin(X))
            if not solid.lean[X]
        }
        wide = [index for index, area in areas.items() if area >= _MIN_TOP_AREA]

        def rank(index: int) -> tuple[float, float]:
            return round(areas[index] * (4 if self._solids[index].name.endswith("_top") else 1), 2), self._face(index)

        return max(wide, key=rank, default=None)

    def _face(self, index: int) -> float:
        return self._solids[index].spans[X][1]

    def _name_top(self, index: int) -> None:
        top, height = self._solids[index], self._face(index)
        if height < (1 - _MIN_RISE) * self.extents[X]:
            is_seat = height < 0.75 * self.extents[X] or any(solid.name == "back" for solid in self._solids)
            name = self.top_name = "seat" if is_seat and top.name != "locker" else "top"
            self.all.append(Dimension(f"{name}_height", height, f"From the floor to the upper face of the {name}"))
            self.levels.insert(1, (height, f"{name}_height"))
        if top.sizes[X] < 0.6 * height:
            name = self.top_name
            self._name_thickness(f"{name}_thickness", f"From the {name}'s upper face to its underside", [(index, X)])

    def _name_legs(self) -> None:
        """Legs are the posts under the top, with any that carry them on. Failing those, side panels count."""
        limit = self.extents[X] if self.top is None else self._solids[self.top].spans[X][0]
        posts, panels = [], []
        for index, solid in enumerate(self._solids):
            if solid.axis != X or index == self.top or solid.spans[X][0] > limit / 2:
                continue
            is_slender = max(solid.sizes[side] / self.extents[side] for side in solid.sides) <= 0.45
            is_upright = solid.name in ("leg", "square_support", "round_support") or solid.sizes[X] > max(
                solid.sizes[1:]
            )
            if is_slender and is_upright and solid.sizes[X] > 0.3 * limit:
                posts += [(index, Y), (index, Z)]
            elif solid.name in ("sideboard", "leg") and solid.is_thin(Z) and solid.spans[X][0] < EXACT:
                panels.append((index, Z))
        legs = {index for index, _ in posts[: 2 * _MAX_CONTINUED_LEGS]}
        for index, solid in enumerate(self._solids):
            if index not in legs and any(_continues(self._solids[leg], solid) for leg in legs):
                posts += [(index, Y), (index, Z)]
        self._name_thickness("leg_thickness", "Across a leg", posts or panels)

    def _name_thickness(self, name: str, description: str, places: Sequence[tuple[int, int]]) -> None:
        """The dimension is the thinner size of the largest solid. The other sizes keep their ratio to it."""
        if not places:
            return
        sizes = {(index, axis): self._solids[index].sizes[axis] for index, axis in places}
        size = sizes[max(places, key=lambda place: (round(self._solids[place[0]].volume, 2), -sizes[place]))]
        self.all.append(Dimension(name, size, description))
        self.thicknesses |= {place: times(own / size, name) for place, own in sizes.items()}


def _continues(leg: Solid, solid: Solid) -> bool:
    """Whether the solid is an upright post over the leg, with the same section."""
    if (solid.form, solid.axis, solid.lean) != (leg.form, X, (0, 0, 0)) or solid.spans[X][0] < leg.spans[X][1] - EXACT:
        return False
    faces = (pair for side in (Y, Z) for pair in zip(leg.spans[side], solid.spans[side], strict=True))
    return all(abs(a - b) < EXACT for a, b in faces)
