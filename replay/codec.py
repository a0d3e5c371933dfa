"""Encodes traces as bytes, and decodes them.

A trace is the msgpack array [format version, target, start, statements, program length, visits]. An array is
[dtype, shape, zlib bytes]. `statements` holds the program, then any wrong statements; a visit is [state, children],
both as indices into it. A call is [function, values] and a loop is [control, repeats, step, body].
"""

import zlib
from typing import Any

import msgpack
import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.files import check_version
from unrender.program.statements import Call, Loop, Program, Statement

FORMAT_VERSION = 1


def encode(trace: Trace) -> bytes:
    (problem, program), visits = trace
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
    return msgpack.packb((FORMAT_VERSION, _pack_array(problem.target), start, statements, len(program), visit_rows))


def decode(data: bytes) -> Trace:
    version, *fields = msgpack.unpackb(data, use_list=False)
    check_version("trace", version, FORMAT_VERSION)
    target, start, statement_rows, program_length, visit_rows = fields
    statements = tuple(map(_statement, statement_rows))
    look_up = statements.__getitem__
    problem = Problem(_unpack_array(*target), None if start is None else _unpack_array(*start))
    return Trace(
        Example(problem, statements[:program_length]),
        tuple(
            Visit(tuple(map(look_up, state)), None if children is None else tuple(map(look_up, children)))
            for state, children in visit_rows
        ),
    )


def _pack_array(array: Array) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, zlib.compress(array.tobytes(), 1)


def _unpack_array(dtype: str, shape: tuple[int, ...], data: bytes) -> Array:
    return np.frombuffer(zlib.decompress(data), dtype).reshape(shape)


def _statement(row: tuple[Any, ...]) -> Statement:
    if len(row) == 2:
        return Call(*row)
    control, repeats, step, body = row
    return Loop(control, repeats, step, tuple(map(_statement, body)))
