"""What a solver finds for an input, with a policy that knows the program."""

from unittest import mock

import numpy as np
import pytest

from tests.support.adapting import write_picture
from tests.support.language_files import LOOPS, loaded
from unrender.actors.adaptation.inputs import read_file, unpacked_program
from unrender.actors.adaptation.solving import solve
from unrender.contracts.problem import Problem, Source
from unrender.deploy.adapt_config import AdaptConfig
from unrender.program.printer import to_text
from unrender.program.statements import Call
from unrender.search.guided import GuidedPolicy
from unrender.search.solver import Solver


class Knowing(GuidedPolicy):
    def writable(self, program):
        return program


@pytest.mark.parametrize(
    ("members", "heights", "limit", "calls", "partial", "labels_input"),
    [
        ("folds_loops = True", [2, 2, 2, 2, 1], 1, 4, True, False),
        ("approximate = True", [1, 2, 3, 1, 3], 2, 2, True, True),
        ("max_statements = 2", [1, 2, 3, 1, 3], 5, 5, False, True),
        ("warning_about = lambda self, problem, answer: 'odd'", [1, 2, 3, 1, 3], 5, 5, False, False),
    ],
    ids=["a loop is kept", "an approximate program is cut", "the search goes deeper", "it has a warning"],
)
def test_max_statements_acts_as_in_solve(tmp_path, members, heights, limit, calls, partial, labels_input):
    language = loaded(tmp_path, *LOOPS[:2], more=f"\n    refine_trials = 0\n    {members}\n")
    write_picture(tmp_path / "a.png", heights)
    (input,) = read_file(language, tmp_path, "a.png").inputs
    policy = Knowing(language, tuple(Call("bar", values) for values in enumerate(heights)))
    found = solve(language, policy, AdaptConfig(max_statements=limit, simulations=1), tmp_path, input)
    (answer,) = Solver(language, policy, max_statements=limit, simulations=1).solve(input.problem(language, tmp_path))
    assert (found.text, found.fit) == (to_text(answer.program, language.grammar), answer.fit)
    assert (found.partial, found.labels_input, found.search_fit) == (partial, labels_input, 1)
    assert len(unpacked_program(found.label)) == calls


@pytest.mark.parametrize(("count", "data", "reads"), [(1, "pixels", 1), (3, "pixels", 1), (3, None, 0)])
def test_the_refiner_sees_the_source_and_the_file_is_read_only_if_it_must_be(bars, tmp_path, count, data, reads):
    program = (Call("bar", (0, 1)),)
    problems = [
        Problem(bars.execute(program), source=Source(n * np.eye(3), data), notes=(f"é{n}",)) for n in range(count)
    ]
    (tmp_path / "a.png").touch()
    with (
        mock.patch.object(bars, "read", return_value=problems) as read,
        mock.patch.object(bars, "refine", return_value=program) as refine,
    ):
        for input, given in zip(read_file(bars, tmp_path, "a.png").inputs, problems, strict=True):
            solve(bars, Knowing(bars, program), AdaptConfig(), tmp_path, input)
            seen = refine.call_args.args[0]
            assert (seen.notes, seen.source.data) == (given.notes, data)
            assert np.array_equal(seen.source.transform, given.source.transform)
            input.problem(bars, tmp_path)
    assert read.call_count == 1 + reads
