"""The paper's Table 3: models of `drawing`, each trained on synthetic scenes for the same CPU time."""

import statistics
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from benchmarks.paper.harness import Experiment, Trained, flags, train
from benchmarks.rivals.canonical import CanonicalOrder
from benchmarks.rivals.paper_drawing import PaperDrawing
from benchmarks.rivals.reward import call_f1
from unrender.contracts.language import Language
from unrender.contracts.problem import Example
from unrender.evaluation.examples import labelled_examples, unseen_example
from unrender.evaluation.scoring import TOP_KS, Scores
from unrender.languages.drawing.language import Drawing
from unrender.search.solver import Solver
from unrender.seeds import Stream, random_state


class Seq2SeqDrawing(CanonicalOrder, Drawing):
    network = "benchmarks.rivals.seq2seq:Seq2SeqNetwork"


class StnDrawing(CanonicalOrder, Drawing):
    network = "benchmarks.rivals.stn:StnNetwork"


class CanonicalPaperDrawing(CanonicalOrder, PaperDrawing):
    pass


class CanonicalDrawing(CanonicalOrder, Drawing):
    pass


class Row(NamedTuple):
    """The `stages` of training share the time equally. Each is a list of settings."""

    name: str
    language: Language
    stages: Sequence[Sequence[str]]
    search: str = "h2mcts"
    unit: str = "states"


def _rates(adam: float, muon: float) -> str:
    return f"learner={{learning_rate: {adam}, matrix_learning_rate: {muon}}}"


# The rivals' steps are cheap beside making a scene, so they draw each one more often than `local.yaml` does.
_RIVAL = (
    "model={encoder: four_layers, side: 64, width: 32}",
    "learner.states_per_trace=4",
    "replay.samples_per_insert=4",
    "explorers.network_share=0",
)
_PAPER = (*_RIVAL, _rates(0.01, 0.03), "explorers.network_share=0.05")
_STN = (*_RIVAL, _rates(0.003, 0.03), "model.hidden=64")
_CE = (*_RIVAL, _rates(0.02, 0.01), "learner.states_per_trace=1", "explorers.simulations=1")
_RL = (*_CE, "model.loss=policy_gradient", "learner.batch_size=8")
ROWS = (
    Row("Seq2Seq(F) + CE", Seq2SeqDrawing(), [_CE], unit="programs"),
    Row("Seq2Seq(F) + RL", Seq2SeqDrawing(), [_RL], unit="programs"),
    Row("Seq2Seq(F) + CE-RL", Seq2SeqDrawing(), [_CE, _RL], unit="programs"),
    Row("STN + SMC", StnDrawing(), [_STN], search="smc"),
    Row("FM + canonical", CanonicalPaperDrawing(), [_PAPER]),
    Row("FM + H2MCTS", PaperDrawing(), [_PAPER]),
    Row(
        "FM + H2MCTS, ResNet-18",
        PaperDrawing(),
        [(*_PAPER, _rates(0.003, 0.01), "model={encoder: resnet18, width: 64}")],
    ),
    Row("Unrender + canonical", CanonicalDrawing(), [()]),
    Row("Unrender + H2MCTS", Drawing(), [()]),
)


class Measured(NamedTuple):
    """`exact` is the share within each of `TOP_KS`, and `f1` the mean over the best answers."""

    exact: list[float]
    f1: float


def main(arguments: Sequence[str] | None = None) -> None:
    parser = flags(__doc__)
    parser.add_argument("--data", type=Path, help="a folder of hand drawings, each with NAME.json beside it")
    parser.add_argument("--scenes", type=int, default=50, help="training scenes to score on, and as many unseen ones")
    parser.add_argument("--simulations", type=int, default=8, help="of H2MCTS, and particles of SMC")
    options = parser.parse_args(arguments)
    experiment, drawing = Experiment("table3", options.out, options.minutes, options.seed), Drawing()
    numbers = range(options.scenes)
    sets = {
        "training": [drawing.sample(random_state(options.seed, Stream.TRAINING, number)) for number in numbers],
        "unseen": [unseen_example(drawing, number) for number in numbers],
    }
    if options.data:
        sets["hand"] = [read() for read in labelled_examples(drawing, options.data).values()]
    lines, results = [], {}
    for row in ROWS:
        trained = experiment.kept(row.name, row.language, partial(_train, row, options.minutes, options.seed))
        scores = {}
        for name, examples in sets.items():
            shown = examples[: trained.examples] if name == "training" else examples
            source = options.data.resolve().name if name == "hand" else name
            key = f"{row.name} on {len(shown)} {source} at {options.simulations}"
            scores[name] = Measured(
                *experiment.cached(key, partial(_measure, row, trained, shown, options.simulations))
            )
        results[row.name] = scores
        lines.append([row.name, f"{trained.parameters:,}", f"{trained.states:,} {row.unit}", *_cells(scores).values()])
    sizes = ", ".join(f"{len(examples)} {name}" for name, examples in sets.items())
    note = (
        f"{options.minutes:g} CPU-minutes a model, seed {options.seed}, {options.simulations} simulations or "
        f"particles, no mirror images. Pictures: {sizes}.\nF1 is over the calls of the best answer. The rivals "
        "read 64 px pictures, with four convolutions unless named otherwise; Unrender reads 256 px."
    )
    experiment.write_table(["model", "parameters", "trained on", *_cells(scores)], lines, note)
    experiment.save_plot(_plot(results, f"Drawings, after {options.minutes:g} CPU-minutes of training each"))


def _train(row: Row, minutes: float, seed: int) -> Trained:
    """Later stages see new scenes. The examples counted are those of the first."""
    stage = partial(train, row.language, minutes=minutes / len(row.stages))
    trained = stage(row.stages[0], seed=seed)
    for number, settings in enumerate(row.stages[1:], 1):
        later = stage(settings, seed=seed + number, weights=trained.network.weights())
        trained = Trained(later.network, trained.states + later.states, trained.examples)
    return trained


def _measure(row: Row, trained: Trained, examples: Sequence[Example], simulations: int) -> Measured:
    scores, f1s = Scores(), []
    for example in examples:
        best = scores.add(
            Solver(
                row.language, trained.network, simulations=simulations, reflect=False, search=row.search, tune=False
            ),
            example,
        )
        f1s.append(call_f1(row.language, example.program, best.program))
    return Measured([scores.within(k) / len(examples) for k in TOP_KS], statistics.fmean(f1s))


def _cells(scores: Mapping[str, Measured]) -> dict[str, str]:
    cells = {f"{name} exact": f"{scores[name].exact[0]:.0%}" for name in ("training", "unseen")}
    if "hand" in scores:
        cells |= {f"hand top-{k}": f"{share:.0%}" for k, share in zip(TOP_KS, scores["hand"].exact, strict=True)}
    return cells | {f"{name} F1": f"{each.f1:.2f}" for name, each in scores.items()}


def _plot(results: Mapping[str, Mapping[str, Measured]], title: str) -> Figure:
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    figure.suptitle(title)
    exact, f1 = figure.subplots(1, 2, sharey=True)
    sets = list(next(iter(results.values())))
    for index, name in enumerate(sets):
        places = np.arange(len(results)) + (index - (len(sets) - 1) / 2) * 0.28
        column = [scores[name] for scores in results.values()]
        exact.bar_label(exact.barh(places, [100 * each.exact[0] for each in column], 0.28), fmt=" %.0f", fontsize=8)
        f1.bar_label(f1.barh(places, [each.f1 for each in column], 0.28, label=name), fmt=" %.2f", fontsize=8)
    exact.set(xlabel="exact at top-1 (%)", xlim=(0, 110), yticks=range(len(results)), yticklabels=list(results))
    f1.set(xlabel="F1 over calls", xlim=(0, 1.1))
    f1.invert_yaxis()
    f1.legend(title="pictures", loc="upper right")
    return figure


if __name__ == "__main__":
    main()
