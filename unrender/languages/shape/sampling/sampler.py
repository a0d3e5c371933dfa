"""Samples a random design, centred as a real shape is, whose voxels are then curved and roughened."""

from collections.abc import Callable, Iterable

import numpy as np

from unrender.arrays import Array
from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.executor import bits_of, drawn_bits, fill, iou, voxels_of
from unrender.languages.shape.grammar import CENTRE, GRAMMAR, ROTATION, SIZE
from unrender.languages.shape.parts import LineSegment, box_of, kind_of, moved
from unrender.languages.shape.sampling import chairs, furniture
from unrender.languages.shape.sampling.builder import DesignBuilder
from unrender.languages.shape.sampling.curves import curved, with_castors
from unrender.languages.shape.sampling.roughening import roughened, thickened
from unrender.program.statements import Call, Program, Statement

_DESIGNS = {
    chairs.chair: 48,
    furniture.table: 18,
    furniture.sofa: 10,
    furniture.bed: 10,
    furniture.cabinet: 7,
    chairs.bench: 3,
    furniture.loose_parts: 4,
}
"""Each design with its relative frequency."""
_CURVED_SHARE = 0.7
"""Of the chairs."""
_MIN_CURVED_IOU = 0.35


def sample_design(rng: np.random.Generator, *, may_curve: bool = True) -> Example:
    """The program is the design as it was before its voxels were changed."""
    program: Program = ()
    while not program:
        builder = DesignBuilder(int(rng.integers(2**63)))
        program = _random_program(builder, design := builder.weighted(_DESIGNS))
    voxels = voxels_of(drawn_bits(program))
    for statement in program:
        if (kind := kind_of(statement)).function == "line" and rng.random() < 0.7:
            rods = thickened(voxels_of(drawn_bits([statement])), rng)
            voxels = voxels | (
                with_castors(rods, rng) if kind.control == ROTATION.name and builder.chance(0.6) else rods
            )
    if may_curve and design is chairs.chair and rng.random() < _CURVED_SHARE:
        bent = curved(voxels, rng)
        if iou(bits_of(bent), bits_of(voxels)) > _MIN_CURVED_IOU:
            return Example(Problem(roughened(bent, rng, may_bend=False)), program)
    return Example(Problem(roughened(voxels, rng)), program)


def _random_program(builder: DesignBuilder, design: Callable[[DesignBuilder, int], None]) -> Program:
    """The design near the middle of the grid. It is empty if it came out too large for the grid."""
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
