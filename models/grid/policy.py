"""The grid network as a policy, on NumPy arrays.

The network gives one distribution over a state's candidate calls. Its sums by function are the transition, and what is
left within a function gives the proposals.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from unrender.arrays import Array
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.problem import Problem
from unrender.languages.grid.grammar import PaintBox
from unrender.models.grid.features import GridState, input_arrays
from unrender.program.grammar import Grammar
from unrender.program.statements import Program


class GridInference(Protocol):
    """The trained layers, as a function of arrays."""

    def call_probabilities(self, inputs: Mapping[str, Array]) -> Array:
        """From `input_arrays` to float64 [call]. The calls of each state sum to 1."""


class _ScoredCalls(NamedTuple):
    """A state's candidate calls, one to a row."""

    boxes: Array
    """[call, field of `PaintBox`]."""
    functions: Array
    probabilities: Array


class GridEpisode:
    """It predicts no EOP or OOF: a grid is finished when it equals its target, and can always be repaired.

    A state's proposals can be asked for only after its transition.
    """

    def __init__(self, inference: GridInference, grammar: Grammar, problem: Problem) -> None:
        self._inference = inference
        self._grammar = grammar
        self._problem = problem
        self._functions = list(grammar.functions)
        self._scored: dict[Program, _ScoredCalls] = {}

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        grids = {state: GridState.after(self._problem, self._grammar.unroll(state)) for state in states}
        if unfinished := {state: grid for state, grid in grids.items() if grid.layers}:
            inputs = input_arrays(list(unfinished.values()))
            probabilities = self._inference.call_probabilities(inputs)
            for number, (state, grid) in enumerate(unfinished.items()):
                own = inputs["states"] == number
                self._scored[state] = _ScoredCalls(_colored_boxes(grid), inputs["functions"][own], probabilities[own])
        return [self._transition(state) if state in unfinished else Transition(eop=1.0) for state in states]

    def proposals(self, requests: Sequence[Request]) -> list[Iterable[Proposal]]:
        return list(map(self._proposals, requests))

    def _transition(self, state: Program) -> Transition:
        calls = self._scored[state]
        shares = np.bincount(calls.functions, calls.probabilities, len(self._functions))
        return Transition(dict(zip(self._functions, shares.tolist(), strict=True)))

    def _proposals(self, request: Request) -> Iterator[Proposal]:
        boxes, functions, probabilities = self._scored[request.state]
        rows = np.flatnonzero(functions == self._functions.index(request.function))
        total = probabilities[rows].sum()
        for row in rows[np.argsort(-probabilities[rows], kind="stable")]:
            yield Proposal(PaintBox(*boxes[row].tolist()).call(), float(probabilities[row] / total))


def _colored_boxes(state: GridState) -> Array:
    """The candidate calls of all layers, as [call, field of `PaintBox`]."""
    return np.concatenate([np.column_stack([boxes, np.full(len(boxes), color)]) for color, boxes, _ in state.layers])
