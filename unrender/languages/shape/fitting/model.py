"""The fitted model, and the records in which a saved program holds it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from unrender.contracts.fitting import Record
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.shape.frames import Frame
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.solids.joining import STRUT
from unrender.languages.shape.solids.solid import Form, Solid, replaced
from unrender.program.statements import Call
from unrender.settings import Settings, validated

_DIGITS = 4
_MAX_RECORDS, _MAX_SOLIDS = 11_000, 400
_MIN_SIZE = 5e-5
_Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
_Entry = Annotated[float, Field(ge=-1e30, le=1e30)]


class Model(NamedTuple):
    """Solids in a program's coordinates. Each one's `call` is an index into `calls`.

    `frame` is where the grid lies in the input, if the input has coordinates, and `unit_mm` is the length of the
    input's unit, if its format says.
    """

    calls: Sequence[Call]
    solids: Sequence[Solid]
    frame: Frame | None = None
    unit_mm: float | None = None


class _Place(Settings):
    transform: tuple[tuple[_Entry, _Entry, _Entry, _Entry], ...] | None = Field(min_length=3, max_length=3)
    unit_mm: float | None = Field(default=None, gt=0)

    @field_validator("transform")
    @classmethod
    def _keeps_shapes(cls, rows: Any) -> Any:
        linear = np.array(rows or np.eye(3))[:, :3]
        size = np.abs(linear).max()
        if size < 1e-30 or np.ptp(np.linalg.svd(linear / size, compute_uv=False)) > 1e-4:
            raise ValueError("must only turn, mirror, scale and move")
        return rows


class _Solid(Settings):
    name: str | None = None
    spans: tuple[tuple[_Coordinate, _Coordinate], ...] = Field(min_length=3, max_length=3)
    form: Form = "box"
    axis: Literal[0, 1, 2] = 0
    lean: tuple[_Coordinate, _Coordinate, _Coordinate] = (0, 0, 0)

    @field_validator("name")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        if name not in (None, STRUT, *GRAMMAR.functions):
            raise ValueError(f"must be one of the language's functions, or {STRUT}")
        return name

    @field_validator("spans")
    @classmethod
    def _are_in_order(cls, spans: Any) -> Any:
        if any(high - low < _MIN_SIZE for low, high in spans):
            raise ValueError("each must run from a lower number to a higher one")
        return spans


class _Part(Settings):
    call: list[Any] | None = Field(default=None, min_length=1)
    solids: list[_Solid] = Field(max_length=_MAX_SOLIDS)


def plain_call(call: Call) -> Call:
    """The call as JSON has it: a line has its turned end, and no turn."""
    exported = GRAMMAR.functions[call.function].exported
    return GRAMMAR.call(call.function, exported(*call.values)) if exported else call


def records_of(model: Model) -> list[Record]:
    """First the place in the input, then each call with its solids, then the solids that stand for no call."""
    place: Record = {"transform": model.frame and (model.frame.transform[:3] + 0.0).tolist()}
    records = [place | ({"unit_mm": model.unit_mm} if model.unit_mm else {})]
    for index, call in enumerate(map(plain_call, model.calls)):
        solids = [_solid_record(solid, call.function) for solid in model.solids if solid.call == index]
        records.append({"call": [call.function, *call.values], "solids": solids})
    return records + [{"solids": [_solid_record(solid, None)]} for solid in model.solids if solid.call is None]


def _solid_record(solid: Solid, usual_name: str | None) -> Record:
    spans, lean = ((np.round(numbers, _DIGITS) + 0.0).tolist() for numbers in (solid.spans, solid.lean))
    record = {"name": solid.name, "spans": spans, "form": solid.form, "axis": solid.axis, "lean": lean}
    usual = {"name": usual_name, "form": "box", "axis": 0, "lean": [0, 0, 0]}
    return {key: value for key, value in record.items() if value != usual.get(key)}


def model_of(records: Sequence[object]) -> Model:
    """Reads what `records_of` wrote, and checks it."""
    if len(records) > _MAX_RECORDS:
        raise UnrenderError(f"it has more than the limit of {_MAX_RECORDS:,} records")
    with naming("record 1"):
        place = validated(_Place, records[0], strict=False)
    calls: list[Call] = []
    solids: list[Solid] = []
    for number, record in enumerate(records[1:], 2):
        with naming(f"record {number}"):
            part = validated(_Part, record, strict=False)
            call = _call_of(part.call) if part.call else None
            calls += [call] if call else []
            solids += [_solid_of(solid, call, len(calls) - 1) for solid in part.solids]
    frame = None if place.transform is None else Frame.of_transform(np.array(place.transform))
    return Model(calls, solids, frame, place.unit_mm)


def _call_of(words: list[Any]) -> Call:
    name, *values = words
    if not isinstance(name, str) or name not in GRAMMAR.functions:
        raise UnrenderError("call: must begin with one of the language's functions")
    return plain_call(GRAMMAR.functions[name](*values))


def _solid_of(solid: _Solid, call: Call | None, index: int) -> Solid:
    name = solid.name or (call.function if call else STRUT)
    lean = replaced(solid.lean, solid.axis, 0.0)
    return Solid(name, solid.spans, solid.form, solid.axis, lean, index if call else None)
