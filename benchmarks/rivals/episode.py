"""The rivals as policies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from unrender.contracts.policy import Proposal, Request, Transition
from unrender.program.grammar import Grammar
from unrender.program.statements import Call, Program


class Offer(NamedTuple):
    """`calls` takes a function's name, and gives its calls with their probabilities, the likeliest first."""

    transition: Transition
    calls: Callable[[str], Iterable[tuple[Call, float]]]


class OfferEpisode:
    """Asks for each state's offer once. It passes over calls that break a constraint or that the state holds."""

    def __init__(self, grammar: Grammar, consider: Callable[[list[Program]], Iterable[Offer]]) -> None:
        self._grammar = grammar
        self._consider = consider
        self._offers: dict[Program, Offer] = {}

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        return [offer.transition for offer in self._offered(states)]

    def proposals(self, requests: Sequence[Request]) -> list[Iterator[Proposal]]:
        return list(map(self._proposals, requests, self._offered([request.state for request in requests])))

    def _offered(self, states: Sequence[Program]) -> list[Offer]:
        if new := [state for state in dict.fromkeys(states) if state not in self._offers]:
            self._offers.update(zip(new, self._consider(new), strict=True))
        return [self._offers[state] for state in states]

    def _proposals(self, request: Request, offer: Offer) -> Iterator[Proposal]:
        grammar = self._grammar
        seen = set(map(grammar.canonical, request.state))
        for call, probability in offer.calls(request.function):
            if grammar.functions[call.function].allows(call.values) and (key := grammar.canonical(call)) not in seen:
                seen.add(key)
                yield Proposal(call, probability)
