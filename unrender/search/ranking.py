"""Solves a problem: searches, then ranks the programs that were found."""

import math
from functools import partial
from typing import NamedTuple

from unrender.program.language import Language, Problem
from unrender.program.policy import Policy
from unrender.program.statements import Program
from unrender.search.h2mcts import H2MCTS, SearchConfig
from unrender.search.tree import ParameterNode

DEFAULT_SIMULATIONS = 16
_FIT_WEIGHT = 50.0
"""A fiftieth of fit outweighs a factor of e in belief. The fit alone cannot tell an arrow from a line."""
_MIN_ODDS_OF_EOP = 0.01
_MOST_FITTED = 200


class Answer(NamedTuple):
    """A program is `partial` if the policy would sooner have gone on than ended it there."""

    program: Program
    fit: float
    partial: bool


def solve(
    language: Language,
    policy: Policy,
    problem: Problem,
    simulations: int = DEFAULT_SIMULATIONS,
    max_statements: int | None = None,
    top: int = 1,
) -> list[Answer]:
    """The `top` best answers, all different. If no program is finished, only the partial one that fits best."""
    limit = language.max_statements if max_statements is None else max_statements
    search = H2MCTS(policy.begin(problem), partial(language.state_key, problem), limit, SearchConfig())
    search.simulate(simulations)
    states = sorted(search.visited, key=lambda node: len(node.state))
    # A program may end at any state that a simulation passed, not only where one stopped.
    endings = [node for node in states if node.state and _ends(node, _MIN_ODDS_OF_EOP)]
    if not any(_ends(node) for node in endings):
        programs = [node.state for node in states[-_MOST_FITTED:]]
        fit, program = max(zip(language.fits(problem, programs), programs, strict=True), key=lambda pair: pair[0])
        return [Answer(program, fit, partial=True)]
    paths = _likeliest_paths(states)
    beliefs = {node: _log_belief(node, paths[node]) for node in endings}
    endings = sorted(endings, key=lambda node: (not _ends(node), -beliefs[node]))[: max(top, _MOST_FITTED)]
    fits = dict(zip(endings, language.fits(problem, [node.state for node in endings]), strict=True))
    endings.sort(key=lambda node: (not _ends(node), -beliefs[node] - _FIT_WEIGHT * fits[node]))
    return [Answer(node.state, fits[node], not _ends(node)) for node in endings[:top]]


def _ends(node: ParameterNode, odds: float = 1) -> bool:
    assert node.transition is not None
    return node.transition.eop > odds * sum(node.transition.functions.values())


def _likeliest_paths(shortest_first: list[ParameterNode]) -> dict[ParameterNode, list[float]]:
    """For each state, the log-probability of each statement on the likeliest known way to it, given no OOF."""
    paths: dict[ParameterNode, list[float]] = {shortest_first[0]: []}
    for node in shortest_first:
        assert node.transition is not None
        not_oof = node.transition.eop + sum(node.transition.functions.values())
        for probability, child in node.next_states():
            path = [*paths[node], math.log(probability / not_oof)]
            if child not in paths or sum(path) > sum(paths[child]):
                paths[child] = path
    return paths


def _log_belief(node: ParameterNode, path: list[float]) -> float:
    """With k statements to go, the policy shares its belief among all k. So only what falls short of 1/k is doubt."""
    assert node.transition is not None
    doubts = (min(0.0, step + math.log(to_go)) for to_go, step in enumerate(reversed(path), 1))
    return sum(doubts) + math.log(node.transition.eop)
