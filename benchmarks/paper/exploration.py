"""Does it help that explorers follow the network? Trains with and without, for equal time and with several seeds."""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from matplotlib.figure import Figure

from benchmarks.paper.harness import Experiment, argument_parser
from unrender.evaluation.scoring import Scores
from unrender.languages.registry import load_language
from unrender.search.solver import Solver
from unrender.seeds import Stream, random_state

NETWORK_SHARES = (0.0, 0.2)
_TIME_SHARES = {"drawing": 1.0, "grid": 0.33}
"""Each language's share of `--minutes`. The grid network learns in a fraction of the time."""


class Condition(NamedTuple):
    language: str
    network_share: float


class SeedResult(NamedTuple):
    states_trained: int
    percent_right: float


def main() -> None:
    parser = argument_parser(__doc__, minutes=2)
    parser.add_argument("--seeds", type=int, default=3, help="runs of each kind, from --seed up")
    parser.add_argument("--problems", type=int, default=200)
    options = parser.parse_args()
    conditions = itertools.starmap(Condition, itertools.product(_TIME_SHARES, NETWORK_SHARES))
    results: dict[Condition, list[SeedResult]] = {condition: [] for condition in conditions}
    for seed, condition in itertools.product(range(options.seed, options.seed + options.seeds), results):
        experiment = Experiment("exploration", options.out, options.minutes * _TIME_SHARES[condition.language], seed)
        key = f"{condition.language} {condition.network_share} {options.problems}"
        measure = partial(_measure, experiment, condition, options.problems)
        results[condition].append(experiment.cached(key, SeedResult, measure))
    experiment.write_table(
        ["language", "minutes", "`network_share`", "states trained", "right", "by seed"],
        [_table_row(condition, by_seed, options.minutes) for condition, by_seed in results.items()],
        f"The greedy answer, on {options.problems} unseen problems of the kinds that each language trains on.",
    )
    experiment.save_plot(_plot(results))


def _measure(experiment: Experiment, condition: Condition, problems: int) -> SeedResult:
    language, scores = load_language(condition.language), Scores()
    settings = [f"explorers.network_share={condition.network_share}", "explorers.max_weight_age_steps=20"]
    trained = experiment.train(f"{condition.language} {condition.network_share}", language, settings)
    solver = Solver(language, trained.network, simulations=1, reflect=False, tune=False)
    for number in range(problems):
        scores.add(solver, language.sample(random_state(0, Stream.EVALUATION, number)))
    return SeedResult(trained.states, 100 * scores.within(1) / problems)


def _table_row(condition: Condition, by_seed: Sequence[SeedResult], minutes: float) -> list[object]:
    return [
        condition.language,
        f"{minutes * _TIME_SHARES[condition.language]:.2g}",
        condition.network_share,
        f"{fmean(result.states_trained for result in by_seed):,.0f}",
        f"{fmean(result.percent_right for result in by_seed):.1f}%",
        ", ".join(f"{result.percent_right:.1f}" for result in by_seed),
    ]


def _plot(results: Mapping[Condition, Sequence[SeedResult]]) -> Figure:
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    panels = dict(zip(_TIME_SHARES, figure.subplots(1, len(_TIME_SHARES)), strict=True))
    for (language, network_share), by_seed in results.items():
        panels[language].plot([f"{network_share:g}"] * len(by_seed), [result.percent_right for result in by_seed], "o")
        panels[language].set(
            title=language, xlabel="explorers.network_share", ylabel="right, %", xlim=(-0.5, len(NETWORK_SHARES) - 0.5)
        )
    return figure


if __name__ == "__main__":
    main()
