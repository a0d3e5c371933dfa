"""What a language does to a program after the search. The solver calls these in the order in which they stand."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property

import numpy as np

from unrender.contracts.answer import Answer, Doubt
from unrender.contracts.language.learning import DEFAULT_NETWORK, Learning, first_refused
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.program.folding import fold_in_place
from unrender.program.statements import Call, Loop, Program, written_calls
from unrender.program.tuning import evened, tune

_USUAL_TRIALS = 2000
_SAMPLES_FOR_LOOPS = 32
_ORDER_HOOKS = ("may_follow", "good_next", "state_key")
"""A language that defines one of these may keep an order that `precedes` does not tell."""
_LOOP_WORTH = 0.01
"""The default `refine` gives up this much fit to keep loops."""


class Refining(Learning):
    @cached_property
    def refine_trials(self) -> int:
        """How many changes the default `refine` tries. It is on if the network's numbers are only near the truth."""
        return _USUAL_TRIALS if self.grammar.has_tolerances else 0

    @cached_property
    def folds_loops(self) -> bool:
        """Whether the default `tidy` folds calls into loops, which `fits` and the writers must then take.

        It is on if the samples hold loops that the network does not write.
        """
        if self.writes_loops or not self.grammar.controls:
            return False
        return self.network != DEFAULT_NETWORK or _samples_loops(self)

    def complete(self, problem: Problem, program: Program) -> Program:
        """Finishes a program that the search left partial."""
        return program

    def refine(self, problem: Problem, program: Program) -> Program:
        """Returns a program that fits better or is shorter, or else this one. `--no-tune` skips this step."""
        if not self.refine_trials:
            return program

        def fit(candidate: Program) -> float | None:
            return None if first_refused(self, problem, candidate) else self.fits(problem, [candidate])[0]

        tuned = tune(program, self.grammar, fit, self.refine_trials)
        if self.writes_loops or not self.grammar.controls:
            return tuned
        # Copies drift apart when each is tuned alone, and then no longer fold. So they are also tuned as a loop.
        folded = min(self.tidy(evened(tuned, self.grammar)), self.tidy(program), key=_length)
        if _length(folded) >= _length(self.tidy(tuned)):
            return tuned
        folded = tune(folded, self.grammar, fit, self.refine_trials)
        return folded if (fit(folded) or 0) >= (fit(tuned) or 0) - _LOOP_WORTH else tuned

    def refine_within(self, problem: Problem, program: Program, max_statements: int) -> Program:
        """Replaces `refine` when the user limits the length."""
        if self.refine_trials and type(self).refine is Refining.refine:  # it tunes the calls that will stay
            program = self.cut_to_length(problem, self.tidy(program), max_statements)
        return self.refine(problem, program)

    def tidy(self, program: Program) -> Program:
        """Rewrites a program to be easier to read. It must draw the same."""
        if not self.folds_loops:
            return program
        if any(getattr(type(self), hook) is not getattr(Learning, hook) for hook in _ORDER_HOOKS):
            return fold_in_place(program, self.grammar, lambda a, b: False)
        return fold_in_place(program, self.grammar, lambda a, b: not (self.precedes(a, b) or self.precedes(b, a)))

    def annotate(self, problem: Problem, program: Program) -> Program:
        """Adds what the network does not read, such as the text of labels. It must draw the same."""
        return program

    def cut_to_length(self, problem: Problem, program: Program, max_statements: int) -> Program:
        """Shortens a program that is still over the user's limit, by dropping the calls that the fit needs least."""
        program = program[: max(max_statements + 1, self.max_statements)]  # the time below is cubic in the length
        while len(written_calls(program)) > max_statements:
            candidates = [
                shorter for shorter in _without_one_call(program) if not first_refused(self, problem, shorter)
            ]
            candidates = candidates or [program[:-1]]
            fits = self.fits(problem, candidates)
            program = candidates[fits.index(max(fits))]
        return program

    def notes_about(self, problem: Problem, program: Program) -> Sequence[str]:
        """Sentences for the user about a finished answer."""
        return ()

    def doubts_about(self, problem: Problem, program: Program) -> Sequence[Doubt]:
        """The calls of a finished answer that are likely to be wrong."""
        return ()

    def warning_about(self, problem: Problem, answer: Answer) -> str | None:
        """Why a finished answer as a whole should not be trusted. One that is partial or fits poorly never is."""
        return None


def _length(program: Program) -> int:
    return len(written_calls(program))


def _samples_loops(language: Refining) -> bool:
    probe, rng = copy(language), np.random.default_rng(0)
    probe.folds_loops = False  # `sample` may call `tidy`
    with suppress(OSError, UnrenderError):  # a machine that only solves may lack the sampler's data
        for sample in (probe.sample, probe.sample_for_test) * _SAMPLES_FOR_LOOPS:
            if any(isinstance(statement, Loop) for statement in sample(rng).program):
                return True
    return False


def _without_one_call(program: Program) -> Iterator[Program]:
    for index, statement in enumerate(program):
        before, after = program[:index], program[index + 1 :]
        if isinstance(statement, Call):
            yield before + after
        else:
            for body in _without_one_call(statement.body):
                yield (*before, statement._replace(body=body), *after) if body else before + after
