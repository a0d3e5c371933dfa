"""Solves a problem: searches, then ranks the programs that were found."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from unrender.program.language import Language, Problem
from unrender.program.parameters import Reference
from unrender.program.policy import Episode, Policy
from unrender.program.statements import Call, Program, written_calls
from unrender.search.base import Search, SearchConfig
from unrender.search.h2mcts import H2MCTS
from unrender.search.rivals import Beam, DepthFirst, Greedy, SequentialMonteCarlo
from unrender.search.tree import ParameterNode

SEARCHES: dict[str, type[Search]] = {
    "h2mcts": H2MCTS,
    "greedy": Greedy,
    "beam": Beam,
    "dfs": DepthFirst,
    "smc": SequentialMonteCarlo,
}
_SEARCH = SearchConfig(beta=10, cutoff=0.001)
_MIN_ODDS_OF_EOP = 0.001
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
    simulations: int | None = None,
    max_statements: int | None = None,
    top: int = 1,
    reflect: bool = True,
    search: str = "h2mcts",
    tune: bool = True,
) -> list[Answer]:
    """The `top` best answers, all different. If no program is finished, only the partial one that fits best.

    `max_statements` counts calls as written. The search goes past it, since a loop may yet fold the calls into fewer.
    Without `reflect` the policy looks at the problem alone, which is quicker and less often right.
    With `tune`, the language's refiner works on the best answer.
    """
    depth = language.max_statements if language.exact else max(language.max_statements, max_statements or 0)
    if simulations is None:  # more than one is wasted where the language shows that none will reach the end
        simulations = 1 if len(language.complete(problem, ())) > 2 * depth else language.simulations
    episode = policy.begin(problem, language.reflections(problem) if reflect else ())
    ranked = search_and_rank(language, episode, problem, simulations, depth, top, search)
    if ranked[0].partial:
        ranked = _with_better(language, problem, language.complete(problem, ranked[0].program), ranked)
    if tune:
        refine = partial(language.refine_within, max_statements=max_statements) if max_statements else language.refine
        ranked = _with_better(language, problem, refine(problem, ranked[0].program), ranked)
    answers = [each._replace(program=language.annotate(problem, language.tidy(each.program))) for each in ranked[:top]]
    short = [each for each in answers if len(written_calls(each.program)) <= (max_statements or math.inf)]
    if max_statements and answers[0] not in short:
        cut = _cut_short(language, problem, answers[0].program, max_statements)
        short += [] if any(each.program == cut.program for each in short) else [cut]
        short.sort(key=lambda each: -each.fit)
    return short


def search_and_rank(
    language: Language,
    episode: Episode,
    problem: Problem,
    simulations: int,
    depth: int,
    top: int = 1,
    search: str = "h2mcts",
) -> list[Answer]:
    """What the search alone finds, best first."""
    tree = SEARCHES[search](
        episode, partial(language.state_key, problem), depth, _SEARCH, partial(language.fits, problem), language.exact
    )
    tree.simulate(simulations)
    return _ranked(language, problem, tree.visited, max(top, _MOST_FITTED) if language.fit_weight else top)


def _with_better(language: Language, problem: Problem, program: Program, answers: list[Answer]) -> list[Answer]:
    """Puts a program that the language made of the first answer before them all."""
    if program == answers[0].program:
        return answers
    fit, key = language.fits(problem, [program])[0], partial(_identity, language, problem)
    others = [each for each in answers if not each.partial and key(each.program) != key(program)]
    return [Answer(program, fit, answers[0].partial and fit < 1), *others]


def _identity(language: Language, problem: Problem, program: Program) -> object:
    return len(program), language.state_key(problem, program)


def _ranked(language: Language, problem: Problem, visited: list[ParameterNode], count: int) -> list[Answer]:
    states = sorted(visited, key=lambda node: len(node.state))
    if language.exact and (solved := [Answer(node.state, 1.0, False) for node in states if _ends(node)]):
        return solved
    # A program may end at any state that a simulation passed, not only where one stopped.
    endings = [node for node in states if node.state and _ends(node, _MIN_ODDS_OF_EOP)]
    finished = {node for node in endings if language.approximate or _ends(node)}
    if not finished:
        return [_best_partial(language, problem, [node.state for node in states[-count:]])]
    beliefs = _log_beliefs(states)
    endings = sorted(endings, key=lambda node: (node not in finished, -beliefs[node]))[:count]
    fits = dict(zip(endings, language.fits(problem, [node.state for node in endings]), strict=True))
    endings.sort(key=lambda node: (node not in finished, -beliefs[node] - language.fit_weight * fits[node]))
    return [Answer(node.state, fits[node], node not in finished) for node in endings]


def _best_partial(language: Language, problem: Problem, programs: list[Program]) -> Answer:
    fit, program = max(zip(language.fits(problem, programs), programs, strict=True), key=lambda pair: pair[0])
    return Answer(program, fit, partial=True)


def _cut_short(language: Language, problem: Problem, program: Program, statements: int) -> Answer:
    """Drops the written call that the fit misses least, again and again. Where calls refer to others, the last."""
    if any(isinstance(each, Reference) for kind in language.grammar.functions.values() for each in kind.parameters):
        return _best_partial(language, problem, [program[:statements]])
    program = program[: max(statements + 1, language.max_statements)]  # the time below is cubic in the length
    while True:
        answer = _best_partial(language, problem, list(_less_one_call(program)))
        if len(written_calls(program := answer.program)) <= statements:
            return answer


def _less_one_call(program: Program) -> Iterator[Program]:
    for index, statement in enumerate(program):
        before, after = program[:index], program[index + 1 :]
        if isinstance(statement, Call):
            yield before + after
        else:
            for body in _less_one_call(statement.body):
                yield (*before, statement._replace(body=body), *after) if body else before + after


def _ends(node: ParameterNode, odds: float = 1) -> bool:
    assert node.transition is not None
    return node.transition.eop > odds * sum(node.transition.functions.values())


def _log_beliefs(shortest_first: list[ParameterNode]) -> dict[ParameterNode, float]:
    """For each state, the log-probability of ending there by the likeliest known way, given no OOF on the way."""
    reached, ended = {shortest_first[0]: 0.0}, {}
    for node in shortest_first:
        assert node.transition is not None
        not_oof = node.transition.eop + sum(node.transition.functions.values())
        for probability, child in node.next_states():
            reached[child] = max(reached.get(child, -math.inf), reached[node] + math.log(probability / not_oof))
        if node.transition.eop:
            ended[node] = reached[node] + math.log(node.transition.eop)
    return ended
