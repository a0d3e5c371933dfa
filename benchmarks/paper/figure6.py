"""Figure 6: the five searches, on the shipped weights with their value if they have one. It trains nothing."""

import itertools
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from matplotlib.figure import Figure

from benchmarks.paper.harness import Experiment, argument_parser
from unrender.api.loading import load_policy
from unrender.contracts.language import Core, Language
from unrender.contracts.problem import Example
from unrender.evaluation.scoring import Scores
from unrender.search.ranking import SEARCHES
from unrender.search.solver import Solver
from unrender.seeds import Stream, random_state

BUDGETS = (4, 16, 64)
"""The numbers of simulations for every search but the greedy one, which has only one."""
_MIN_CALLS = {"drawing": 12, "grid": 6}
"""Shorter programs leave a search nothing to do."""
_PANELS = (("drawing", 1), ("drawing", 100), ("grid", 1))
"""The language of each panel, and the k of its top-k accuracy."""


class CurvePoint(NamedTuple):
    """One search at one budget. All three are means over the problems."""

    cpu_seconds: float
    top_1: float
    top_100: float


Curve: TypeAlias = dict[int, CurvePoint]
"""The points of one search, by their number of simulations."""


def main() -> None:
    parser = argument_parser(__doc__, minutes=1.5)
    parser.add_argument("--problems", type=int, default=60, help="of each language")
    parser.add_argument("--languages", nargs="+", choices=_MIN_CALLS, default=list(_MIN_CALLS))
    parser.add_argument("--searches", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    options = parser.parse_args()
    experiment = Experiment("figure6", options.out, options.minutes, options.seed)
    curves = {name: _curves(experiment, name, options.searches, options.problems) for name in options.languages}
    experiment.write_table(
        ["language", "search", "simulations", "CPU seconds a problem", "top-1", "top-100"],
        [
            [name, search, budget, f"{point.cpu_seconds:.2f}", f"{point.top_1:.0%}", f"{point.top_100:.0%}"]
            for name, by_search in curves.items()
            for search, curve in by_search.items()
            for budget, point in curve.items()
        ],
        f"{options.problems} unseen problems of each language, and about {options.minutes:g} CPU-minutes a search.",
    )
    experiment.save_plot(_plot(curves))


def _curves(experiment: Experiment, name: str, searches: Sequence[str], problems: int) -> dict[str, Curve]:
    """Gives each search ever larger budgets, until it has used the experiment's minutes."""
    language, policy = load_policy(name, None)
    examples = _long_examples(language, problems, experiment.seed)
    curves: dict[str, Curve] = {search: {} for search in searches}
    for search, curve in curves.items():
        for budget in (1,) if search == "greedy" else BUDGETS:
            solver = Solver(language, policy, simulations=budget, reflect=False, search=search, tune=False)
            key = f"{name} {problems} {search} {budget}"
            curve[budget] = experiment.cached(key, CurvePoint, partial(_measure, solver, examples))
            if problems * sum(point.cpu_seconds for point in curve.values()) > 60 * experiment.minutes:
                break
    return curves


def _long_examples(language: Core, count: int, seed: int) -> list[Example]:
    examples = (language.sample(random_state(seed, Stream.EVALUATION, number)) for number in itertools.count())
    long = (example for example in examples if len(example.program) >= _MIN_CALLS[language.name])
    return list(itertools.islice(long, count))


def _measure(solver: Solver[Language], examples: Sequence[Example]) -> CurvePoint:
    scores, started, count = Scores(), time.process_time(), len(examples)
    for example in examples:
        scores.add(solver, example)
    return CurvePoint((time.process_time() - started) / count, scores.within(1) / count, scores.within(100) / count)


def _plot(curves: Mapping[str, Mapping[str, Curve]]) -> Figure:
    panels = [(name, k) for name, k in _PANELS if name in curves]
    figure = Figure(figsize=(3.7 * len(panels), 3.6), layout="constrained")
    for axes, (name, k) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for search, curve in curves[name].items():
            percentages = [100 * (point.top_1 if k == 1 else point.top_100) for point in curve.values()]
            axes.plot([point.cpu_seconds for point in curve.values()], percentages, "o-", label=search)
        axes.set(title=f"{name}, top-{k}", xlabel="CPU seconds a problem", ylabel="right, %", xlim=(0, None))
    figure.axes[0].legend()
    return figure


if __name__ == "__main__":
    main()
