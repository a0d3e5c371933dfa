"""The options of `shape`."""

from typing import Literal, TypeAlias, get_args

from pydantic import Field, field_validator

from unrender.settings import Settings

Axis: TypeAlias = Literal["x", "y", "z", "-x", "-y", "-z"]
AXES: tuple[Axis, ...] = get_args(Axis)


class ShapeOptions(Settings):
    up: Axis | None = Field(
        default=None, description="The axis of a mesh or of voxels that points up. By default, the file format's."
    )

    @field_validator("up", mode="before")
    @classmethod
    def _normalised(cls, up: object) -> str | None:
        """Also accepts capitals and a plus sign, as in "+Z"."""
        axis = None if up is None else str(up).lower().removeprefix("+")
        if axis not in (None, *AXES):
            raise ValueError(f"must be one of {', '.join(AXES)}, not {up!r}")
        return axis
