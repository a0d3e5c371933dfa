"""Turns an example into a trace to learn from: by the guided search, or by the mistakes of another policy."""

from functools import partial

import numpy as np

from unrender.program.language import Example, Language, Trace, Visit
from unrender.program.policy import Policy
from unrender.search.guided import GuidedPolicy
from unrender.search.h2mcts import H2MCTS, SearchConfig

_GUIDED = SearchConfig(cutoff=0, beta=100)


def guided_trace(language: Language, example: Example, simulations: int, rng: np.random.Generator) -> Trace:
    """The states on that many orders of the example's program."""
    episode = GuidedPolicy(language, example.program, rng).begin(example.problem)
    H2MCTS(episode, partial(language.state_key, example.problem), len(example.program), _GUIDED).simulate(simulations)
    return Trace(example, tuple(episode.visits))


def mistake_trace(language: Language, example: Example, policy: Policy) -> Trace | None:
    """Follows the policy's likeliest choices (Figure 2). None if they solve the example.

    The trace holds the last good state, where the policy chose wrongly or stopped too soon, and the wrong states at
    both ends of what followed. The finished program is added, so that the same picture also shows what right is.
    """
    limit = min(language.max_statements, len(example.program) + 2)
    search = H2MCTS(policy.begin(example.problem), partial(language.state_key, example.problem), limit, SearchConfig())
    search.simulate(1)
    visits = [Visit(node.state, language.good_next(example, node.state)) for node in search.visited]
    good = [visit for visit in visits if visit.children is not None]
    wrong = [visit for visit in visits if visit.children is None]
    if not wrong and not good[-1].children:
        return None
    finished = [Visit(example.program, ())] if good[-1].children else []
    return Trace(example, tuple(dict.fromkeys([good[-1], *wrong[:1], *wrong[-1:], *finished, visits[0]])))
