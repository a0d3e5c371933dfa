"""Tunes a program against its target: it moves, drops and adds parts, then names them."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.executor import bits_of, drawn_bits, iou, voxels_of
from unrender.languages.shape.grammar import CENTRE
from unrender.languages.shape.parts import call_in, kind_of
from unrender.languages.shape.refining import surveys
from unrender.languages.shape.refining.annealer import Prices, annealed
from unrender.languages.shape.refining.naming import deck_among, names
from unrender.languages.shape.refining.pruning import pruned, restored
from unrender.languages.shape.refining.rows import ABSENT, BOTH_EVEN, COLUMNS, DISTINCT, EVEN, FORM, NAMED, Part, row_of
from unrender.languages.shape.refining.stamps import voxels_in
from unrender.program.statements import Program, Statement

TURNS = 16_000
"""Fixed, not timed, so that a shape always gets the same program."""
_TURNS_FOR_FIT = 24_000
_MOST_PARTS = 32
_SPARE_PARTS = 3
_FOR_READING = Prices(
    distinct=0.002, named=0.012, made=0.028, straying=0.0005, renaming=0.025, loop=0.012, smear=0.025, slender=0.8
)
_FOR_THIN_LEGS = _FOR_READING._replace(slender=2.5)
"""For a second try, if the first does not reach the floor."""
_FOR_FIT = Prices(
    distinct=0.0001, named=0.0003, made=0.0005, straying=0.00002, renaming=0.001, loop=0.0001, smear=0.0005, slender=0.0
)
_HEAT_FOR_READING, _HEAT_FOR_FIT = 3.0, 8.0
"""In voxels."""


def tuned(target: Array, program: Program, max_statements: int | None = None, turns: int | None = None) -> Program:
    """With no limit, a statement must earn its place. With one, the fit comes first.

    Each statement must hold one call, as the network's do.
    """
    if not (volume := np.count_nonzero(target)):
        return program
    room = min(max_statements or max(len(program) + _SPARE_PARTS, 8), _MOST_PARTS)
    program = _best_few(target, program, room)
    origins, bounds, height = _rows(target, program, room), surveys.bounds_of(target), surveys.deck_height(target)
    if volume == math.prod(bounds.sizes) and drawn_bits(program) != bits_of(target):  # one solid block
        program = (call_in("locker", bounds),)
        origins = _rows(target, program, room)
    anneal = partial(annealed, target, surveys.slender(target), height)
    if max_statements:
        rows = anneal(_FOR_FIT, origins, turns or _TURNS_FOR_FIT, _HEAT_FOR_FIT / volume)
    else:
        for prices in (_FOR_READING, _FOR_THIN_LEGS):
            rows = anneal(prices, origins, turns or TURNS, _HEAT_FOR_READING / volume)
            if voxels_in(rows)[: bounds.x[0] + CENTRE + 2].any():
                break
        kept, parts, given = _read(rows, program)
        if deck := deck_among(parts, given, height - CENTRE):
            rows[kept[parts.index(deck)], EVEN] = BOTH_EVEN  # or it could not be called a top
        polished = partial(_polished, anneal, prices)
        rows = pruned(target, restored(target, polished(rows), origins, polished), polished)
    _, parts, given = _read(rows, program)
    chosen = names(parts, given, bounds, height - CENTRE)
    statements = (part.statement(name) for part, name in zip(parts, chosen, strict=True))
    return tuple(sorted(statements, key=lambda each: -drawn_bits([each]).bit_count()))


def _polished(anneal: Callable[[Prices, Array], Array], prices: Prices, rows: Array) -> Array:
    """Every part is held near its place, as the search's are, and none is dropped."""
    held = rows.copy()
    held[:, NAMED] = DISTINCT
    held = anneal(prices._replace(distinct=-1.0, made=1.0, straying=0.0002, loop=0.1, smear=0.1), held)
    held[:, NAMED] = rows[:, NAMED]
    return held


def _best_few(target: Array, program: Program, count: int) -> Program:
    bits = bits_of(target)
    while len(program) > count:
        shorter = (program[:index] + program[index + 1 :] for index in range(len(program)))
        program = max(shorter, key=lambda each: iou(bits, drawn_bits(each)))
    return program


def _rows(target: Array, program: Program, room: int) -> Array:
    rows = np.zeros((room, COLUMNS), np.int64)
    for index, statement in enumerate(program):
        rows[index] = row_of(statement)
        if _stands_out(target, statement, program[:index] + program[index + 1 :]):
            rows[index, NAMED] = DISTINCT
    return rows


def _read(rows: Array, program: Program) -> tuple[list[int], list[Part], list[str | None]]:
    """The rows that hold a part, those parts, and the names that the program gave them."""
    kept = [index for index, row in enumerate(rows) if row[FORM] != ABSENT]
    given = [kind_of(program[index])[0] if rows[index, NAMED] else None for index in kept]
    return kept, [Part.of(rows[index]) for index in kept], given


def _stands_out(target: Array, statement: Statement, others: Program) -> bool:
    """Legs do, however short. So does a part of which a good share is more than a cell from all the others."""
    own = voxels_of(drawn_bits([statement]))
    apart = own & surveys.overlooked(target, voxels_of(drawn_bits(others)))
    return kind_of(statement)[0] == "leg" or bool(apart.sum() > 0.2 * own.sum())
