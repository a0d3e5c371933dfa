"""The options that lay a figure out for a document."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from unrender.settings import Settings

_POINTS = {"pt": 1, "bp": 72.27 / 72, "in": 72.27, "cm": 72.27 / 2.54, "mm": 7.227 / 2.54}
"""TeX's points in each unit."""
_LENGTH = re.compile(rf"\s*([0-9]{{1,6}}(?:\.[0-9]*)?|\.[0-9]+)\s*({'|'.join(_POINTS)})\s*")
MIN_FONT_SIZE, MAX_FONT_SIZE = 5, 25
_MIN_SIDE, _MAX_SIDE = 1, 200
"""In centimetres."""


def points(length: str) -> float:
    """A length with its unit, in TeX's points."""
    if not (found := _LENGTH.fullmatch(length.lower())):
        raise ValueError(f"expected a length with one of the units {', '.join(_POINTS)}, as in 8cm, not {length!r}")
    return float(found[1]) * _POINTS[found[2]]


def centimetres(length: str) -> float:
    return round(points(length) / _POINTS["cm"], 4)


def _side(value: object) -> str | None:
    if value is not None and not _MIN_SIDE <= centimetres(str(value)) <= _MAX_SIDE:
        raise ValueError(f"expected {_MIN_SIDE}cm to {_MAX_SIDE}cm, not {value}")
    return None if value is None else str(value)


def _font_size(value: object) -> str:
    size = f"{value}pt" if re.fullmatch(r"[0-9.]+", str(value)) else str(value)
    if not _LENGTH.fullmatch(size.lower()) or not MIN_FONT_SIZE <= points(size) <= MAX_FONT_SIZE:
        raise ValueError(f"expected {MIN_FONT_SIZE}pt to {MAX_FONT_SIZE}pt, not {value!r}")
    return size


class DocumentOptions(Settings):
    width: Annotated[str | None, BeforeValidator(_side)] = Field(
        default=None, description="The most that a figure may be wide, such as 8cm. By default 345pt, as in an article."
    )
    height: Annotated[str | None, BeforeValidator(_side)] = Field(
        default=None, description="The most that a figure may be high. By default 550pt, as in an article."
    )
    font_size: Annotated[str, BeforeValidator(_font_size)] = Field(
        default="8pt", description="The size of a figure's text. By default 8pt."
    )
    shared_styles: bool = Field(
        default=False, description="Keep TikZ's styles in one file beside the figures, unrender-styles.sty."
    )
