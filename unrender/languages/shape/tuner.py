"""Tunes a program against its target: it moves, drops and adds parts, then names them."""

import numpy as np

from unrender.languages.shape.annealer import Prices, annealed
from unrender.languages.shape.executor import bits_of, drawn_bits, iou, voxels_of
from unrender.languages.shape.grammar import CENTRE, SIZE
from unrender.languages.shape.naming import names
from unrender.languages.shape.parts import Box, kind_of
from unrender.languages.shape.rows import ABSENT, COLUMNS, DISTINCT, FORM, NAMED, Part, row_of
from unrender.program.language import Array
from unrender.program.statements import Program, Statement

TURNS = 16_000
"""Fixed, not timed, so that a shape always gets the same program."""
_MOST_PARTS = 32
_SPARE_PARTS = 3
_FOR_READING = Prices(
    distinct=0.002, named=0.012, made=0.028, straying=0.0005, renaming=0.025, loop=0.012, smear=0.025, slender=0.8
)
_FOR_FIT = Prices(
    distinct=0.0001, named=0.0003, made=0.0005, straying=0.00002, renaming=0.001, loop=0.0001, smear=0.0005, slender=0.0
)
_HEAT_FOR_READING, _HEAT_FOR_FIT = 3.0, 8.0
"""In voxels."""


def tuned(target: Array, program: Program, max_statements: int | None = None, turns: int = TURNS) -> Program:
    """With no limit, a statement must earn its place. With one, the fit comes first.

    Each statement must hold one call, as the network's do.
    """
    if not (volume := np.count_nonzero(target)):
        return program
    room = min(max_statements or max(len(program) + _SPARE_PARTS, 8), _MOST_PARTS)
    program = _best_few(target, program, room)
    rows = np.zeros((room, COLUMNS), np.int64)
    for index, statement in enumerate(program):
        rows[index] = row_of(statement)
        if _stands_out(target, statement, program[:index] + program[index + 1 :]):
            rows[index, NAMED] = DISTINCT
    prices, heat = (_FOR_FIT, _HEAT_FOR_FIT) if max_statements else (_FOR_READING, _HEAT_FOR_READING)
    rows, _ = annealed(target, _slender(target), rows, prices, _deck_height(target), turns, heat / volume)

    kept = [index for index, row in enumerate(rows) if row[FORM] != ABSENT]
    parts = [Part.of(rows[index]) for index in kept]
    given = [kind_of(program[index])[0] if rows[index, NAMED] else None for index in kept]
    cells = np.argwhere(target) - CENTRE
    bounds = Box(*zip(cells.min(0).tolist(), (cells.max(0) + 1).tolist(), strict=True))
    statements = (part.statement(name) for part, name in zip(parts, names(parts, given, bounds), strict=True))
    return tuple(sorted(statements, key=lambda each: -drawn_bits([each]).bit_count()))


def _best_few(target: Array, program: Program, count: int) -> Program:
    bits = bits_of(target)
    while len(program) > count:
        shorter = (program[:index] + program[index + 1 :] for index in range(len(program)))
        program = max(shorter, key=lambda each: iou(bits, drawn_bits(each)))
    return program


def _deck_height(target: Array) -> int:
    """Where the most area faces upward."""
    return int((target[:-1] & ~target[1:]).sum((1, 2)).argmax()) + 1


def _stands_out(target: Array, statement: Statement, others: Program) -> bool:
    """Legs do, however short. So does a part of which a good share is more than a cell from all the others."""
    own = voxels_of(drawn_bits([statement]))
    apart = own & target & (_nearby(voxels_of(drawn_bits(others)), 1) == 0)
    return kind_of(statement)[0] == "leg" or bool(apart.sum() > 0.2 * own.sum())


def _slender(target: Array) -> Array:
    return target & (_nearby(target, 2) <= 32)


def _nearby(voxels: Array, reach: int) -> Array:
    """How many are filled in the cube around each."""
    counts = np.pad(voxels, reach).view(np.uint8)
    for _ in range(3):
        counts = np.sum([counts[at : at + SIZE] for at in range(2 * reach + 1)], 0, np.uint8).transpose(1, 2, 0)
    return counts
