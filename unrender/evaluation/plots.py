"""Draws the curves of one run, with a line for each head as in the paper's Figure 10, or those of several together."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from unrender.errors import UnrenderError
from unrender.evaluation.curves import Curves, Points, is_score

_SUFFIXES = (".png", ".svg", ".pdf")
_MAX_POINTS = 200
_COLUMNS = 4
_STYLES = ("-", "--", ":", "-.")


def plot_curves(runs: Mapping[str, Curves], output: Path) -> bytes:
    """The content of a file of that name."""
    if output.suffix.lower() not in _SUFFIXES:
        raise UnrenderError(f"{output}: a plot is one of {', '.join(_SUFFIXES)}")
    file = io.BytesIO()
    draw(runs).savefig(file, format=output.suffix.lower()[1:], dpi=100)
    return file.getvalue()


def draw(runs: Mapping[str, Curves]) -> Figure:
    """Scores come first. With several runs, each has a colour, and one line in a panel."""
    several = len(runs) > 1
    shown = [_one_line_each(curves) if several else curves for curves in runs.values()]
    looks = [_look(index) for index in range(len(runs))]
    panels = sorted(dict.fromkeys(panel for curves in shown for panel in curves), key=_place)
    rows = math.ceil(len(panels) / _COLUMNS)
    figure = Figure(figsize=(15, 3.2 * rows), layout="constrained")
    for index, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, _COLUMNS, index, title=panel, xlabel="step")
        for curves, look in zip(shown, looks, strict=True):
            for name, points in curves.get(panel, {}).items():
                _draw_line(axes, points, is_score(panel), {"label": name, **(look if several else {})})
        axes.set_xlim(left=0)
        axes.set_ylim(0, None if panel in ("loss", "states a second") or is_score(panel) else 1.02)
        axes.grid(alpha=0.3)
        if not several and any(shown[0][panel]):
            axes.legend()
    if several:
        labels = [name.replace("$", r"\$") for name in runs]
        handles = [Line2D([], [], **look) for look in looks]
        figure.legend(handles, labels, loc="outside upper center", ncols=_COLUMNS)
    return figure


def _look(run: int) -> dict[str, Any]:
    return {"color": f"C{run % 10}", "linestyle": _STYLES[run // 10 % len(_STYLES)]}


def _draw_line(axes: Axes, points: Points, are_scores: bool, look: Mapping[str, str]) -> None:
    """Every score is a point of its own. Other values are averaged down to a few hundred."""
    if are_scores:
        (line,) = axes.plot(*np.transpose(points), marker="o", markersize=4, linewidth=0.6, clip_on=False)
    else:
        means = [part.mean(0) for part in np.array_split(np.array(points), min(len(points), _MAX_POINTS))]
        (line,) = axes.plot(*np.transpose(means), marker="." if len(means) < 20 else None)
    line.set(**look)


def _place(panel: str) -> tuple[bool, bool, bool, bool]:
    return not panel.startswith("validation."), not is_score(panel), panel != "loss", "accuracy" not in panel


def _one_line_each(curves: Curves) -> Curves:
    """Averages a module's heads, and gives any other named line a panel of its own."""
    single: Curves = {}
    for panel, lines in curves.items():
        if panel.endswith(": accuracy"):
            by_step = defaultdict(list)
            for step, value in (point for points in lines.values() for point in points):
                by_step[step].append(value)
            single[panel] = {"": [(step, fmean(values)) for step, values in sorted(by_step.items())]}
        else:
            single |= {f"{name}: {panel}" if name else panel: {"": points} for name, points in lines.items()}
    return single
