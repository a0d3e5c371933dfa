"""Plots `metrics.jsonl`: the accuracy of each module's heads over the steps, as in the paper's Figure 10."""

import io
import json
import logging
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from unrender.errors import UnrenderError
from unrender.files import check_version, naming, write_atomically

_NEWEST_FORMAT = 1
_SUFFIXES = (".png", ".svg", ".pdf")
_MAX_POINTS = 200
_log = logging.getLogger(__name__)

Curves = dict[str, dict[str, list[tuple[int, float]]]]
"""For each panel and each line in it, values by step."""


def read_curves(path: Path) -> Curves:
    """Leaves out lines that a crash cut short, and steps that the run later took back."""
    curves: Curves = defaultdict(lambda: defaultdict(list))
    with naming(path), path.open("rb") as file:
        for number, text in enumerate(file, 1):
            try:
                line = json.loads(text)
                check_version("metrics", line["format_version"], _NEWEST_FORMAT)
                step, values = int(line["step"]), _plotted(line)
            except (ValueError, KeyError, TypeError, AttributeError):
                _log.warning("%s: line %d is damaged, and is left out", path, number)
                continue
            for (panel, name), value in values.items():
                points = curves[panel][name]
                while points and points[-1][0] >= step:
                    points.pop()
                points.append((step, value))
        if not curves:
            raise UnrenderError("no training is recorded yet")
    return curves


def _plotted(line: dict[str, Any]) -> dict[tuple[str, str], float]:
    if "loss" not in line:  # before the first step
        return {}
    values = {("loss", ""): line["loss"]}
    for name, accuracy in line.get("head_accuracy", {}).items():
        module, _, head = name.partition(".")
        values[f"{module}: accuracy", head] = accuracy
    if "solve_rate" in line:
        values["unseen problems solved", ""] = line["solve_rate"]
    values["states a second", ""] = line["throughput"]["learner"]
    values |= {("share of time waiting", role): share for role, share in line["wait_share"].items()}
    return {key: float(value) for key, value in values.items()}


def plot_curves(path: Path, output: Path) -> None:
    if output.suffix.lower() not in _SUFFIXES:
        raise UnrenderError(f"{output}: a plot is one of {', '.join(_SUFFIXES)}")
    curves = read_curves(path)
    rows = math.ceil(len(curves) / 4)
    figure = Figure(figsize=(15, 3.2 * rows), layout="constrained")
    for index, panel in enumerate(sorted(curves, key=lambda title: "accuracy" not in title), 1):
        axes = figure.add_subplot(rows, 4, index, title=panel, xlabel="step")
        for name, points in curves[panel].items():
            means = [part.mean(0) for part in np.array_split(np.array(points), min(len(points), _MAX_POINTS))]
            axes.plot(*np.transpose(means), label=name, marker="." if len(means) < 20 else None)
        axes.set_ylim(0, None if panel in ("loss", "states a second") else 1.02)
        axes.grid(alpha=0.3)
        if any(curves[panel]):
            axes.legend()
    file = io.BytesIO()
    figure.savefig(file, format=output.suffix.lower()[1:], dpi=100)
    write_atomically(output, file.getvalue())
