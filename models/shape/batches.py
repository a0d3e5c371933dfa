"""Turns traces into the arrays that the shape network trains on. It needs no torch and no weights."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Core
from unrender.contracts.trace import Trace
from unrender.languages.shape.executor import drawn_bits, voxels_of
from unrender.languages.shape.parts import kind_of, moved
from unrender.models.shape.config import ShapeConfig
from unrender.models.shape.features import AskedQuestion, EarlierAnswers, question_arrays, state_arrays
from unrender.models.shape.questions import CONTROLS, OPTIONS, Question, questions_and_answers
from unrender.models.shape.writable import writable
from unrender.program.statements import Program, Statement

_JITTER_PROBABILITY = 0.08
"""That a statement of a state is drawn a voxel out of place, as some of the network's own will be."""


class ShapeBatches:
    """A batch holds the arrays of `state_arrays`, and these:

    - `kind_shares`: float32 [state, control, function], the share of a state's good statements that are of each kind.
      All are 0 at EOP.
    - If any state has a good statement, the arrays of `question_arrays`, and `answer_shares`: float32
      [question, option], the share of the state's good statements that reach the question and give that answer.
    - `size`, which the loss is divided by.

    States at OOF are left out, since the refiner repairs or drops a part that is wrong.
    """

    def __init__(self, language: Core, config: ShapeConfig) -> None:
        self._functions = list(language.grammar.functions)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> dict[str, Array]:
        targets, canvases, good_by_state = [], [], []
        for example, visits in traces:
            usable = [(state, children) for state, children in visits if children is not None]
            for index in rng.permutation(len(usable))[:states_per_trace]:
                state, children = usable[index]
                targets.append(example.problem.target)
                canvases.append(voxels_of(drawn_bits(_jittered(state, rng))))
                good_by_state.append(children)
        arrays, slices = state_arrays(np.stack(targets), np.stack(canvases))
        size = np.array(len(traces) * states_per_trace)
        return arrays | self._ground_truth(good_by_state, slices) | {"size": size}

    def _ground_truth(self, good_by_state: Sequence[Program], slices: Array) -> dict[str, Array]:
        kind_shares = np.zeros((len(good_by_state), len(CONTROLS), len(self._functions)), np.float32)
        # Statements of one state that begin with the same answers share those questions.
        asked: dict[tuple[object, ...], AskedQuestion] = {}
        answer_shares: dict[tuple[object, ...], list[float]] = defaultdict(lambda: [0.0] * OPTIONS)
        for state, good in enumerate(good_by_state):
            statements = list(_with_answers(good))
            for statement, answers in statements:
                function_name, control_name = kind_of(statement)
                function, control = self._functions.index(function_name), CONTROLS.index(control_name)
                kind_shares[state, control, function] += 1 / len(statements)
                earlier: EarlierAnswers = ()
                for question, answer in answers:
                    key = state, function, control, earlier
                    asked[key] = AskedQuestion(state, function, control, question, earlier)
                    answer_shares[key][answer] += 1 / len(statements)
                    earlier += ((question.name, answer),)
        arrays = {"kind_shares": kind_shares}
        if asked:
            arrays |= question_arrays(slices, list(asked.values()))
            arrays["answer_shares"] = np.array(list(answer_shares.values()), np.float32)
        return arrays


def _with_answers(statements: Program) -> Iterator[tuple[Statement, list[tuple[Question, int]]]]:
    """Each statement with its questions and answers. One that the network cannot write gives those that replace it."""
    for statement in statements:
        if (answers := questions_and_answers(statement)) is None:
            yield from _with_answers(writable(statement))
        else:
            yield statement, answers


def _jittered(state: Program, rng: np.random.Generator) -> Program:
    return tuple(
        moved(statement, tuple(rng.integers(-1, 2, 3).tolist())) if rng.random() < _JITTER_PROBABILITY else statement
        for statement in state
    )
