"""The default network as a policy, on NumPy arrays. A beam over each function's heads finds the likely calls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from unrender.arrays import Array
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.problem import Problem, Reflection
from unrender.models.common.beam import Beam
from unrender.models.common.take_or_pass import Candidate, NextStep, take_or_pass
from unrender.models.default.representation import Representation
from unrender.program.statements import Call, Program


class _Breadth(NamedTuple):
    """How many calls the beam looks for in a state."""

    anchors: int
    calls_per_function: int
    cutoff: float
    """A partial call is dropped if its probability is below this share of the likeliest one's."""

    def pruned(self, beam: Beam) -> Beam:
        return beam.where(beam.scores >= self.cutoff * beam.best_scores())


_USUAL = _Breadth(8, 16, 0.002)
_WIDE = _Breadth(16, 32, 0.0001)
"""With `lookahead`, since the fit may then prefer a call that the network finds unlikely."""
_MAX_PROBABILITY = 1 - 1e-4
"""Of a call or of OOF, so that the search can always try something else."""
_LEAST_GAIN = 0.001
"""With `lookahead`, this is added to every gain in fit. It is all that the end has, or a call that gains nothing."""
_LEAST_END = 0.002
"""With `lookahead`, the end keeps these odds, so that the ranking may stop a program short of a call that spoils it."""


class EncodedStates(NamedTuple):
    features: Array
    """[state, place, width]."""
    oof_logits: Array
    """[state]."""
    anchor_probabilities: Array
    """[state, function, anchor]: that a good call starts there, given no OOF."""


class PartialCalls(NamedTuple):
    """Calls of one function whose later parameters are still open."""

    features: Array
    """Those of `EncodedStates`."""
    states: Array
    """[call]: the row of its state in `features`."""
    anchors: Array
    """[call]."""


class ModularInference(Protocol):
    """The trained layers, as functions of arrays. A function's heads are numbered from 0, after its anchor."""

    def encode_targets(self, planes: Array) -> Array:
        """From uint8 [target, channel, row, column] to features [target, ...]."""

    def encode_states(self, targets: Array, canvases: Array, marks: Array) -> EncodedStates:
        """Takes a row of `encode_targets` for each state, and the states' `StateArrays`."""

    def first_context(self, function: str, calls: PartialCalls) -> Array:
        """The context [call, feature] once the anchor is chosen."""

    def score_options(self, function: str, head: int, calls: PartialCalls, context: Array) -> tuple[Array, Array]:
        """The probability that each option is good [call, option], and its embedding [call, option, feature]."""

    def next_context(self, function: str, head: int, context: Array, embeddings: Array) -> Array:
        """The context once the head has chosen the options with these embeddings [call, feature]."""


class ModularEpisode:
    """It proposes bare calls only, and repeats no call if that would leave the state's key as it is.

    The network gives each call a probability of being good, apart from the others. That is averaged over the problem
    and its reflections, and `take_or_pass` makes one distribution of it. With the language's `lookahead`, a call's
    share is instead its probability times a power of its gain in fit.
    """

    def __init__(
        self,
        inference: ModularInference,
        representation: Representation,
        problem: Problem,
        reflections: Sequence[Reflection],
    ) -> None:
        self._inference = inference
        self._representation = representation
        self._language = representation.language
        self._grammar = representation.language.grammar
        self._problem = problem
        self._breadth = _WIDE if self._language.lookahead else _USUAL
        self._state_key = partial(representation.language.state_key, problem)
        self._views = [Reflection(problem, lambda call: call), *reflections]
        planes = [representation.planes(view.problem.target) for view in self._views]
        self._targets = inference.encode_targets(np.stack(planes))
        self._steps: dict[Program, NextStep[Call]] = {}

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        self._evaluate(states)
        return [self._steps[state].transition for state in states]

    def proposals(self, requests: Sequence[Request]) -> list[list[Proposal]]:
        self._evaluate([request.state for request in requests])
        ranked = (self._steps[request.state].ranked(request.function) for request in requests)
        return [[Proposal(call, probability) for call, probability in calls] for calls in ranked]

    def _evaluate(self, states: Sequence[Program]) -> None:
        """Runs the network on every view of the states that it has not seen yet, and keeps their next steps."""
        grammar, views = self._grammar, self._views
        if not (new := [state for state in dict.fromkeys(states) if state not in self._steps]):
            return
        reflected = [
            (view.problem, tuple(filter(None, map(view.reflect, grammar.unroll(state)))))
            for state in new
            for view in views
        ]
        canvases, marks = self._representation.state_arrays(reflected)
        encoded = self._inference.encode_states(np.concatenate([self._targets] * len(new)), canvases, marks)
        calls_by_state: list[dict[Call, float]] = [defaultdict(float) for _ in new]
        for (row, call), probability in self._likely_calls(encoded).items():
            state, view = divmod(row, len(views))
            if original := views[view].reflect(call):
                calls_by_state[state][min(grammar.spellings(original))] += probability / len(views)
        oof = _sigmoid(encoded.oof_logits.astype(float).reshape(len(new), -1).mean(1)).clip(max=_MAX_PROBABILITY)
        self._steps.update(zip(new, map(self._next_step, new, calls_by_state, oof.tolist()), strict=True))

    def _likely_calls(self, encoded: EncodedStates) -> dict[tuple[int, Call], float]:
        """Probabilities by row of `encoded` and call. A call that is found in several spellings gets their mean."""
        rows, _, anchor_count = encoded.anchor_probabilities.shape
        anchors = Beam.start(np.ones(rows, np.float32))
        anchors = anchors.extended(encoded.anchor_probabilities.reshape(rows, -1), self._breadth.anchors)
        anchors = self._breadth.pruned(anchors)
        functions, places = np.divmod(anchors.choices[:, 0], anchor_count)
        anchors = Beam(anchors.searches, places[:, None], anchors.scores, anchors.parents)
        found: dict[tuple[int, Call], list[float]] = defaultdict(list)
        for index, function in enumerate(self._representation.functions):
            if beam := anchors.where(functions == index):
                for row, call, probability in self._completed(function, encoded.features, beam):
                    found[row, min(self._grammar.spellings(call))].append(probability)
        return {key: sum(probabilities) / len(probabilities) for key, probabilities in found.items()}

    def _completed(self, function: str, features: Array, beam: Beam) -> Iterator[tuple[int, Call, float]]:
        """The likeliest valid calls from a beam of anchors, each with the row of its state and its probability."""

        def partial_calls(beam: Beam) -> PartialCalls:
            return PartialCalls(features, states=beam.searches, anchors=beam.choices[:, 0])

        inference, heads = self._inference, len(self._representation.head_names[function]) - 1
        context = inference.first_context(function, partial_calls(beam))
        for head in range(heads):
            probabilities, embeddings = inference.score_options(function, head, partial_calls(beam), context)
            probabilities = self._representation.pooled(function, head, probabilities)
            beam = beam.extended(beam.scores[:, None] * probabilities, self._breadth.calls_per_function)
            beam = self._breadth.pruned(beam)
            if head < heads - 1:
                chosen = embeddings[beam.parents, beam.choices[:, -1]]
                context = inference.next_context(function, head, context[beam.parents], chosen)
        allows = self._grammar.functions[function].allows
        rows = zip(beam.searches.tolist(), beam.choices.tolist(), beam.scores.tolist(), strict=True)
        for row, choices, probability in rows:
            if allows((call := self._representation.call(function, choices)).values):
                yield row, call, probability

    def _next_step(self, state: Program, calls: dict[Call, float], oof: float) -> NextStep[Call]:
        written = set(map(self._grammar.canonical, self._grammar.unroll(state)))
        useful = [
            (call, min(_MAX_PROBABILITY, probability))
            for call, probability in calls.items()
            if (call not in written or self._state_key((*state, call)) != self._state_key(state))
            and self._language.may_follow(self._problem, state, call)
        ]
        useful.sort(key=lambda pair: -pair[1])
        candidates: Iterator[Candidate[Call]] = (
            Candidate(call.function, [(call, probability)]) for call, probability in useful
        )
        if self._language.lookahead:
            candidates = self._looking_ahead(state, useful)
        return take_or_pass(candidates, functions=self._grammar.functions, oof=oof)

    def _looking_ahead(self, state: Program, calls: list[tuple[Call, float]]) -> Iterator[Candidate[Call]]:
        """Candidates whose chances of being taken, and that of the end, are in proportion to their weights."""
        before, *after = self._language.fits(self._problem, [state, *((*state, call) for call, _ in calls)])
        gains = np.maximum(np.array(after) - before, 0) + _LEAST_GAIN
        probabilities = np.array([probability for _, probability in calls])
        weights = probabilities * (gains / _LEAST_GAIN) ** self._language.lookahead
        end = max(np.prod(1 - probabilities), _LEAST_END * weights.sum())
        left = end + np.cumsum(weights[::-1])[::-1]
        for (call, _), share in zip(calls, (weights / left).tolist(), strict=True):
            yield Candidate(call.function, [(call, share)])


def _sigmoid(logits: Array) -> Array:
    with np.errstate(over="ignore"):  # an infinite denominator rightly gives 0
        return 1 / (1 + np.exp(-logits))
