"""Turns candidates that each have a probability of their own into one distribution over the next statement.

Some networks say of every candidate, apart from the others, how likely it is to be good. The policy takes the first
candidate with its probability, or else passes over it and takes the second with its own, and so on. It ends the
program if it takes none. With the likeliest first, sure candidates are written in one order, and a search spends its
simulations on the doubtful ones.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from unrender.contracts.policy import Transition

Action = TypeVar("Action")
"""A call, or whatever the caller needs to make one."""


class Candidate(NamedTuple, Generic[Action]):
    """`variants` are the ways to take it, each with its probability. They exclude one another, and sum to at most 1."""

    function: str
    variants: Sequence[tuple[Action, float]]


class NextStep(NamedTuple, Generic[Action]):
    """`actions` holds each function's actions, with the probability that the policy reaches and takes each."""

    transition: Transition
    actions: Mapping[str, Sequence[tuple[Action, float]]]

    def ranked(self, function: str) -> list[tuple[Action, float]]:
        """The function's actions with their probabilities given the function, the likeliest first."""
        actions = self.actions.get(function, ())
        total = sum(probability for _, probability in actions)
        return [(action, probability / total) for action, probability in sorted(actions, key=lambda pair: -pair[1])]


def take_or_pass(
    candidates: Iterable[Candidate[Action]], *, functions: Iterable[str] = (), oof: float = 0.0, negligible: float = 0.0
) -> NextStep[Action]:
    """Goes through the candidates in the order given, with the probability that `oof` leaves.

    The transition lists `functions` first, even those with no candidate. Once the probability of passing over
    everything so far is below `negligible`, no more candidates are read, and the program does not end here.
    """
    shares = dict.fromkeys(functions, 0.0)
    actions: dict[str, list[tuple[Action, float]]] = {}
    remaining = 1 - oof
    for function, variants in candidates:
        reached = [(action, remaining * probability) for action, probability in variants]
        actions.setdefault(function, []).extend((action, share) for action, share in reached if share)
        taken = sum(probability for _, probability in variants)
        shares[function] = shares.get(function, 0.0) + remaining * taken
        remaining *= 1 - taken
        if remaining < negligible:
            shares = {name: share / (1 - remaining) for name, share in shares.items()}
            return NextStep(Transition(shares, oof=oof / (1 - remaining)), actions)
    return NextStep(Transition(shares, eop=remaining, oof=oof), actions)
