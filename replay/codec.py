"""Traces to bytes and back.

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

    def numbered(part: Program) -> list[int]:
        for statement in part:
            if statement not in indices:
                indices[statement] = len(statements)
                statements.append(statement)
        return [indices[statement] for statement in part]

    rows = [(numbered(state), None if children is None else numbered(children)) for state, children in visits]
    start = None if problem.start is None else _packed(problem.start)
    return msgpack.packb((FORMAT_VERSION, _packed(problem.target), start, statements, len(program), rows))


def decode(data: bytes) -> Trace:
    version, *fields = msgpack.unpackb(data, use_list=False)
    check_version("trace", version, FORMAT_VERSION)
    target, start, rows, length, visits = fields
    statements = tuple(map(_statement, rows))
    look_up = statements.__getitem__
    problem = Problem(_unpacked(*target), None if start is None else _unpacked(*start))
    return Trace(
        Example(problem, statements[:length]),
        tuple(
            Visit(tuple(map(look_up, state)), None if children is None else tuple(map(look_up, children)))
            for state, children in visits
        ),
    )


def _packed(array: Array) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, zlib.compress(array.tobytes(), 1)


def _unpacked(dtype: str, shape: tuple[int, ...], data: bytes) -> Array:
    return np.frombuffer(zlib.decompress(data), dtype).reshape(shape)


def _statement(row: tuple[Any, ...]) -> Statement:
    return Call(*row) if len(row) == 2 else Loop(row[0], row[1], row[2], tuple(map(_statement, row[3])))
