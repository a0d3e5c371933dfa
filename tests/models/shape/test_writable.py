"""Statements that the tuner writes and the network cannot."""

import numpy as np
import pytest

from tests.support.shapes import CHAIR, program_of
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.shape.executor import drawn_bits, voxels_of
from unrender.languages.shape.language import Shape
from unrender.languages.shape.parts import Repeat, repeated, turned
from unrender.models.shape.batches import ShapeBatches
from unrender.models.shape.config import ShapeConfig
from unrender.models.shape.questions import questions_and_answers
from unrender.models.shape.writable import writable
from unrender.program.statements import Call

LEG = Call("leg", (-12, 0, 0, 4, 2, 2))
LINE = Call("line", (0, 0, 0, -5, 6, 0, 1, 0))
CASES = {
    "a step backward": (repeated(LEG, Repeat.along(2, 2, -8)), 1),
    "loops in the other order": (repeated(LEG, Repeat.along(2, 2, 5), Repeat.along(1, 2, 5)), 1),
    "copies that touch": (repeated(LEG, Repeat.along(0, 3, 4)), 1),
    "a slope": (repeated(LEG, Repeat(3, (4, 1, 0))), 3),
    "a slope with gaps, which has the answers of two loops": (repeated(LEG, Repeat(2, (0, 5, 5))), 2),
    "a pair of slopes": (repeated(LEG, Repeat(3, (4, 1, 0)), Repeat.along(2, 2, -8)), 3),
    "a copy past the edge": (repeated(LEG, Repeat.along(1, 2, 15)), 2),
    "a star of two": (turned(LINE, 2), 2),
    "a lone spoke": (Call("spoke", (0, 0, 0, 2, 6, 1)), 1),
}


@pytest.mark.parametrize(("statement", "count"), CASES.values(), ids=CASES)
def test_it_becomes_few_statements_that_fill_the_same(statement, count):
    assert questions_and_answers(statement) is None
    statements = writable(statement)
    assert len(statements) == count and all(map(questions_and_answers, statements))
    assert drawn_bits(statements) == drawn_bits([statement])


def test_random_loops_of_blocks_keep_their_voxels():
    rng = np.random.default_rng(0)
    for _ in range(150):
        call = Call("board", (*rng.integers(-16, 12, 3).tolist(), *rng.integers(1, 6, 3).tolist()))
        steps = rng.integers(-9, 10, (2, 3)) * (rng.random((2, 3)) < 0.4)
        statement = repeated(call, *(Repeat(int(rng.integers(1, 4)), tuple(step)) for step in steps.tolist()))
        assert drawn_bits(writable(statement)) == drawn_bits([statement])


def test_a_thick_line_gets_the_largest_radius_and_keeps_its_loop():
    (thick,) = program_of("line(x=0, y=0, z=0, x2=-5, y2=6, z2=0, r=3)")
    thinner = thick._replace(values=(*thick.values[:6], 2, 0))
    assert writable(turned(thick, 3)) == (turned(thinner, 3),) and writable(thick) == (thinner,)


def test_what_it_can_write_stays():
    assert all(writable(statement) == (statement,) for statement in CHAIR)


def test_a_batch_teaches_the_whole_of_a_statement_that_the_network_cannot_write():
    def batch(children):
        example = Example(Problem(voxels_of(drawn_bits(children))), children)
        return ShapeBatches(Shape(), ShapeConfig()).batch([Trace(example, (Visit((), children),))], 1, rng)

    rng, (statement, _) = np.random.default_rng(0), CASES["a step backward"]
    forward = repeated(LEG._replace(values=(-12, 0, -8, 4, 2, 2)), Repeat.along(2, 2, 8))
    assert np.array_equal(batch((statement,))["answer_shares"], batch((forward,))["answer_shares"])
