"""The baselines' `Episode`. A baseline predicts all that may follow a state at once, and this serves it to a search."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from unrender.contracts.policy import Proposal, Request, Transition
from unrender.program.grammar import Grammar
from unrender.program.statements import Call, Program


class StatePrediction(NamedTuple):
    transition: Transition
    calls: Callable[[str], Iterable[tuple[Call, float]]]
    """Takes a function's name, and gives its calls with their probabilities given the function, the likeliest first."""


class BaselineEpisode:
    """Calls `predict` once for each state. It proposes no call that breaks a constraint or that the state holds."""

    def __init__(self, grammar: Grammar, predict: Callable[[list[Program]], Iterable[StatePrediction]]) -> None:
        self._grammar = grammar
        self._predict = predict
        self._cache: dict[Program, StatePrediction] = {}

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        return [prediction.transition for prediction in self._predictions(states)]

    def proposals(self, requests: Sequence[Request]) -> list[Iterator[Proposal]]:
        return list(map(self._proposals, requests, self._predictions([request.state for request in requests])))

    def _predictions(self, states: Sequence[Program]) -> list[StatePrediction]:
        if new := [state for state in dict.fromkeys(states) if state not in self._cache]:
            self._cache.update(zip(new, self._predict(new), strict=True))
        return [self._cache[state] for state in states]

    def _proposals(self, request: Request, prediction: StatePrediction) -> Iterator[Proposal]:
        grammar = self._grammar
        seen = set(map(grammar.canonical, request.state))
        for call, probability in prediction.calls(request.function):
            if grammar.functions[call.function].allows(call.values) and (key := grammar.canonical(call)) not in seen:
                seen.add(key)
                yield Proposal(call, probability)
