"""Training examples: a design, centred as a real shape is, then roughened."""

import numpy as np

from unrender.contracts.problem import Example, Problem
from unrender.languages.shape.executor import drawn_bits, fill, voxels_of
from unrender.languages.shape.grammar import CENTRE, GRAMMAR, SIZE
from unrender.languages.shape.parts import box_of, kind_of, moved, numbers
from unrender.languages.shape.sampling import furniture
from unrender.languages.shape.sampling.roughening import roughened, thickened
from unrender.languages.shape.sampling.workshop import Workshop
from unrender.program.statements import Program

_DESIGNS = {
    furniture.chair: 36,
    furniture.table: 22,
    furniture.sofa: 12,
    furniture.bed: 10,
    furniture.cabinet: 9,
    furniture.bench: 5,
    furniture.assembly: 6,
}


def sample(rng: np.random.Generator) -> Example:
    while not (program := _design(Workshop(int(rng.integers(2**63))))):
        pass
    voxels = voxels_of(drawn_bits(program))
    if rng.random() < 0.5 and (lines := drawn_bits(each for each in program if kind_of(each)[0] == "line")):
        voxels = voxels | thickened(voxels_of(lines), rng)
    return Example(Problem(roughened(voxels, rng)), program)


def _design(shop: Workshop) -> Program:
    """Empty if it came out too large for the grid."""
    shop.weighted(_DESIGNS)(shop, 24 if shop.chance(0.75) else 2 * shop.integer(10, 14))
    corners = [
        corner
        for call in GRAMMAR.unroll(shop.statements)
        for corner in (
            (numbers(call)[:3], numbers(call)[3:6]) if call.function == "line" else zip(*box_of(call), strict=True)
        )
    ]
    if not corners or np.ptp(corners, axis=0).max() > SIZE - 3:
        return ()
    # The bounds leave out tilts and radii, so the voxels have the last word.
    near = -(np.min(corners, axis=0) + np.max(corners, axis=0)) // 2
    cells = np.argwhere(fill(GRAMMAR.unroll(moved(each, tuple(near.tolist())) for each in shop.statements)))
    offset = near + CENTRE - (cells.min(0) + cells.max(0) + 1 + shop.integer(0, 1) * np.array([1, 1, 0])) // 2
    if shop.chance(0.2):
        offset += [shop.integer(-2, 2), shop.integer(-2, 2), shop.choice(0, 0, -1, 1)]
    if (cells.min(0) + offset - near).min() < 0 or (cells.max(0) + offset - near).max() >= SIZE:
        return ()
    return _visible(tuple(moved(statement, tuple(offset.tolist())) for statement in shop.statements))


def _visible(program: Program) -> Program:
    """Without the parts that others all but hide."""
    for statement in program:
        index = program.index(statement)
        others, own = program[:index] + program[index + 1 :], drawn_bits([statement])
        if (own & ~drawn_bits(others)).bit_count() < max(4, own.bit_count() // 4):
            program = others
    return program
