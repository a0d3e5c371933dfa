"""Figure 3: token models against function modularization (FM) on 5 x 5 grids, with and without known programs."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import torch
from matplotlib.figure import Figure

from benchmarks.paper.harness import Experiment, argument_parser
from benchmarks.paper.training import parameter_count
from benchmarks.rivals.small_grid import SmallGrid
from unrender.contracts.language import Language
from unrender.contracts.policy import Policy
from unrender.contracts.problem import Example
from unrender.evaluation.examples import unseen_example
from unrender.models.network import build_network
from unrender.search.solver import Solver

BUDGETS = (1, 10, 100)
"""The numbers of simulations at which each model is scored."""

_COMMON = ["explorers={network_share: 0, simulations: 1}", "replay={capacity_mib: 4, samples_per_insert: 4}"]
_BASELINE = [
    "model={encoder: four_layers, width: 32, hidden: 128}",
    "learner={batch_size: 64, learning_rate: 0.012, matrix_learning_rate: 0}",
]
_POLICY_GRADIENT = ["model.loss=policy_gradient", "replay.samples_per_insert=8"]
_OWN_SEARCH = [
    "explorers={supervised: false, search_simulations: 8, max_weight_age_steps: 10}",
    "replay={capacity_mib: 0.25, min_traces: 48}",
    "learner.batch_size=24",
]
WORD_TOKENS = "benchmarks.rivals.word_tokens:WordTokenNetwork"
FUNCTION_TOKENS = "benchmarks.rivals.function_tokens:FunctionTokenNetwork"
PAPER_PRESET = "benchmarks.rivals.paper_grid:PaperGridNetwork"


class GridModel(NamedTuple):
    """One row of the table, and one curve of the figure."""

    name: str
    training: Literal["supervised", "unsupervised", "untrained"]
    network: str | None
    """The network's class as "module:Class", or None for that of the `grid` language."""
    settings: Sequence[str]
    """Overrides of `local.yaml`, after those that all the models share."""


MODELS = [
    GridModel("Word-as-Token", "supervised", WORD_TOKENS, _BASELINE),
    GridModel("Function-as-Token", "supervised", FUNCTION_TOKENS, _BASELINE),
    GridModel("FM, paper preset", "supervised", PAPER_PRESET, _BASELINE),
    GridModel("FM, ours", "supervised", None, ["learner.batch_size=24"]),
    GridModel("Word-as-Token", "unsupervised", WORD_TOKENS, [*_BASELINE, *_POLICY_GRADIENT, "learner.batch_size=16"]),
    GridModel("Function-as-Token", "unsupervised", FUNCTION_TOKENS, [*_BASELINE, *_POLICY_GRADIENT]),
    GridModel(
        "FM, paper preset", "unsupervised", PAPER_PRESET, [*_BASELINE, *_OWN_SEARCH, "explorers.search_simulations=4"]
    ),
    GridModel("FM, ours", "unsupervised", None, _OWN_SEARCH),
    GridModel("FM, ours", "untrained", None, []),
]


class GridResult(NamedTuple):
    pairs_seen: int
    parameters: int
    solved_shares: list[float]
    """The share of the unseen pairs that are solved within each of `BUDGETS`."""


def main() -> None:
    parser = argument_parser(__doc__, minutes=2)
    parser.add_argument("--pairs", type=int, default=200, help="unseen pairs to score each model on")
    options = parser.parse_args()
    experiment, grid = Experiment("figure3", options.out, options.minutes, options.seed), SmallGrid()
    examples = [unseen_example(grid, number) for number in range(options.pairs)]
    results = []
    for model in MODELS:
        key = f"{model.name} {model.training} {options.pairs}"
        results.append(experiment.cached(key, GridResult, partial(_measure, experiment, model, examples)))
    greedy = sum(grid.is_right(example, grid.reference(example.problem)) for example in examples) / len(examples)
    experiment.write_table(
        ["model", "setting", "pairs seen", "parameters", *(f"within {budget}" for budget in BUDGETS)],
        map(_table_row, MODELS, results),
        f"{options.minutes:g} minutes a model, {options.pairs} unseen pairs. Greedy painting solves {greedy:.1%}.",
    )
    experiment.save_plot(_plot(results, greedy))


def solved_shares(language: Language, policy: Policy, examples: Sequence[Example]) -> list[float]:
    """For each of `BUDGETS`, the share of the examples that get a right answer at that budget or a smaller one."""
    shares, unsolved = [], examples
    for budget in BUDGETS:
        solver = Solver(language, policy, simulations=budget, tune=False)
        unsolved = [
            example for example in unsolved if not language.is_right(example, solver.solve(example.problem)[0].program)
        ]
        shares.append(1 - len(unsolved) / len(examples))
    return shares


def _measure(experiment: Experiment, model: GridModel, examples: Sequence[Example]) -> GridResult:
    language = SmallGrid(model.network)
    if model.training == "untrained":
        torch.manual_seed(experiment.seed)
        network, pairs_seen = build_network(language, {}).eval(), 0
    else:
        trained = experiment.train(f"{model.name} {model.training}", language, [*_COMMON, *model.settings])
        network, pairs_seen = trained.network, trained.examples
    return GridResult(pairs_seen, parameter_count(network), solved_shares(language, network, examples))


def _table_row(model: GridModel, result: GridResult) -> list[str]:
    shares = (f"{share:.1%}" for share in result.solved_shares)
    return [model.name, model.training, f"{result.pairs_seen:,}", f"{result.parameters:,}", *shares]


def _plot(results: Sequence[GridResult], greedy_share: float) -> Figure:
    """One panel for each kind of training. The untrained model and greedy painting are in both."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, training in zip(figure.subplots(1, 2, sharey=True), ("supervised", "unsupervised"), strict=True):
        for model, result in zip(MODELS, results, strict=True):
            percentages = [100 * share for share in result.solved_shares]
            if model.training == training:
                axes.plot(BUDGETS, percentages, "o-", label=model.name)
            elif model.training == "untrained":
                axes.plot(BUDGETS, percentages, "o:", label=f"{model.name}, untrained")
        axes.axhline(100 * greedy_share, color="grey", linestyle="--", label="greedy painting")
        axes.set(title=training, xscale="log", xlabel="simulations", ylim=(-2, 102))
    figure.axes[0].set_ylabel("exact and no longer, %")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


if __name__ == "__main__":
    main()
