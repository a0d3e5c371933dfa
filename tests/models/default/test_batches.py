"""The default network's batches."""

import numpy as np

from tests.support.language_files import REALS, loaded
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.drawing.grammar import circle, line
from unrender.models.default.batches import ModularBatches
from unrender.models.default.config import ModularConfig


def batch_of(drawing, *programs):
    """With the first state of each program."""
    examples = [Example(Problem(drawing.execute(program)), program) for program in programs]
    first_states = [Trace(example, (Visit((), example.program),)) for example in examples]
    return ModularBatches(drawing, ModularConfig()).batch(first_states, 1, np.random.default_rng(0))


def test_a_batch_asks_for_every_good_child_in_every_spelling(drawing):
    children = (circle((1, 2), 1), line((3, 4), (5, 6)))
    wanted = batch_of(drawing, children)["anchors"][0]
    assert np.argwhere(wanted).tolist() == [[0, 2 * 16 + 1], [2, 4 * 16 + 3], [2, 6 * 16 + 5]]


def test_each_row_has_its_own_target_and_its_own_good_calls(drawing):
    programs = [(circle((x, 4), 1),) for x in range(2, 8)]
    batch = batch_of(drawing, *programs)
    assert np.array_equal(batch["targets"], [drawing.planes(drawing.execute(program)) for program in programs])
    assert np.argwhere(batch["anchors"]).tolist() == [[row, 0, 4 * 16 + 2 + row] for row in range(6)]
    assert batch["circle.states"].tolist() == [0, 1, 2, 3, 4, 5, 0, 0]
    assert batch["circle.good.1"].tolist() == [[query, 0] for query in range(6)]


def test_calls_that_agree_before_a_head_share_their_good_options(drawing):
    batch = batch_of(drawing, (circle((5, 5), 1), circle((5, 5), 3), circle((9, 9), 2)))
    good = {(batch["circle.anchors"][query], option) for query, option in batch["circle.good.1"]}
    assert good == {(5 * 16 + 5, 0), (5 * 16 + 5, 2), (9 * 16 + 9, 1)}
    assert len(batch["circle.good.1"]) == 2 + 2 + 1


def test_a_real_is_taught_at_the_nearest_level_that_its_constraint_allows(tmp_path):
    language = loaded(tmp_path, *REALS, ("levels=6)]", "levels=6)], [Constraint('x < height', lambda x, h: x < h)]"))
    bar = language.grammar.functions["bar"]
    assert batch_of(language, (bar(1, 1.1),), (bar(0, 1.1),))["bar.choices"][:2].tolist() == [[1, 2], [0, 1]]
    representation = ModularBatches(language, ModularConfig()).representation
    assert representation.as_written((bar(1, 1.1),)) == (bar(1, 1.5),)
