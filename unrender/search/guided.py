"""The program-guided policy (Duan et al. 2022, section 5.2): it knows the answer, and proposes every order of it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from unrender.contracts.guide import LIKELY, Guide
from unrender.contracts.language import Learning
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.contracts.problem import Example, Problem, Reflection
from unrender.contracts.trace import Visit
from unrender.program.statements import Loop, Program, Statement, written_calls

_MIN_WEIGHT = 1e-6
"""A good statement keeps this weight, however unlikely a network finds it."""


class GuidedPolicy:
    """Proposes all the good next statements: equally, or with random weights from `rng` so that searches differ."""

    def __init__(self, language: Learning, program: Program, rng: np.random.Generator | None = None) -> None:
        self._language = language
        self._program = program
        self._rng = rng

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> "GuidedEpisode":
        return GuidedEpisode(partial(self._language.good_next, Example(problem, self._program)), self._weights)

    def _weights(self, state: Program, children: Program) -> dict[Statement, float]:
        # Weights this uneven let a function with few calls left go before one with many.
        weights = self._rng.lognormal(0, 2, len(children)) if self._rng else np.ones(len(children))
        return dict(zip(children, weights.tolist(), strict=True))


def following(guide: Guide) -> "GuidedEpisode":
    """Proposes what the guide's network finds likely, good or not. Where it finds nothing likely, the good statements.

    So the search sees the network's own wrong states, and still ends only where the program is complete.
    """

    def weights(state: Program, children: Program) -> dict[Statement, float]:
        probabilities = guide.probabilities(state)
        likely = {statement: probability for statement, probability in probabilities.items() if probability >= LIKELY}
        return likely or {child: probabilities.get(child, 0) + _MIN_WEIGHT for child in children}

    return GuidedEpisode(guide.good_next, weights)


class GuidedEpisode:
    """`visits` holds each state that it was asked about, with its good children.

    From a state and its good children, `weights` gives the statements to propose, each with a positive weight.
    """

    def __init__(
        self,
        good_next: Callable[[Program], Program | None],
        weights: Callable[[Program, Program], Mapping[Statement, float]],
    ) -> None:
        self._good_next = good_next
        self._weights = weights
        self._choices: dict[Program, list[Proposal]] = {}
        self.visits: list[Visit] = []

    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        return [self._transition(state) for state in states]

    def proposals(self, requests: Sequence[Request]) -> list[list[Proposal]]:
        return [self._proposals(request) for request in requests]

    def _transition(self, state: Program) -> Transition:
        children = self._good_next(state)
        self.visits.append(Visit(state, children))
        if children is None:
            return Transition(oof=1.0)
        if not (proposed := self._weights(state, children)):
            return Transition(eop=1.0)
        weights = np.array(list(proposed.values()))
        self._choices[state] = list(map(Proposal, proposed, (weights / weights.sum()).tolist()))
        functions: dict[str, float] = defaultdict(float)
        controls: dict[str | None, float] = defaultdict(float)
        for statement, probability in self._choices[state]:
            function, control = _kind(statement)
            functions[function] += probability
            controls[control] += probability
        return Transition(functions, controls=controls if any(controls) else {})

    def _proposals(self, request: Request) -> list[Proposal]:
        matching = [proposal for proposal in self._choices[request.state] if _kind(proposal.statement) == request[1:]]
        total = sum(proposal.probability for proposal in matching)
        matching.sort(key=lambda proposal: -proposal.probability)
        return [Proposal(statement, probability / total) for statement, probability in matching]


def _kind(statement: Statement) -> tuple[str, str | None]:
    """The function and the control under which the search finds a statement."""
    return written_calls([statement])[0].function, statement.control if isinstance(statement, Loop) else None
