"""Solves a problem: searches, then ranks the programs that were found."""

import math
from functools import partial
from typing import NamedTuple

from unrender.program.language import Language, Problem
from unrender.program.policy import Policy
from unrender.program.statements import Program
from unrender.search.h2mcts import H2MCTS, SearchConfig
from unrender.search.tree import Ending, EndNode, ParameterNode

DEFAULT_SIMULATIONS = 16
_SEARCH = SearchConfig(beta=0.05, batch_size=4)
_FIT_WEIGHT = 100.0
"""A hundredth of fit outweighs a factor of e in the policy's belief that the program is finished."""
_MOST_FITTED = 200


class Answer(NamedTuple):
    """A program is `partial` if the policy would not have ended it there."""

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
    """The `top` best answers, all different. If the search never came to EOP, the partial program that fits best."""
    limit = language.max_statements if max_statements is None else max_statements
    search = H2MCTS(policy.begin(problem), partial(language.state_key, problem), limit, _SEARCH)
    search.simulate(simulations)
    # EOP may stand under a state that every simulation passed through, so all states count, not only the outcomes.
    beliefs = {node.state: belief for node in search.visited if node.state and (belief := _eop(node))}
    programs = sorted(beliefs, key=lambda state: -beliefs[state])[: max(top, _MOST_FITTED)]
    if not programs:
        programs = sorted((node.state for node in search.visited), key=len)[-_MOST_FITTED:]
    answers = [
        Answer(each, fit, not beliefs) for each, fit in zip(programs, language.fits(problem, programs), strict=True)
    ]
    answers.sort(key=lambda answer: -_FIT_WEIGHT * answer.fit - math.log(beliefs.get(answer.program, 1)))
    return answers[: top if beliefs else 1]


def _eop(node: ParameterNode) -> float:
    ends = (edge for edge in node.children if isinstance(edge.node, EndNode) and edge.node.ending is Ending.EOP)
    return sum(edge.probability for edge in ends)
