"""Turns traces into the arrays that the default network trains on. It needs no torch and no weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.contracts.trace import Trace, Visit
from unrender.models.default.config import ModularConfig
from unrender.models.default.representation import representation_of

_CALLS_PER_STATE = 4
"""The parameter modules learn from this many of a state's good calls. The transition module learns from all."""
_QUERY_MULTIPLE = 8
"""Queries are padded to a multiple of this. Torch keeps CPU kernels for each shape that it meets, so with many shapes
memory climbs."""


class _GoodCall(NamedTuple):
    function: str
    choices: tuple[int, ...]


class _Query(NamedTuple):
    """A good call that its function's heads learn from, with all the good calls of the same state."""

    state: int
    call: _GoodCall
    good_calls: Sequence[_GoodCall]

    def good_options(self, head: int) -> list[int]:
        """Every good call that agrees with this one before the head gives a right answer for it."""
        function, choices = self.call
        agreeing = (other for name, other in self.good_calls if name == function and other[:head] == choices[:head])
        return sorted({other[head] for other in agreeing})


class ModularBatches:
    """A batch holds these arrays. The states of one trace are in consecutive rows.

    - `targets`: uint8 [trace, channel, row, column].
    - `canvases` and `marks`: the states' `StateArrays`.
    - `oof`: float32 [state], 1 at OOF.
    - `anchors`: float32 [state, function, anchor], 1 where a good call starts.
    - `FUNCTION.states` and `FUNCTION.anchors` [query], and `FUNCTION.choices` [query, head after the anchor]: the
      calls that the function's parameter module learns from.
    - `FUNCTION.good.HEAD` [pair, 2]: each query with each option that is good for it. Padding queries have none.
    """

    def __init__(self, language: Learning, config: ModularConfig) -> None:
        self._grammar = language.grammar
        self.representation = representation_of(language)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> dict[str, Array]:
        representation, functions = self.representation, self.representation.functions
        visits = [
            (trace.example.problem, trace.visits[index])
            for trace in traces
            for index in np.resize(rng.permutation(len(trace.visits)), states_per_trace)
        ]
        states = [(problem, representation.as_written(visit.state)) for problem, visit in visits]
        canvases, marks = representation.state_arrays(states)
        anchors = np.zeros((len(visits), len(functions), representation.anchor_count), np.float32)
        queries = []
        for row, (_, visit) in enumerate(visits):
            calls = self._good_calls(visit)
            for function, (anchor, *_) in calls:
                anchors[row, functions.index(function), anchor] = 1
            queries += [_Query(row, calls[index], calls) for index in rng.permutation(len(calls))[:_CALLS_PER_STATE]]
        arrays = {
            "targets": np.stack([representation.planes(trace.example.problem.target) for trace in traces]),
            "canvases": canvases,
            "marks": marks,
            "oof": np.array([visit.children is None for _, visit in visits], np.float32),
            "anchors": anchors,
        }
        for function in functions:
            arrays |= self._query_arrays(function, [query for query in queries if query.call.function == function])
        return arrays

    def _good_calls(self, visit: Visit) -> list[_GoodCall]:
        """The visit's children, in every spelling."""
        calls = self._grammar.unroll(visit.children or ())
        spellings = (spelling for call in calls for spelling in self._grammar.spellings(call))
        written = self.representation.as_written(tuple(spellings))
        return [_GoodCall(call.function, self.representation.choices(call)) for call in written]

    def _query_arrays(self, function: str, queries: Sequence[_Query]) -> dict[str, Array]:
        heads, rows = len(self.representation.head_names[function]), len(queries) + -len(queries) % _QUERY_MULTIPLE
        states, anchors = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
        choices = np.zeros((rows, heads - 1), np.int64)
        for row, query in enumerate(queries):
            states[row] = query.state
            anchors[row], *choices[row] = query.call.choices
        arrays = {f"{function}.states": states, f"{function}.anchors": anchors, f"{function}.choices": choices}
        for head in range(1, heads):
            pairs = [(row, option) for row, query in enumerate(queries) for option in query.good_options(head)]
            arrays[f"{function}.good.{head}"] = np.array(pairs, np.int64).reshape(-1, 2)
        return arrays
