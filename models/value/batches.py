"""Turns traces into pairs of a right and a wrong program, for the value to train on. It needs no torch."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from random import Random
from typing import cast

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Scoring
from unrender.contracts.language.learning import first_refused
from unrender.contracts.problem import Example
from unrender.contracts.trace import SAMPLED_TABLE, Trace
from unrender.models.value.edits import Editor
from unrender.models.value.representation import WINDOW, ValueRepresentation, turned
from unrender.program.statements import Program

_TRIES_PER_PAIR = 3
_MAX_SHIFT = WINDOW // 6
"""A window's centre lies within this many pixels of one at which the two renderings differ."""


def _has_sampled_program(trace: Trace) -> bool:
    """A trace has a `fit` if a search found its program, even for a sampled problem."""
    return trace.table == SAMPLED_TABLE and trace.fit is None and bool(trace.example.program)


class _Right:
    """An example, with the planes that all its pairs share."""

    def __init__(self, representation: ValueRepresentation, example: Example) -> None:
        language = representation.language
        self._representation = representation
        self.problem = example.problem
        self.program = example.program if language.writes_loops else tuple(language.grammar.unroll(example.program))

    @cached_property
    def planes(self) -> tuple[Array, Array]:
        representation = self._representation
        return representation.target(self.problem), representation.rendering(self.problem, self.program)

    @cached_property
    def counts(self) -> Array:
        return self._representation.counts(self.program)

    def window(self, wrong: Program, random: Random) -> Array:
        """Each rendering beside the target, around one place where those differ, turned or mirrored at random."""
        (target, right), other = self.planes, self._representation.rendering(self.problem, wrong)
        differing = np.flatnonzero(right != other)
        _, *centre = np.unravel_index(differing[random.randrange(len(differing))] if len(differing) else 0, right.shape)
        top, left = (
            min(max(middle - WINDOW // 2 + random.randint(-_MAX_SHIFT, _MAX_SHIFT), 0), size - WINDOW)
            for middle, size in zip(centre, right.shape[1:], strict=True)
        )
        seen, *drawn = (planes[:, top : top + WINDOW, left : left + WINDOW] for planes in (target, right, other))
        return turned(np.array([np.concatenate([seen, planes]) for planes in drawn]), random.randrange(8))


class ValueBatches:
    """The wrong programs are the traces' `attempts`, and edits of the right ones. A batch holds these arrays.

    - `windows`: uint8 [pair, right or wrong, channel, row, column]. The target's channels come first.
    - `counts`: float32 [pair, right or wrong, option]. They come from the edits alone, since the attempts lean
      toward what the policy finds hard.

    It is empty if the traces give no pair. Only sampled programs do, since one that a search found may be wrong.
    """

    def __init__(self, representation: ValueRepresentation, pairs_per_trace: int) -> None:
        self._representation = representation
        self._pairs_per_trace = pairs_per_trace
        self._editor = Editor(representation.language.grammar)

    def batch(self, traces: Sequence[Trace], rng: np.random.Generator) -> dict[str, Array]:
        size, random = self._pairs_per_trace * len(traces), Random(int(rng.integers(1 << 63)))
        traces = [trace for trace in traces if _has_sampled_program(trace)]
        rights = [_Right(self._representation, trace.example) for trace in traces]
        attempts = [(right, wrong) for right, trace in zip(rights, traces, strict=True) for wrong in trace.attempts]
        attempts = random.sample(attempts, min(len(attempts), size // 2))
        if not rights or not (edits := list(islice(self._edits(rights, size, random), size - len(attempts)))):
            return {}
        windows = [right.window(wrong, random) for right, wrong in attempts + edits]
        counts = [(right.counts, self._representation.counts(wrong)) for right, wrong in edits]
        # Rows are repeated to fill the batch, since torch keeps CPU kernels for each shape that it meets.
        return {
            name: np.array([rows[index % len(rows)] for index in range(size)])
            for name, rows in (("windows", windows), ("counts", counts))
        }

    def _edits(self, rights: Sequence[_Right], size: int, random: Random) -> Iterator[tuple[_Right, Program]]:
        """A long program gets more of them, so that every statement has the same chance."""
        language, statements = self._representation.language, [row for right in rights for row in right.program]
        for right in random.choices(rights, [len(right.program) for right in rights], k=_TRIES_PER_PAIR * size):
            wrong = self._editor.edited(right.program, statements, random)
            if wrong is None or first_refused(language, right.problem, wrong):
                continue
            if not cast(Scoring, language).is_right(Example(right.problem, right.program), wrong):
                yield right, wrong
