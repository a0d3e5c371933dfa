"""Does it help that explorers follow the network? Trains small networks for equal steps, with several seeds."""

import itertools
import time
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from benchmarks.paper.harness import Experiment, argument_parser
from unrender.languages.registry import load_language
from unrender.search.ranking import search_and_rank
from unrender.seeds import Stream, random_state

_SETTINGS = {
    "grid": ("model={width: 24, blocks: 2}",),
    "drawing": ("model={width: 32, target_blocks: 1, pair_width: 32}", "learner.batch_size=8"),
}
_STEPS = {"grid": 150, "drawing": 300}
_SPARE_STATEMENTS = 4
"""An answer may be this much longer than the example's program."""


class Following(NamedTuple):
    network_share: float
    mistake_priority: int


_CONDITIONS = (Following(0, 1), Following(0.2, 4), Following(0.2, 1))


class SeedResult(NamedTuple):
    """The share and the mean are over the problems."""

    right: float
    fit: float
    cpu_seconds: float
    """Of training. It is too low for a run that was resumed."""


def main() -> None:
    parser = argument_parser(__doc__, minutes=1)
    parser.add_argument("--languages", nargs="+", choices=_SETTINGS, default=list(_SETTINGS))
    parser.add_argument("--seeds", type=int, default=3, help="runs of each kind, from --seed up")
    parser.add_argument("--problems", type=int, default=100)
    parser.add_argument("--length", type=int, default=1, help="multiplies the steps; --minutes has no effect")
    options = parser.parse_args()
    results: dict[tuple[str, Following], list[SeedResult]] = {}
    seeds = range(options.seed, options.seed + options.seeds)
    for name, seed, following in itertools.product(options.languages, seeds, _CONDITIONS):
        experiment, steps = Experiment("exploration", options.out, 1, seed), options.length * _STEPS[name]
        row = f"{name} {steps} {following.network_share} {following.mistake_priority}"
        measure = partial(_measure, experiment, row, name, steps, following, options.problems)
        result = experiment.cached(f"{row} {options.problems}", SeedResult, measure)
        results.setdefault((name, following), []).append(result)
    experiment.write_table(
        ["language", "`network_share`", "`mistake_priority`", "right, by seed", "fit, by seed", "CPU seconds"],
        [[name, *following, *_cells(by_seed)] for (name, following), by_seed in results.items()],
        f"The greedy answer, on {options.problems} unseen problems of the kinds that each language trains on.",
    )


def _measure(experiment: Experiment, row: str, name: str, steps: int, following: Following, count: int) -> SeedResult:
    language, started = load_language(name), time.process_time()
    settings = [*_SETTINGS[name], f"schedule={{minutes: null, steps: {steps}}}", "explorers.max_weight_age_steps=20"]
    settings += [f"explorers.{key}={value}" for key, value in following._asdict().items()]
    network = experiment.train(row, language, settings).network
    cpu_seconds, right, fits = time.process_time() - started, [], []
    for number in range(count):
        problem, program = example = language.sample(random_state(0, Stream.EVALUATION, number))
        best = search_and_rank(language, network.begin(problem), problem, 1, len(program) + _SPARE_STATEMENTS)[0]
        right.append(language.is_right(example, best.program))
        fits.append(best.fit)
    return SeedResult(fmean(right), fmean(fits), cpu_seconds)


def _cells(by_seed: Sequence[SeedResult]) -> list[str]:
    return [
        ", ".join(f"{result.right:.0%}" for result in by_seed),
        ", ".join(f"{result.fit:.3f}" for result in by_seed),
        f"{fmean(result.cpu_seconds for result in by_seed):.0f}",
    ]


if __name__ == "__main__":
    main()
