"""Table 3: models of `drawing`, each trained on synthetic scenes for the same time on one core."""

import statistics
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks.paper.harness import Experiment, argument_parser
from benchmarks.paper.training import parameter_count
from benchmarks.rivals.drawing_languages import CanonicalDrawing, CanonicalPaperDrawing, Seq2SeqDrawing, StnDrawing
from benchmarks.rivals.paper_drawing import PaperDrawing
from benchmarks.rivals.reward import call_f1
from unrender.contracts.language import Language
from unrender.contracts.problem import Example
from unrender.evaluation.data_sets import open_data_set
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import TOP_KS, Scores
from unrender.languages.drawing.language import Drawing
from unrender.search.solver import Solver
from unrender.seeds import Stream, random_state


class DrawingModel(NamedTuple):
    """One row of the table."""

    name: str
    language: Language
    stages: Sequence[Sequence[str]]
    """The overrides of `local.yaml` for each stage of training. The stages share the time equally."""
    search: str = "h2mcts"
    unit: str = "states"
    """What one item of its batches is."""


def _learning_rates(adam: float, muon: float) -> str:
    return f"learner={{learning_rate: {adam}, matrix_learning_rate: {muon}}}"


# A baseline's step is cheap beside making a scene, so it trains on each scene more often than `local.yaml` does.
_BASELINE = (
    "model={encoder: four_layers, side: 64, width: 32}",
    "learner.states_per_trace=4",
    "replay.samples_per_insert=4",
    "explorers.network_share=0",
)
_PAPER = (*_BASELINE, _learning_rates(0.01, 0.03), "explorers.network_share=0.05")
_PAPER_RESNET = (*_PAPER, _learning_rates(0.003, 0.01), "model={encoder: resnet18, width: 64}")
_STN = (*_BASELINE, _learning_rates(0.003, 0.03), "model.hidden=64")
_CROSS_ENTROPY = (*_BASELINE, _learning_rates(0.02, 0.01), "learner.states_per_trace=1", "explorers.simulations=1")
_POLICY_GRADIENT = (*_CROSS_ENTROPY, "model.loss=policy_gradient", "learner.batch_size=8")
MODELS = (
    DrawingModel("Seq2Seq(F) + CE", Seq2SeqDrawing(), [_CROSS_ENTROPY], unit="programs"),
    DrawingModel("Seq2Seq(F) + RL", Seq2SeqDrawing(), [_POLICY_GRADIENT], unit="programs"),
    DrawingModel("Seq2Seq(F) + CE-RL", Seq2SeqDrawing(), [_CROSS_ENTROPY, _POLICY_GRADIENT], unit="programs"),
    DrawingModel("STN + SMC", StnDrawing(), [_STN], search="smc"),
    DrawingModel("FM + canonical", CanonicalPaperDrawing(), [_PAPER]),
    DrawingModel("FM + H2MCTS", PaperDrawing(), [_PAPER]),
    DrawingModel("FM + H2MCTS, ResNet-18", PaperDrawing(), [_PAPER_RESNET]),
    DrawingModel("Unrender + canonical", CanonicalDrawing(), [()]),
    DrawingModel("Unrender + H2MCTS", Drawing(), [()]),
)


class DrawingScores(NamedTuple):
    """How one model did on one set of pictures."""

    exact_shares: list[float]
    """The share of the pictures that are read exactly, within each of `TOP_KS`."""
    f1: float
    """The mean F1 over calls of the best answers."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__, minutes=4)
    parser.add_argument("--data", type=Path, help="a folder of hand drawings, each with NAME.json beside it")
    parser.add_argument("--scenes", type=int, default=50, help="training scenes to score on, and as many unseen ones")
    parser.add_argument("--simulations", type=int, default=8, help="of H2MCTS, and particles of SMC")
    options = parser.parse_args(arguments)
    experiment = Experiment("table3", options.out, options.minutes, options.seed)
    example_sets = _example_sets(options.scenes, options.seed, options.data)
    rows, results = [], {}
    for model in MODELS:
        trained = experiment.train(model.name, model.language, *model.stages)
        solver = Solver(
            model.language,
            trained.network,
            simulations=options.simulations,
            reflect=False,
            search=model.search,
            tune=False,
        )
        scores = {}
        for set_name, all_examples in example_sets.items():
            examples = all_examples[: trained.examples] if set_name == "training" else all_examples
            source = options.data.resolve().name if set_name == "hand" else set_name
            key = f"{model.name} on {len(examples)} {source} at {options.simulations}"
            scores[set_name] = experiment.cached(key, DrawingScores, partial(_measure, solver, examples))
        results[model.name] = scores
        size, amount = f"{parameter_count(trained.network):,}", f"{trained.states:,} {model.unit}"
        rows.append([model.name, size, amount, *_score_cells(scores).values()])
    set_sizes = ", ".join(f"{len(examples)} {set_name}" for set_name, examples in example_sets.items())
    note = (
        f"{options.minutes:g} minutes a model, seed {options.seed}, {options.simulations} simulations or "
        f"particles, no mirror images. Pictures: {set_sizes}.\nF1 is over the calls of the best answer. The baselines "
        "read 64 px pictures, with four convolutions unless named otherwise; Unrender reads 256 px."
    )
    experiment.write_table(["model", "parameters", "trained on", *_score_cells(scores)], rows, note)
    experiment.save_plot(_plot(results, f"Drawings, after {options.minutes:g} minutes of training each"))


def _example_sets(scenes: int, seed: int, data: Path | None) -> dict[str, list[Example]]:
    """The first scenes that a run with this seed trains on, as many unseen ones, and the hand drawings in `data`."""
    drawing = Drawing()
    example_sets = {
        "training": [drawing.sample(random_state(seed, Stream.TRAINING, number)) for number in range(scenes)],
        "unseen": [unseen_example(drawing, number) for number in range(scenes)],
    }
    if data:
        cases = open_data_set(drawing, data).cases(drawing)
        example_sets["hand"] = [Example(case.problem, case.label) for case in cases if case.label is not None]
    return example_sets


def _measure(solver: Solver[Language], examples: Sequence[Example]) -> DrawingScores:
    scores = Scores()
    f1s = [call_f1(solver.language, example.program, scores.add(solver, example).program) for example in examples]
    return DrawingScores([scores.within(k) / len(examples) for k in TOP_KS], statistics.fmean(f1s))


def _score_cells(scores: Mapping[str, DrawingScores]) -> dict[str, str]:
    """One model's cells of the table, by their column's heading."""
    cells = {f"{set_name} exact": f"{scores[set_name].exact_shares[0]:.0%}" for set_name in ("training", "unseen")}
    if hand := scores.get("hand"):
        cells |= {f"hand top-{k}": f"{share:.0%}" for k, share in zip(TOP_KS, hand.exact_shares, strict=True)}
    return cells | {f"{set_name} F1": f"{score.f1:.2f}" for set_name, score in scores.items()}


def _plot(results: Mapping[str, Mapping[str, DrawingScores]], title: str) -> Figure:
    """`results` holds the scores by model, and then by set of pictures."""
    figure, bar_height = Figure(figsize=(10, 5.5), layout="constrained"), 0.28
    figure.suptitle(title)
    exact_axes, f1_axes = figure.subplots(1, 2, sharey=True)
    set_names = list(next(iter(results.values())))
    for index, set_name in enumerate(set_names):
        positions = np.arange(len(results)) + (index - (len(set_names) - 1) / 2) * bar_height
        scores = [by_set[set_name] for by_set in results.values()]
        exact_bars = exact_axes.barh(positions, [100 * score.exact_shares[0] for score in scores], bar_height)
        exact_axes.bar_label(exact_bars, fmt=" %.0f", fontsize=8)
        f1_bars = f1_axes.barh(positions, [score.f1 for score in scores], bar_height, label=set_name)
        f1_axes.bar_label(f1_bars, fmt=" %.2f", fontsize=8)
    exact_axes.set(xlabel="exact at top-1 (%)", xlim=(0, 110), yticks=range(len(results)), yticklabels=list(results))
    f1_axes.set(xlabel="F1 over calls", xlim=(0, 1.1))
    f1_axes.invert_yaxis()
    f1_axes.legend(title="pictures", loc="upper right")
    return figure


if __name__ == "__main__":
    main()
