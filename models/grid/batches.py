"""Turns traces into the arrays that the grid network trains on. It needs no torch and no weights."""

from collections.abc import Iterable, Sequence

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Core
from unrender.contracts.trace import Trace
from unrender.languages.grid.executor import paint
from unrender.models.grid.config import GridConfig
from unrender.models.grid.features import GridState, input_arrays
from unrender.program.statements import Call


class GridBatches:
    """A batch holds the arrays of `input_arrays`, and these:

    - `good`: bool [call].
    - `states_with_good`: the states that have a good call. On a large grid, the cap on candidates can leave out all.
    - `size`, which the loss is divided by.

    It is empty if no trace has an unfinished state.
    """

    def __init__(self, language: Core, config: GridConfig) -> None:
        self._grammar = language.grammar

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> dict[str, Array]:
        states, good = [], []
        for example, visits in traces:
            unfinished = [visit for visit in visits if visit.children]
            # A short trace has fewer states to give. Repeating them would teach nothing more.
            for index in rng.permutation(len(unfinished))[:states_per_trace]:
                program, children = unfinished[index]
                states.append(GridState.after(example.problem, self._grammar.unroll(program)))
                good += _good_calls(states[-1], self._grammar.unroll(children or ()))
        if not states:
            return {}
        arrays = input_arrays(states) | {"good": np.concatenate(good), "size": np.array(len(traces) * states_per_trace)}
        return arrays | {"states_with_good": np.unique(arrays["states"][arrays["good"]])}


def _good_calls(state: GridState, children: Iterable[Call]) -> list[Array]:
    """For each layer, bool [call]: whether the call leaves right every cell that one of the children leaves right."""
    right = (state.canvas == state.target).ravel()
    right_after_child = np.array([(paint([call], state.canvas) == state.target).ravel() for call in children])
    wrong_after_call = (np.where(covers, state.target.ravel() != color, ~right) for color, _, covers in state.layers)
    return [~(wrong[:, None] & right_after_child).any(2).all(1) for wrong in wrong_after_call]
