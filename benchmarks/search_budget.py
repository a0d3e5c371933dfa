"""Scores a model on the unseen synthetic scenes that have many calls, at each budget, with its value and without."""

import argparse
import itertools
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

from benchmarks.runs import verdict
from unrender.cli.loading import load_on_one_thread
from unrender.contracts.policy import Episode, Policy, value_of
from unrender.contracts.problem import Problem, Reflection
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import TOP_KS, Scores
from unrender.search.solver import Solver

_MIN_TOP_1, _MIN_GAIN = 0.83, 0.04
"""The targets for `drawing`, at the largest budget."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="by default, the shipped `drawing` weights")
    parser.add_argument("--scenes", type=int, default=200)
    parser.add_argument("--min-calls", type=int, default=15)
    parser.add_argument("--simulations", type=int, nargs="+", default=[1, 4, 16, 64])
    options = parser.parse_args()
    language, policy = load_on_one_thread(None if options.model else "drawing", options.model, {})
    unseen = (unseen_example(language, number) for number in itertools.count())
    long = (example for example in unseen if len(example.program) >= options.min_calls)
    scores = {condition: Scores() for condition in itertools.product(options.simulations, (True, False))}
    for example in itertools.islice(long, options.scenes):
        begun = _Begun(policy, example.problem, language.reflections(example.problem))
        for (simulations, value), results in scores.items():
            results.add(Solver(language, begun, simulations=simulations, value=value), example)
    print("| simulations | value | top-1 | top-10 | top-100 |\n|---|---|---|---|---|")
    for (simulations, value), results in scores.items():
        shares = " | ".join(f"{results.within(k) / options.scenes:.1%}" for k in TOP_KS)
        print(f"| {simulations} | {'on' if value else 'off'} | {shares} |")
    on, off = ([scores[budget, value].within(1) for budget in options.simulations] for value in (True, False))
    verdict(
        {
            f"top-1 reaches {_MIN_TOP_1:.0%}": on[-1] / options.scenes >= _MIN_TOP_1,
            f"the value adds {_MIN_GAIN:.0%}": (on[-1] - off[-1]) / options.scenes >= _MIN_GAIN,
            "top-1 rises with simulations": all(a < b for a, b in itertools.pairwise(on)),
        }
    )


class _Begun:
    """A policy and its value on one problem. All searches share what these have computed, so they cannot be timed."""

    def __init__(self, policy: Policy, problem: Problem, reflections: Sequence[Reflection]) -> None:
        self._episode = policy.begin(problem, reflections)
        if value := value_of(policy):
            self.learned_value = SimpleNamespace(begin=lru_cache(value.begin))

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return self._episode


if __name__ == "__main__":
    main()
