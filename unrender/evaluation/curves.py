"""Reads `metrics.jsonl` as curves over the steps: scores, loss, speed, and the accuracy of each module's heads."""

import json
import logging
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeAlias

from unrender.errors import UnrenderError
from unrender.files import check_version, naming

_NEWEST_FORMAT = 1
_DATA_SETS = ("validation", "synthetic")
_log = logging.getLogger(__name__)

Points: TypeAlias = list[tuple[int, float]]
Curves: TypeAlias = dict[str, dict[str, Points]]
"""For each panel and each line in it, values by step. A panel's only line has no name."""
_Values: TypeAlias = dict[tuple[str, str], tuple[int, float]]
"""The points that one line of the file adds, by panel and name."""


def is_score(panel: str) -> bool:
    """A score's panel is named as in `validation.f1`, and its points are at the steps that were scored."""
    return panel.partition(".")[0] in _DATA_SETS


def read_curves(path: Path, interval_steps: int = 1) -> Curves:
    """Leaves out lines that a crash cut short, and steps that the run later took back.

    `interval_steps` is the run's `evaluator.interval_steps`, which helps to place scores that record no step.
    """
    curves: Curves = defaultdict(lambda: defaultdict(list))
    undated = _UndatedScores(interval_steps)
    with naming(path), path.open("rb") as file:
        for number, text in enumerate(file, 1):
            try:
                line = json.loads(text)
                check_version("metrics", line["format_version"], _NEWEST_FORMAT)
                step, values = int(line["step"]), [_training(line), undated.new_in(line), *_evaluations(line)]
            except (ValueError, KeyError, TypeError, AttributeError):
                _log.warning("%s: line %d is damaged, and is left out", path, number)
                continue
            for lines in curves.values():
                for points in lines.values():
                    _take_back(points, step + 1)
            for (panel, name), point in (item for group in values for item in group.items()):
                _take_back(curves[panel][name], point[0])
                curves[panel][name].append(point)
        kept = {panel: {name: points for name, points in lines.items() if points} for panel, lines in curves.items()}
        if not any(kept.values()):
            raise UnrenderError("no training is recorded yet")
    return {panel: lines for panel, lines in kept.items() if lines}


def has_score(path: Path, step: int) -> bool:
    """Whether the file holds a score of the weights of that step."""
    try:
        curves = read_curves(path)
    except UnrenderError:
        return False
    return any(at == step for panel, lines in curves.items() if is_score(panel) for at, _ in lines[""])


def _take_back(points: Points, first_step: int) -> None:
    while points and points[-1][0] >= first_step:
        points.pop()


def _training(line: dict[str, Any]) -> _Values:
    if "loss" not in line or not line["throughput"]["learner"]:  # the line's interval had no step
        return {}
    values = {("loss", ""): line["loss"], ("states a second", ""): line["throughput"]["learner"]}
    values |= {("share of time waiting", role): share for role, share in line["wait_share"].items()}
    if "adapt_best_fit" in line:
        values["mean best fit", ""] = line["adapt_best_fit"]
    for name, accuracy in line.get("head_accuracy", {}).items():
        module, _, head = name.partition(".")
        values[f"{module}: accuracy", head] = accuracy
    return {key: (int(line["step"]), float(value)) for key, value in values.items()}


def _evaluations(line: dict[str, Any]) -> list[_Values]:
    return [
        {
            (f"{data}.{measure}", ""): (int(evaluation["step"]), float(value))
            for data in _DATA_SETS
            for measure, value in evaluation.get(data, {}).items()
        }
        for evaluation in line.get("evaluations", [])
    ]


class _UndatedScores:
    """Finds the evaluations in lines that only repeat the newest `solve_rate`, with no `scored_step`.

    A new value is a new score. It is of the last multiple of `interval_steps` before the evaluator set to work.
    """

    def __init__(self, interval_steps: int) -> None:
        self._interval_steps = interval_steps
        self._rate: float | None = None
        self._busy_since: int | None = None

    def new_in(self, line: dict[str, Any]) -> _Values:
        step, is_busy = int(line["step"]), line.get("throughput", {}).get("evaluator")
        began = step if self._busy_since is None else min(step, self._busy_since)
        rate = None if "scored_step" in line else line.get("solve_rate")
        is_new, self._rate = rate not in (None, self._rate), rate
        self._busy_since = began if is_busy and not is_new else None
        if rate is None or not is_new:
            return {}
        return {("synthetic.solve_rate", ""): (began - began % self._interval_steps or began, float(rate))}
