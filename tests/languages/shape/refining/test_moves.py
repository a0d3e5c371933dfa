"""The annealer's random moves."""

import numpy as np

from tests.support.shapes import program_of, voxels
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.refining.compiling import new_rng
from unrender.languages.shape.refining.moves import is_valid, perturb, seed_part
from unrender.languages.shape.refining.rasteriser import rasterised
from unrender.languages.shape.refining.records import BLOCK, CROSS, DISC, LINE, UnnamedPart, absent_parts
from unrender.program.printer import to_text


def test_every_valid_move_gives_a_legal_statement_that_fills_the_same():
    rng, forms = new_rng(), set()
    for cell in range(9000, 24000, 101):
        parts = absent_parts(1)
        seed_part(parts[0], cell, rng)
        for _ in range(200):
            trial = parts.copy()
            perturb(trial[0], rng)
            parts = trial if is_valid(trial[0]) else parts
        part = UnnamedPart.of(parts[0])
        statement = part.statement({BLOCK: "back", DISC: "round_top", CROSS: "spoke", LINE: "line"}[part.form])
        assert program_of(to_text((statement,), GRAMMAR)) == (statement,)
        assert np.array_equal(rasterised(parts), voxels([statement]))
        forms.add(part.form)
    assert forms == {BLOCK, DISC, LINE}
