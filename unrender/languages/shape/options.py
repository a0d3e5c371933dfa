"""The options of `shape`."""

import re
from typing import Literal, TypeAlias, get_args

from pydantic import Field, field_validator

from unrender.settings import Settings

Axis: TypeAlias = Literal["x", "y", "z", "-x", "-y", "-z"]
AXES: tuple[Axis, ...] = get_args(Axis)
_MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
_LENGTH = re.compile(rf"\s*([0-9]{{1,6}}(?:\.[0-9]*)?|\.[0-9]+)\s*({'|'.join(_MILLIMETRES)})?\s*")
_MIN_HEIGHT_MM, _MAX_HEIGHT_MM = 1, 100_000


class ShapeOptions(Settings):
    up: Axis | None = Field(
        default=None,
        description="The axis of a mesh or of voxels that points up. By default it is found from the shape.",
    )
    straighten: bool = Field(default=True, description="Straighten a mesh that is turned or tipped.")
    keep_floor: bool = Field(default=False, description="Read a floor under a mesh as part of it.")
    height: str | None = Field(
        default=None, description="Write meshes and OpenSCAD in millimetres, scaled to this height, such as 90mm."
    )
    input_unit: Literal["mm", "cm", "m", "in", "ft"] | None = Field(
        default=None, description="The unit of the input. Meshes and OpenSCAD are then life-size, in millimetres."
    )

    @property
    def height_mm(self) -> float | None:
        return None if self.height is None else _millimetres(self.height)

    @property
    def input_unit_mm(self) -> float | None:
        return self.input_unit and _MILLIMETRES[self.input_unit]

    @field_validator("height", mode="before")
    @classmethod
    def _is_length(cls, height: object) -> str | None:
        if height is not None and not _MIN_HEIGHT_MM <= _millimetres(str(height)) <= _MAX_HEIGHT_MM:
            raise ValueError(f"expected {_MIN_HEIGHT_MM}mm to {_MAX_HEIGHT_MM // 1000}m, not {height}")
        return None if height is None else str(height)

    @field_validator("up", mode="before")
    @classmethod
    def _normalised(cls, up: object) -> str | None:
        """Also accepts capitals and a plus sign, as in "+Z"."""
        axis = None if up is None else str(up).lower().removeprefix("+")
        if axis not in (None, *AXES):
            raise ValueError(f"must be one of {', '.join(AXES)}, not {up!r}")
        return axis


def _millimetres(length: str) -> float:
    """A bare number is in millimetres."""
    if not (found := _LENGTH.fullmatch(length.lower())):
        raise ValueError(f"expected a length in {', '.join(_MILLIMETRES)}, as in 90mm, not {length!r}")
    return float(found[1]) * _MILLIMETRES[found[2] or "mm"]
