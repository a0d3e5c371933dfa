"""Figure files, which the page saves: a JSON object with a program's text and the input that it was read from."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from unrender.errors import UnrenderError
from unrender.files import check_version, naming, read_text
from unrender.program.parser import MAX_CHARACTERS

SUFFIX = ".unrender"
FORMAT, FORMAT_VERSION = "unrender-figure", 1
MAX_BYTES = 256 << 20
MAX_ALTERNATIVES = 100
_MAX_PAPER_SIDE = 4000

_Side = Annotated[int, Field(ge=1, le=_MAX_PAPER_SIDE)]
_Strokes = list[Annotated[list[tuple[float, float]], Field(min_length=1)]]


class _Record(BaseModel):
    model_config = ConfigDict(
        frozen=True, strict=True, allow_inf_nan=False, val_json_bytes="base64", ser_json_bytes="base64"
    )


class SavedInput(_Record):
    """The user's file as it came, and the part of it that was read."""

    name: str
    content: bytes
    page: Annotated[int, Field(ge=1)] | None = None
    crop: tuple[int, int, int, int] | None = None

    @property
    def options(self) -> dict[str, Any]:
        return {name: value for name, value in (("page", self.page), ("crop", self.crop)) if value}


class SavedAlternative(_Record):
    text: Annotated[str, Field(max_length=MAX_CHARACTERS)]
    partial: bool = False


class SavedPad(_Record):
    """The paper's width and height, and the points of each stroke. `read_strokes` are those of the input, if others."""

    size: tuple[_Side, _Side]
    strokes: _Strokes
    read_strokes: _Strokes | None = None


class SavedFigure(_Record):
    """`text` is as it was typed, so it may have a fault. `alternatives` are what the search found, best first."""

    format: Literal["unrender-figure"]
    format_version: int
    language: str
    text: str
    input: SavedInput
    alternatives: Annotated[list[SavedAlternative], Field(max_length=MAX_ALTERNATIVES)] = []
    pad: SavedPad | None = None

    def require_language(self, name: str) -> None:
        if self.language != name:
            raise UnrenderError(f"the figure is in the {self.language} language, not in {name}")


def is_figure_file(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_figure(path: Path) -> SavedFigure:
    text = read_text(path, MAX_BYTES)
    with naming(path):
        return figure_of(text)


def figure_of(content: str | bytes) -> SavedFigure:
    try:
        text = content.decode("utf-8-sig") if isinstance(content, bytes) else content
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise UnrenderError("not a figure file, or one that is cut short") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UnrenderError("not a figure file that the page has saved")
    check_version("figure", document.get("format_version"), FORMAT_VERSION)
    try:
        return SavedFigure.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise UnrenderError(f"the figure file is damaged: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
