"""What the experiments share: their flags, equal training time for every model, and a results folder that resumes."""

import argparse
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from matplotlib.figure import Figure

from benchmarks.paper.training import TrainedModel, train
from unrender.contracts.language import Language
from unrender.files import write_atomically

_Result = TypeVar("_Result")


def argument_parser(description: str | None, minutes: float) -> argparse.ArgumentParser:
    """A parser with the flags that every experiment takes. `minutes` is the default of `--minutes`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--minutes", type=float, default=minutes, help="time on one core for each model or search")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/paper"), help="for the table, the plot and the runs")
    return parser


class Experiment:
    """Writes NAME.md and NAME.png into `out`, and keeps its work in NAME/runs and NAME/scores.

    Work is found again by its row, minutes and seed. Nothing else is in that key, so delete the folder NAME after
    changing a model.
    """

    def __init__(self, name: str, out: Path, minutes: float, seed: int) -> None:
        torch.set_num_threads(1)
        self.minutes = minutes
        self.seed = seed
        self._folder = out / name

    def train(self, row: str, language: Language, *stages: Sequence[str]) -> TrainedModel:
        """Trains the row's model, or as much of it as is still to do.

        A stage is a list of KEY=VALUE overrides of `local.yaml`, and the stages share the time equally. A later one is
        a new run from the weights of the one before, with the next seed, so that it sees new examples. The result
        counts the states of all stages, and the examples of the first.
        """
        models: list[TrainedModel] = []
        for index, settings in enumerate(stages):
            run_dir = self._folder / "runs" / self._key(f"{row} stage {index + 1}" if len(stages) > 1 else row)
            init = models[-1].model_file if models else None
            models.append(train(language, settings, run_dir, self.minutes / len(stages), self.seed + index, init))
        return models[-1]._replace(states=sum(model.states for model in models), examples=models[0].examples)

    def cached(self, row: str, kind: Callable[..., _Result], measure: Callable[[], Sequence[object]]) -> _Result:
        """Measures the row only once. The result is a named tuple of that `kind`, whose fields JSON can hold."""
        path = self._folder / "scores" / f"{self._key(row)}.json"
        if not path.exists():
            write_atomically(path, json.dumps(measure()).encode())
        return kind(*json.loads(path.read_text()))

    def write_table(self, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> None:
        """Writes the table with the note below it, and prints them too."""
        text = _markdown_table(header, rows) + (f"\n{note}\n" if note else "")
        write_atomically(self._folder.with_suffix(".md"), text.encode())
        print(text)

    def save_plot(self, figure: Figure) -> None:
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=100)
        write_atomically(self._folder.with_suffix(".png"), file.getvalue())

    def _key(self, row: str) -> str:
        name = re.sub(r"\W+", "-", row.lower()).strip("-")
        return f"{name}.{self.minutes:g}min.seed{self.seed}"


def _markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:], ""])
