"""What training asks of a language: its network, its examples, and the good next statements of a state."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language.palette import HasPalette
from unrender.contracts.language.searching import Searching
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.pictures import canvases
from unrender.program.statements import Call, Program, Statement

DEFAULT_NETWORK = "unrender.models.default.network:ModularNetwork"
_USUAL_LOOKAHEAD = 6


class Learning(Searching, HasPalette):
    network: str | Callable[[], type] = DEFAULT_NETWORK
    """The `Network` class, as "module:Class" or as a method that returns it. It is imported only when needed."""

    @cached_property
    def lookahead(self) -> float:
        """The default network weighs each call that it proposes by the gain in fit that it brings, to this power.

        It is on where calls can only come near the target. A network is unsure of all such calls, and would stop early.
        """
        return _USUAL_LOOKAHEAD if self.approximate and self.grammar.has_tolerances else 0

    @cached_property
    def writes_loops(self) -> bool:
        """Whether the network proposes loops. If not, it learns their calls one by one, and `tidy` folds those."""
        return self.network != DEFAULT_NETWORK

    def planes(self, canvas: Array) -> Array:
        """A target or a canvas as the default network's input: uint8 [channel, row, column].

        If the language has a lattice, cell (y, x) of the planes must be centred on lattice point (x, y).
        """
        return canvases.planes(canvas, self.palette)

    def state_planes(self, problem: Problem, state: Program, canvas: Array) -> Array | None:
        """More input for the default network, of the same type and size as `planes`. `canvas` is what `state` draws."""
        return None

    def planes_to_judge(self, problem: Problem, program: Program) -> Array:
        """What a learned value compares with the target's `planes`, in any number of planes of that size."""
        return self.planes(self.execute(self.grammar.unroll(program), problem.start))

    def may_follow(self, problem: Problem, state: Program, call: Call) -> bool:
        """Whether the call may come next. `state` holds the calls so far, with loops unrolled."""
        return True

    def good_next(self, example: Example, state: Program) -> Program | None:
        """The statements that may follow `state` on the way to the example's program: () at EOP, None at OOF."""
        program = example.program
        if self.grammar.controls and not self.writes_loops:
            program, state = tuple(self.grammar.unroll(program)), tuple(self.grammar.unroll(state))
        remaining = [self.grammar.canonical(statement) for statement in program]
        for statement in map(self.grammar.canonical, self.grammar.matched(state, program)):
            if statement not in remaining or _is_blocked(self, remaining, remaining.index(statement)):
                return None
            remaining.remove(statement)
        free = (statement for index, statement in enumerate(remaining) if not _is_blocked(self, remaining, index))
        good = tuple(
            child for child in dict.fromkeys(free) if first_refused(self, example.problem, [child], state) is None
        )
        return good if good or not remaining else None

    def with_data(self, folder: Path, share: float) -> Self:
        """A copy whose `sample` takes that share of its examples from a labelled folder."""
        return self._with_labelled_folder(folder, share)

    def _with_labelled_folder(self, folder: Path, share: float) -> Self:
        """For a language file, its loader replaces this with `unrender.languages.labelled_samples`."""
        raise UnrenderError(f"explorers.data is set, but the {self.name} language trains on its own samples only")

    def sample_for_test(self, rng: np.random.Generator) -> Example:
        """An example to score a model on."""
        return self.sample(rng)

    def rendered(self, example: Example, rng: np.random.Generator) -> Example:
        """An example whose target is what the program draws, so that the program is its exact label."""
        problem, program = example
        return Example(Problem(self.execute(self.grammar.unroll(program), problem.start), problem.start), program)

    def augmented(self, example: Example, rng: np.random.Generator) -> Example:
        """A random variant of a user's input and its program, to train on. By default, itself or a reflection."""
        reflections = self.reflections(example.problem)
        if (index := int(rng.integers(len(reflections) + 1))) == len(reflections):
            return example
        problem, reflect = reflections[index]
        calls = [reflect(call) if isinstance(call, Call) else None for call in example.program]
        return example if None in calls else Example(problem, tuple(filter(None, calls)))


def first_refused(
    language: Learning, problem: Problem, statements: Sequence[Statement], state: Program = ()
) -> Call | None:
    """The first call that `may_follow` refuses, if these statements are written after `state`."""
    if type(language).may_follow is Learning.may_follow:
        return None
    calls = language.grammar.unroll(state)
    for call in language.grammar.unroll(statements):
        if not language.may_follow(problem, tuple(calls), call):
            return call
        calls.append(call)
    return None


def _is_blocked(language: Searching, remaining: Sequence[Statement], index: int) -> bool:
    """Whether an earlier statement of `remaining` must be written before the one at `index`."""
    if type(language).precedes is Searching.precedes:  # avoids a cubic loop where the order is free
        return False
    unroll = language.grammar.unroll
    return any(language.precedes(a, b) for a in unroll(remaining[:index]) for b in unroll([remaining[index]]))
