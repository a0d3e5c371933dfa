"""Turns an example into a trace to train on: by the guided search, or by following a policy into its mistakes."""

from functools import partial
from itertools import pairwise

import numpy as np

from unrender.contracts.guide import Guide
from unrender.contracts.language import Language, Learning
from unrender.contracts.policy import Policy
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.program.statements import Program
from unrender.search.base import SearchConfig
from unrender.search.guided import GuidedPolicy, following
from unrender.search.h2mcts import H2MCTS
from unrender.search.ranking import search_and_rank

_GUIDED = SearchConfig(cutoff=0, beta=100)
_MAX_ATTEMPTS = 4


def guided_trace(language: Learning, example: Example, simulations: int, rng: np.random.Generator) -> Trace:
    """The states on that many orders of the example's program."""
    episode = GuidedPolicy(language, example.program, rng).begin(example.problem)
    depth = len(language.grammar.unroll(example.program))  # a network may write a loop's calls one by one
    H2MCTS(episode, partial(language.state_key, example.problem), depth, _GUIDED).simulate(simulations)
    return Trace(example, tuple(episode.visits))


def candidate_trace(guide: Guide, simulations: int) -> Trace:
    """The states on that many ways through a network's own candidates. The first is the network's likeliest."""
    episode = following(guide)
    H2MCTS(episode, frozenset, guide.max_statements, _GUIDED).simulate(simulations)
    return guide.trace(episode.visits)


def has_wrong_statement(trace: Trace) -> bool:
    """Whether the search went from some state to the next by a statement that is not a good child."""
    children = dict(trace.visits)
    return any(state[-1] not in (children[state[:-1]] or ()) for state in children if state and state[:-1] in children)


def mistake_trace(language: Language, example: Example, policy: Policy) -> Trace | None:
    """Follows the policy's likeliest choices (Figure 2). None if they solve the example.

    The trace holds the last good state, where the policy chose wrongly or stopped too soon, and the wrong states at
    both ends of what followed. The finished program is added, so that the same picture also shows what right is.
    Where a wrong call can be repaired, it holds each state that the policy left by such a call.
    """
    problem, limit = example.problem, _depth_limit(language, example)
    key, fit = partial(language.state_key, problem), partial(language.fits, problem)
    search = H2MCTS(policy.begin(problem), key, limit, SearchConfig(), fit, language.exact)
    search.simulate(1)
    visits = [Visit(node.state, language.good_next(example, node.state)) for node in search.visited]
    good = [visit for visit in visits if visit.children is not None]
    wrong = [visit for visit in visits if visit.children is None]
    if not wrong and language.is_right(_as_searched(language, example), good[-1].state):
        return None
    canonical = language.grammar.canonical
    detours = [a for a, b in pairwise(good) if a.children and canonical(b.state[-1]) not in a.children]
    finished = [Visit(example.program, ())] if good[-1].children else []
    return Trace(example, tuple(dict.fromkeys([good[-1], *wrong[:1], *wrong[-1:], *detours, *finished, visits[0]])))


def wrong_attempts(language: Language, example: Example, policy: Policy, simulations: int) -> tuple[Program, ...]:
    """The best of the wrong programs that the policy's search finishes, for a value to learn from."""
    problem, limit = example.problem, _depth_limit(language, example)
    answers = search_and_rank(language, policy.begin(problem), problem, simulations, limit, _MAX_ATTEMPTS)
    finished = [answer.program for answer in answers if not answer.partial]
    truth = _as_searched(language, example)
    return tuple(program for program in finished if not language.is_right(truth, program))[:_MAX_ATTEMPTS]


def _as_searched(language: Language, example: Example) -> Example:
    """The example with its loops unrolled if the search writes none, so that the lengths of programs compare."""
    return (
        example if language.writes_loops else Example(example.problem, tuple(language.grammar.unroll(example.program)))
    )


def _depth_limit(language: Language, example: Example) -> int:
    return min(language.max_statements, len(_as_searched(language, example).program) + 2)


def discovered_example(
    language: Language, problem: Problem, policy: Policy, simulations: int, depth: int
) -> tuple[Example, bool]:
    """The problem with the best program that the policy's search finds, and whether that solves it.

    If it does not, the target becomes what the program does draw, so that a failed search still teaches.
    """
    best = search_and_rank(language, policy.begin(problem), problem, simulations, depth)[0]
    if solved := not best.partial and best.fit >= language.min_fit:
        return Example(problem, best.program), solved
    drawn = language.execute(language.grammar.unroll(best.program), problem.start)
    return Example(Problem(drawn, problem.start), best.program), solved
