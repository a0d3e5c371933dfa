"""Encodes traces as bytes, and decodes them.

A trace is the msgpack array [format version, target, start, statements, program length, visits, details]. An array
is [dtype, shape, zlib bytes]. `statements` holds the program, then the visits' other statements; a visit is
[state, children], both as indices into it. A call is [function, values] and a loop is [control, repeats, step, body].

`details` maps the names of the other fields of `Trace` to their values, and `arrays` there maps names to arrays. Each
of its `attempts` is a list of statements. A field with its default value is left out, and so is an empty `details`.
Version 1 is the same with no `details`.
"""

import zlib
from typing import Any

import msgpack
import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import SAMPLED_TABLE, Trace, Visit
from unrender.files import check_version
from unrender.program.statements import Call, Loop, Program, Statement
from unrender.replay.shard import Record

FORMAT_VERSION = 2
_DETAIL_DEFAULTS: dict[str, Any] = {
    "arrays": {},
    "weights_step": None,
    "table": SAMPLED_TABLE,
    "input_name": "",
    "fit": None,
    "attempts": (),
}


def encode(trace: Trace) -> bytes:
    (problem, program), visits = trace.example, trace.visits
    statements = list(program)
    indices = {statement: index for index, statement in enumerate(statements)}

    def indices_of(sequence: Program) -> list[int]:
        """Also appends the statements that are not listed yet."""
        for statement in sequence:
            if statement not in indices:
                indices[statement] = len(statements)
                statements.append(statement)
        return [indices[statement] for statement in sequence]

    visit_rows = [(indices_of(state), None if children is None else indices_of(children)) for state, children in visits]
    start = None if problem.start is None else _pack_array(problem.start)
    fields = FORMAT_VERSION, _pack_array(problem.target), start, statements, len(program), visit_rows
    return msgpack.packb((*fields, details) if (details := _pack_details(trace)) else fields)


def record_of(trace: Trace, priority: int = 1) -> Record:
    """The trace as the replay buffer takes it, bound for its own table."""
    return Record(encode(trace), priority, trace.table)


def decode(data: bytes) -> Trace:
    version, *fields = msgpack.unpackb(data, use_list=False)
    check_version("trace", version, FORMAT_VERSION)
    target, start, statement_rows, program_length, visit_rows, *details = fields
    statements = tuple(map(_statement, statement_rows))
    look_up = statements.__getitem__
    problem = Problem(_unpack_array(*target), None if start is None else _unpack_array(*start))
    return Trace(
        Example(problem, statements[:program_length]),
        tuple(
            Visit(tuple(map(look_up, state)), None if children is None else tuple(map(look_up, children)))
            for state, children in visit_rows
        ),
        **(_unpack_details(*details) if details else {}),
    )


def _pack_details(trace: Trace) -> dict[str, Any]:
    details = {name: getattr(trace, name) for name in _DETAIL_DEFAULTS}
    details["arrays"] = {name: _pack_array(array) for name, array in trace.arrays.items()}
    details["fit"] = None if trace.fit is None else float(trace.fit)  # msgpack refuses NumPy's float32
    return {name: value for name, value in details.items() if value != _DETAIL_DEFAULTS[name]}


def _unpack_details(details: dict[str, Any]) -> dict[str, Any]:
    return details | {
        "arrays": {name: _unpack_array(*array) for name, array in details.get("arrays", {}).items()},
        "attempts": tuple(tuple(map(_statement, rows)) for rows in details.get("attempts", ())),
    }


def _pack_array(array: Array) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, zlib.compress(array.tobytes(), 1)


def _unpack_array(dtype: str, shape: tuple[int, ...], data: bytes) -> Array:
    return np.frombuffer(zlib.decompress(data), dtype).reshape(shape)


def _statement(row: tuple[Any, ...]) -> Statement:
    if len(row) == 2:
        return Call(*row)
    control, repeats, step, body = row
    return Loop(control, repeats, step, tuple(map(_statement, body)))
