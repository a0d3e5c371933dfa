"""Tunes a program against its target, in three steps.

Annealing moves, resizes, drops and adds parts. Pruning keeps those that a reader would miss. Naming then chooses each
part's function. Until then, a program is an array of the records that `records.py` describes.
"""

import math
from functools import partial

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.executor import bits_of, drawn_bits, iou, voxels_of
from unrender.languages.shape.grammar import CENTRE, Y, Z
from unrender.languages.shape.parts import call_in, kind_of
from unrender.languages.shape.refining.annealer import Annealer
from unrender.languages.shape.refining.measurements import (
    bounds_of,
    count_components,
    slender_cells,
    stand_cells,
    top_height,
    unexplained_cells,
)
from unrender.languages.shape.refining.naming import choose_names, find_top
from unrender.languages.shape.refining.penalties import Penalties
from unrender.languages.shape.refining.pruning import pruned, restored
from unrender.languages.shape.refining.rasteriser import rasterised
from unrender.languages.shape.refining.records import ABSENT, ADDED, DISTINCT, UnnamedPart, records_of
from unrender.program.statements import Program, Statement

_STEPS_FOR_READABILITY, _STEPS_FOR_FIT = 18_000, 24_000
"""Annealing counts its steps and not its time, so that a shape always gets the same program."""
_TEMPERATURE_FOR_READABILITY, _TEMPERATURE_FOR_FIT = 14.0, 8.0
"""The first temperature, in voxels."""
_USUAL_CAPACITY, _MAX_CAPACITY = 9, 32
"""How many parts the annealer has room for. With more, a curved chair becomes a heap of fragments."""
_FOR_READABILITY = Penalties(
    distinct=0.011,
    found=0.018,
    added=0.025,
    drift=0.0002,
    renaming=0.018,
    loop=0.006,
    irregular_loop=0.02,
    detached=0.02,
    slender_bonus=0.5,
)
_FOR_THIN_LEGS = _FOR_READABILITY._replace(distinct=0.002, slender_bonus=2.5)
"""For a second run, if the result of the first does not reach the floor. All of the stand then counts as slender."""
_FOR_DESIGNS = Penalties(
    distinct=0.004,
    found=0.004,
    added=0.02,
    drift=0.0003,
    renaming=0.04,
    loop=0.01,
    irregular_loop=1.0,
    detached=0.0,
    slender_bonus=0.3,
)
_SPARE_IN_DESIGN, _STEPS_PER_DESIGNED_PART = 2, 40
_FOR_FIT = Penalties(
    distinct=0.0001,
    found=0.0003,
    added=0.0005,
    drift=0.00002,
    renaming=0.001,
    loop=0.0001,
    irregular_loop=0.0005,
    detached=0.0,
    slender_bonus=0.0,
)


def tuned(target: Array, program: Program, max_statements: int | None = None, steps: int | None = None) -> Program:
    """Returns the tuned program, with its largest part first. Each statement must hold one call, as the network's do.

    With no `max_statements`, it aims at a short program that is easy to read. With one, it aims at the best fit within
    that limit. `steps` replaces the usual number of annealing steps.
    """
    if not (volume := np.count_nonzero(target)):
        return program
    capacity = min(max_statements or _USUAL_CAPACITY, _MAX_CAPACITY)
    program, bounds = _shortened(target, program, capacity), bounds_of(target)
    if volume == math.prod(bounds.sizes) and drawn_bits(program) != bits_of(target):  # one solid block
        program = (call_in("locker", bounds),)
    originals = _starting_parts(target, program, capacity)
    if max_statements:
        parts = Annealer(target).anneal(originals, _FOR_FIT, steps or _STEPS_FOR_FIT, _TEMPERATURE_FOR_FIT / volume)
    else:
        parts = _tuned_for_readability(target, program, originals, steps or _STEPS_FOR_READABILITY)
    _, unnamed, given_names = _decoded(parts, program)
    names = choose_names(unnamed, given_names, bounds, top_height(target) - CENTRE)
    statements = (part.statement(name) for part, name in zip(unnamed, names, strict=True))
    return tuple(sorted(statements, key=lambda statement: -drawn_bits([statement]).bit_count()))


def adjusted(target: Array, design: Program) -> Program:
    """Quickly fits a sampled design to its changed voxels, so that the network learns to write what is there.

    The parts keep their names where they can, and a few may be added. Loops run along an axis, as the network's do.
    """
    if drawn_bits(design) == bits_of(target):
        return design
    originals = records_of(design, len(design) + _SPARE_IN_DESIGN)
    originals["provenance"][: len(design)] = DISTINCT
    steps, temperature = _STEPS_PER_DESIGNED_PART * len(originals), 1 / int(np.count_nonzero(target))
    _, unnamed, given_names = _decoded(Annealer(target).anneal(originals, _FOR_DESIGNS, steps, temperature), design)
    names = choose_names(unnamed, given_names, bounds_of(target), top_height(target) - CENTRE)
    return tuple(
        part.statement(given if given and part.can_be(given) else name)
        for part, given, name in zip(unnamed, given_names, names, strict=True)
    )


def _tuned_for_readability(target: Array, program: Program, originals: Array, steps: int) -> Array:
    temperature = _TEMPERATURE_FOR_READABILITY / int(np.count_nonzero(target))
    floor, slender, is_one_piece = target.any((1, 2)).argmax(), slender_cells(target), count_components(target) == 1
    for usual, favoured in ((_FOR_READABILITY, slender), (_FOR_THIN_LEGS, slender | stand_cells(target))):
        annealer, penalties = Annealer(target, favoured), usual if is_one_piece else usual._replace(detached=0.0)
        parts = annealer.anneal(originals, penalties, steps, temperature)
        if rasterised(parts)[: floor + 2].any():
            break
    indices, unnamed, given_names = _decoded(parts, program)
    if top := find_top(unnamed, given_names, top_height(target) - CENTRE):
        parts[indices[unnamed.index(top)]].needs_even[[Y, Z]] = True  # or it could not be called a top
    polish = partial(_polished, annealer, penalties)
    return pruned(target, restored(target, polish(parts), originals, polish), polish)


def _polished(annealer: Annealer, penalties: Penalties, parts: Array) -> Array:
    """Improves the parts greedily. Every part is held near its place, as the search's are, and none is dropped."""
    held = parts.copy()
    held["provenance"] = DISTINCT
    holding = penalties._replace(distinct=-1.0, added=1.0, drift=0.0002, loop=0.1, irregular_loop=0.1)
    polished = annealer.anneal(held, holding)
    polished["provenance"] = parts["provenance"]
    return polished


def _shortened(target: Array, program: Program, length: int) -> Program:
    """Drops the statements that the fit needs least, until the program is no longer than `length`."""
    bits = bits_of(target)
    while len(program) > length:
        candidates = (program[:index] + program[index + 1 :] for index in range(len(program)))
        program = max(candidates, key=lambda candidate: iou(bits, drawn_bits(candidate)))
    return program


def _starting_parts(target: Array, program: Program, capacity: int) -> Array:
    parts = records_of(program, capacity)
    for index, statement in enumerate(program):
        if _is_distinct(target, statement, program[:index] + program[index + 1 :]):
            parts[index].provenance = DISTINCT
    return parts


def _is_distinct(target: Array, statement: Statement, others: Program) -> bool:
    """Legs are, however short. So is a part of which over a fifth explains cells that no other part comes near."""
    own = voxels_of(drawn_bits([statement]))
    explained_alone = own & unexplained_cells(target, voxels_of(drawn_bits(others)))
    return kind_of(statement).function == "leg" or bool(explained_alone.sum() > 0.2 * own.sum())


def _decoded(parts: Array, program: Program) -> tuple[list[int], list[UnnamedPart], list[str | None]]:
    """The indices of the parts that are present, those parts, and the names that the search's program gave them."""
    indices = [index for index, part in enumerate(parts) if part.form != ABSENT]
    given_names = [None if parts[index].provenance == ADDED else kind_of(program[index]).function for index in indices]
    return indices, [UnnamedPart.of(parts[index]) for index in indices], given_names
