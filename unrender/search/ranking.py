"""Runs a search on a problem, and ranks the programs that it found."""

import math
from functools import partial

from unrender.contracts.answer import Answer
from unrender.contracts.language import Searching
from unrender.contracts.policy import Episode, Judge
from unrender.contracts.problem import Problem
from unrender.search.base import Search, SearchConfig
from unrender.search.baselines import BeamSearch, DepthFirst, Greedy, SequentialMonteCarlo
from unrender.search.h2mcts import H2MCTS
from unrender.search.tree import ParameterNode

SEARCHES: dict[str, type[Search]] = {
    "h2mcts": H2MCTS,
    "greedy": Greedy,
    "beam": BeamSearch,
    "dfs": DepthFirst,
    "smc": SequentialMonteCarlo,
}
_CONFIG = SearchConfig(beta=10, cutoff=0.001)
_MIN_EOP_ODDS = 0.001
"""A state is a candidate answer if the probability of EOP, over that of another statement, is above this."""
_MAX_CANDIDATES = 200
"""The fit is computed for this many candidates, the likeliest first."""


def search_and_rank(
    language: Searching,
    episode: Episode,
    problem: Problem,
    simulations: int,
    depth: int,
    top: int = 1,
    search: str = "h2mcts",
    judge: Judge | None = None,
) -> list[Answer]:
    """What the search alone finds, best first. If no program is finished, only the partial one that fits best.

    A `judge` helps to rank the finished programs of any search, and guides H2MCTS.
    """
    tree = SEARCHES[search](
        episode, partial(language.state_key, problem), depth, _CONFIG, partial(language.fits, problem), language.exact
    )
    if isinstance(tree, H2MCTS):
        tree.judge = judge and _weighted(judge, language.value_weight)
    tree.simulate(simulations)
    count = max(top, _MAX_CANDIDATES) if language.fit_weight or judge else top
    return _ranked(language, problem, tree.visited, count, judge)


def _weighted(judge: Judge, weight: float) -> Judge:
    return lambda programs: [weight * value for value in judge(programs)]


def _ranked(
    language: Searching, problem: Problem, visited: list[ParameterNode], count: int, judge: Judge | None
) -> list[Answer]:
    states = sorted(visited, key=lambda node: len(node.state))
    if language.exact and (solved := [Answer(node.state, 1.0, False) for node in states if _ends(node)]):
        return solved
    # A program may end at any state that a simulation passed, not only where one stopped.
    candidates = [node for node in states if node.state and _ends(node, _MIN_EOP_ODDS)]
    finished = {node for node in candidates if language.approximate or _ends(node)}
    if not finished:
        longest = [node.state for node in states[-count:]]
        fit, program = max(zip(language.fits(problem, longest), longest, strict=True), key=lambda pair: pair[0])
        return [Answer(program, fit, partial=True)]
    log_probability = _log_probabilities(states)
    candidates = sorted(candidates, key=lambda node: (node not in finished, -log_probability[node]))[:count]
    fits = dict(zip(candidates, language.fits(problem, [node.state for node in candidates]), strict=True))
    scores = {node: log_probability[node] + language.fit_weight * fits[node] for node in candidates}
    judged = [node for node in candidates if node in finished]
    values = dict(zip(judged, judge([node.state for node in judged]), strict=True)) if judge else {}
    for node, value in values.items():
        scores[node] += language.value_weight * value
    candidates.sort(key=lambda node: (node not in finished, -scores[node]))
    return [Answer(node.state, fits[node], node not in finished, value=values.get(node)) for node in candidates]


def _ends(node: ParameterNode, min_odds: float = 1) -> bool:
    assert node.transition is not None
    return node.transition.eop > min_odds * sum(node.transition.functions.values())


def _log_probabilities(shortest_first: list[ParameterNode]) -> dict[ParameterNode, float]:
    """For each state, the log-probability of ending there by the likeliest known path, given no OOF on the way."""
    reached, ended = {shortest_first[0]: 0.0}, {}
    for node in shortest_first:
        assert node.transition is not None
        not_oof = node.transition.eop + sum(node.transition.functions.values())
        for probability, child in node.next_states():
            reached[child] = max(reached.get(child, -math.inf), reached[node] + math.log(probability / not_oof))
        if node.transition.eop:
            ended[node] = reached[node] + math.log(node.transition.eop)
    return ended
