"""Samples a training example: a random design, centred as a real shape is, whose voxels are then roughened."""

from collections.abc import Iterable

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.executor import drawn_bits, fill, voxels_of
from unrender.languages.shape.grammar import CENTRE, GRAMMAR, SIZE
from unrender.languages.shape.parts import LineSegment, box_of, kind_of, moved
from unrender.languages.shape.sampling import furniture
from unrender.languages.shape.sampling.builder import DesignBuilder
from unrender.languages.shape.sampling.roughening import roughened, thickened
from unrender.program.statements import Call, Program, Statement

_DESIGNS = {
    furniture.chair: 36,
    furniture.table: 22,
    furniture.sofa: 12,
    furniture.bed: 10,
    furniture.cabinet: 9,
    furniture.bench: 5,
    furniture.loose_parts: 6,
}
"""Each design with its relative frequency."""


def sample(rng: np.random.Generator) -> Example:
    while not (program := _random_program(DesignBuilder(int(rng.integers(2**63))))):
        pass
    voxels = voxels_of(drawn_bits(program))
    lines = drawn_bits(statement for statement in program if kind_of(statement).function == "line")
    if rng.random() < 0.5 and lines:
        voxels = voxels | thickened(voxels_of(lines), rng)
    return Example(Problem(roughened(voxels, rng)), program)


def _random_program(builder: DesignBuilder) -> Program:
    """A random design near the middle of the grid. It is empty if the design came out too large for the grid."""
    design = builder.weighted(_DESIGNS)
    design(builder, 24 if builder.chance(0.75) else 2 * builder.integer(10, 14))
    corners = [corner for call in GRAMMAR.unroll(builder.statements) for corner in _opposite_corners(call)]
    if not corners or np.ptp(corners, axis=0).max() > SIZE - 3:
        return ()
    # The corners leave out tilts and radii, so they only bring the design into the grid. Its voxels then centre it.
    rough_offset = -(np.min(corners, axis=0) + np.max(corners, axis=0)) // 2
    cells = np.argwhere(fill(GRAMMAR.unroll(_all_moved(builder.statements, rough_offset))))
    low, high = cells.min(0), cells.max(0)
    shift = CENTRE - (low + high + 1 + builder.integer(0, 1) * np.array([1, 1, 0])) // 2
    if builder.chance(0.2):
        shift += [builder.integer(-2, 2), builder.integer(-2, 2), builder.choice(0, 0, -1, 1)]
    if (low + shift).min() < 0 or (high + shift).max() >= SIZE:
        return ()
    return _without_hidden_parts(_all_moved(builder.statements, rough_offset + shift))


def _opposite_corners(call: Call) -> Iterable[tuple[int, ...]]:
    if call.function == "line":
        line = LineSegment.of(call)
        return line.start, line.end
    return zip(*box_of(call), strict=True)


def _all_moved(statements: Iterable[Statement], offset: Array) -> Program:
    return tuple(moved(statement, tuple(offset.tolist())) for statement in statements)


def _without_hidden_parts(program: Program) -> Program:
    """Drops each part that adds fewer than 4 cells, or less than a quarter of its own, to the others."""
    for statement in program:
        index = program.index(statement)
        others, own = program[:index] + program[index + 1 :], drawn_bits([statement])
        if (own & ~drawn_bits(others)).bit_count() < max(4, own.bit_count() // 4):
            program = others
    return program
