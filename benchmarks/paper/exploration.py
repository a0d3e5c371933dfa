"""Does it help that explorers follow the network? Trains with and without, for equal time and with several seeds."""

import itertools
import statistics
from functools import partial

from matplotlib.figure import Figure

from benchmarks.paper.harness import Experiment, flags
from unrender.evaluation.scoring import Scores
from unrender.languages.registry import load_language
from unrender.search.solver import Solver
from unrender.seeds import Stream, random_state

SHARES = (0.0, 0.2)
_TIME = {"drawing": 1.0, "grid": 0.33}
"""Shares of `--minutes`. The grid network learns in a fraction of the time."""


def _measure(experiment: Experiment, name: str, share: float, problems: int) -> list[float]:
    language, scores = load_language(name), Scores()
    settings = [f"explorers.network_share={share}", "explorers.max_weight_age_steps=20"]
    trained = experiment.trained(f"{name} {share}", language, settings)
    for number in range(problems):
        example = language.sample(random_state(0, Stream.EVALUATION, number))
        scores.add(Solver(language, trained.network, simulations=1, reflect=False, tune=False), example)
    return [trained.states, 100 * scores.within(1) / problems]


def main() -> None:
    parser = flags(__doc__, minutes=2)
    parser.add_argument("--seeds", type=int, default=3, help="runs of each kind, from --seed up")
    parser.add_argument("--problems", type=int, default=200)
    options = parser.parse_args()
    runs: dict[tuple[str, float], list[list[float]]] = {each: [] for each in itertools.product(_TIME, SHARES)}
    for seed, (name, share) in itertools.product(range(options.seed, options.seed + options.seeds), runs):
        experiment = Experiment("exploration", options.out, options.minutes * _TIME[name], seed)
        measure = partial(_measure, experiment, name, share, options.problems)
        runs[name, share].append(experiment.cached(f"{name} {share} {options.problems}", measure))
    figure, table = Figure(figsize=(7, 3.2), layout="constrained"), []
    panels = dict(zip(_TIME, figure.subplots(1, len(_TIME)), strict=True))
    for (name, share), results in runs.items():
        states, rates = zip(*results, strict=True)
        row = [name, f"{options.minutes * _TIME[name]:.2g}", share, f"{statistics.fmean(states):,.0f}"]
        table.append([*row, f"{statistics.fmean(rates):.1f}%", ", ".join(f"{rate:.1f}" for rate in rates)])
        panels[name].plot([f"{share:g}"] * len(rates), rates, "o")
        panels[name].set(
            title=name, xlabel="explorers.network_share", ylabel="right, %", xlim=(-0.5, len(SHARES) - 0.5)
        )
    experiment.write_table(
        ["language", "CPU-minutes", "`network_share`", "states trained", "right", "by seed"],
        table,
        f"The greedy answer, on {options.problems} unseen problems of the kinds that each language trains on.",
    )
    experiment.save_plot(figure)


if __name__ == "__main__":
    main()
