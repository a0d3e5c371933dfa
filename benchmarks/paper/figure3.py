"""Figure 3: token models against function modularization on 5 x 5 grids, with programs to learn from and without."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from matplotlib.figure import Figure
from unrender.models.network import build_network

from benchmarks.paper.harness import Experiment, Trained, flags
from benchmarks.rivals.small_grid import SmallGrid
from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.contracts.problem import Example
from unrender.evaluation.examples import unseen_example
from unrender.search.solver import Solver

BUDGETS = (1, 10, 100)
_COMMON = ["explorers={network_share: 0, simulations: 1}", "replay={capacity_mib: 4, samples_per_insert: 4}"]
_POOLED = [
    "model={encoder: four_layers, width: 32, hidden: 128}",
    "learner={batch_size: 64, learning_rate: 0.012, matrix_learning_rate: 0}",
]
_GRADIENT = ["model.loss=policy_gradient", "replay.samples_per_insert=8"]
_OWN_SEARCH = [
    "explorers={supervised: false, search_simulations: 8, max_weight_age_steps: 10}",
    "replay={capacity_mib: 0.25, min_traces: 48}",
    "learner.batch_size=24",
]
_WORDS, _FUNCTIONS = "benchmarks.rivals.word_tokens:WordTokens", "benchmarks.rivals.function_tokens:FunctionTokens"
_PAPER = "benchmarks.rivals.small_grid:PaperOnGrid"


class Row(NamedTuple):
    """With no `network`, the model is that of the `grid` language."""

    model: str
    setting: str
    network: str | None
    settings: Sequence[str]


ROWS = [
    Row("Word-as-Token", "supervised", _WORDS, _POOLED),
    Row("Function-as-Token", "supervised", _FUNCTIONS, _POOLED),
    Row("FM, paper preset", "supervised", _PAPER, _POOLED),
    Row("FM, ours", "supervised", None, ["learner.batch_size=24"]),
    Row("Word-as-Token", "unsupervised", _WORDS, [*_POOLED, *_GRADIENT, "learner.batch_size=16"]),
    Row("Function-as-Token", "unsupervised", _FUNCTIONS, [*_POOLED, *_GRADIENT]),
    Row("FM, paper preset", "unsupervised", _PAPER, [*_POOLED, *_OWN_SEARCH, "explorers.search_simulations=4"]),
    Row("FM, ours", "unsupervised", None, _OWN_SEARCH),
]


def solved_within(language: Language, policy: Policy, examples: Sequence[Example]) -> list[float]:
    """For each budget, the share with a right answer at that budget or a smaller one."""
    shares, left = [], examples
    for budget in BUDGETS:
        answers = (Solver(language, policy, simulations=budget, tune=False).solve(each.problem)[0] for each in left)
        left = [each for each, answer in zip(left, answers, strict=True) if not language.is_right(each, answer.program)]
        shares.append(1 - len(left) / len(examples))
    return shares


def _measure(experiment: Experiment, row: Row, examples: Sequence[Example]) -> list[float]:
    language = SmallGrid(row.network)
    if row.setting == "untrained":
        torch.manual_seed(experiment.seed)
        trained = Trained(build_network(language, {}).eval(), 0, 0)
    else:
        trained = experiment.trained(f"{row.model} {row.setting}", language, [*_COMMON, *row.settings])
    return [trained.examples, trained.parameters, *solved_within(language, trained.network, examples)]


def main() -> None:
    parser = flags(__doc__, minutes=2)
    parser.add_argument("--pairs", type=int, default=200, help="unseen pairs to score each model on")
    options = parser.parse_args()
    experiment, grid = Experiment("figure3", options.out, options.minutes, options.seed), SmallGrid()
    examples = [unseen_example(grid, number) for number in range(options.pairs)]
    rows = [*ROWS, Row("FM, ours", "untrained", None, [])]
    results = [
        experiment.cached(f"{row.model} {row.setting} {options.pairs}", partial(_measure, experiment, row, examples))
        for row in rows
    ]
    greedy = sum(grid.is_right(each, grid.reference(each.problem)) for each in examples) / len(examples)
    table = [
        [row.model, row.setting, f"{pairs:,}", f"{parameters:,}", *(f"{share:.1%}" for share in shares)]
        for row, (pairs, parameters, *shares) in zip(rows, results, strict=True)
    ]
    experiment.write_table(
        ["model", "setting", "pairs seen", "parameters", *(f"within {budget}" for budget in BUDGETS)],
        table,
        f"{options.minutes:g} CPU-minutes a model, {options.pairs} unseen pairs. Greedy painting solves {greedy:.1%}.",
    )
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, setting in zip(figure.subplots(1, 2, sharey=True), ("supervised", "unsupervised"), strict=True):
        for row, result in zip(rows, results, strict=True):
            if row.setting in (setting, "untrained"):
                label, style = ("FM, ours, untrained", "o:") if row.setting == "untrained" else (row.model, "o-")
                axes.plot(BUDGETS, [100 * share for share in result[2:]], style, label=label)
        axes.axhline(100 * greedy, color="grey", linestyle="--", label="greedy painting")
        axes.set(title=setting, xscale="log", xlabel="simulations", ylim=(-2, 102))
    figure.axes[0].set_ylabel("exact and no longer, %")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    experiment.save_plot(figure)


if __name__ == "__main__":
    main()
