"""Figure 6: the five searches on one policy, the shipped weights. It trains nothing."""

import itertools
import time
from collections.abc import Sequence
from functools import partial

from matplotlib.figure import Figure

from benchmarks.paper.harness import Experiment, flags
from unrender.api.loading import load_policy
from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.contracts.problem import Example
from unrender.evaluation.scoring import Scores
from unrender.search.ranking import SEARCHES
from unrender.search.solver import Solver
from unrender.seeds import Stream, random_state

BUDGETS = (1, 4, 16, 64)
_MIN_CALLS = {"drawing": 12, "grid": 6}
"""Shorter programs leave a search nothing to do."""


def _hard(language: Language, count: int, seed: int) -> list[Example]:
    drawn = (language.sample(random_state(seed, Stream.EVALUATION, number)) for number in itertools.count())
    return list(itertools.islice((each for each in drawn if len(each.program) >= _MIN_CALLS[language.name]), count))


def _measure(language: Language, policy: Policy, examples: Sequence[Example], search: str, budget: int) -> list[float]:
    scores, started = Scores(), time.process_time()
    for example in examples:
        scores.add(Solver(language, policy, simulations=budget, reflect=False, search=search, tune=False), example)
    return [each / len(examples) for each in (time.process_time() - started, scores.within(1), scores.within(100))]


def _curve(experiment: Experiment, name: str, count: int, search: str) -> dict[int, list[float]]:
    """Takes ever larger budgets, until it has used the time that each search has."""
    language, policy = load_policy(name, None)
    measure, curve, spent = (
        partial(_measure, language, policy, _hard(language, count, experiment.seed), search),
        {},
        0.0,
    )
    for budget in BUDGETS[:1] if search == "greedy" else BUDGETS[1:]:
        curve[budget] = experiment.cached(f"{name} {count} {search} {budget}", partial(measure, budget))
        spent += count * curve[budget][0]
        if spent > 60 * experiment.minutes:
            break
    return curve


def main() -> None:
    parser = flags(__doc__, minutes=1.5)
    parser.add_argument("--problems", type=int, default=60, help="of each language")
    options = parser.parse_args()
    experiment = Experiment("figure6", options.out, options.minutes, options.seed)
    figure, table = Figure(figsize=(11, 3.6), layout="constrained"), []
    panels = iter(figure.subplots(1, 3))
    for name in _MIN_CALLS:
        curves = {search: _curve(experiment, name, options.problems, search) for search in SEARCHES}
        for search, curve in curves.items():
            for budget, (seconds, first, among) in curve.items():
                table.append([name, search, budget, f"{seconds:.2f}", f"{first:.0%}", f"{among:.0%}"])
        for column, label in {1: "top-1", 2: "top-100"}.items() if name == "drawing" else [(1, "top-1")]:
            axes = next(panels)
            for search, curve in curves.items():
                points = [(each[0], 100 * each[column]) for each in curve.values()]
                axes.plot(*zip(*points, strict=True), "o-", label=search)
            axes.set(title=f"{name}, {label}", xlabel="CPU seconds a problem", ylabel="right, %", xlim=(0, None))
    figure.axes[0].legend()
    experiment.write_table(
        ["language", "search", "simulations", "CPU seconds a problem", "top-1", "top-100"],
        table,
        f"{options.problems} unseen problems of each language, and about {options.minutes:g} CPU-minutes a search.",
    )
    experiment.save_plot(figure)


if __name__ == "__main__":
    main()
