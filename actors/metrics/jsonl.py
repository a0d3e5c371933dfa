"""`metrics.jsonl`, which gets one line with the value of every metric for each reporting interval."""

import json
import math
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from prometheus_client import CollectorRegistry

from unrender.actors.metrics.definitions import NAMESPACE
from unrender.files import naming

FORMAT_VERSION = 1
MetricsLine: TypeAlias = dict[str, Any]
"""One line of the file. Names have no prefix, and a value that is not known yet is left out.

A metric with labels is a map whose keys are the labels' values, joined by dots. `evaluations` lists those
that have ended since the line before, each with its own `step`.
"""
Scores: TypeAlias = Mapping[str, Mapping[str, float]]
"""The measures of one evaluation, by data (`synthetic` or `validation`) and name. Each set's main measure is first."""


class MetricsFile:
    def __init__(self, path: Path) -> None:
        """Opens the file for appending. If a killed run left half a line, the next line starts after it."""
        self._path = path
        with naming(path), path.open("ab+") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.write(b"\n")

    def append(self, step: int, registry: CollectorRegistry, evaluations: Sequence[tuple[int, Scores]]) -> MetricsLine:
        """Writes a line with the registry's current values, and returns it. Each evaluation comes with its step."""
        line = {"format_version": FORMAT_VERSION, "step": step, "time": round(time.time(), 3), **_values(registry)}
        if evaluations:
            line["evaluations"] = [_evaluation(*evaluation) for evaluation in evaluations]
        with naming(self._path), self._path.open("a") as file:
            file.write(json.dumps(line, separators=(",", ":")) + "\n")
        return line


def _evaluation(step: int, scores: Scores) -> dict[str, Any]:
    return {"step": step} | {
        data: {name: _rounded(float(value)) for name, value in measures.items() if math.isfinite(value)}
        for data, measures in scores.items()
    }


def _values(registry: CollectorRegistry) -> MetricsLine:
    values: MetricsLine = {}
    for family in registry.collect():
        for sample in family.samples:
            if not math.isfinite(sample.value):
                continue
            name = sample.name.removeprefix(f"{NAMESPACE}_")
            if sample.labels:
                values.setdefault(name, {})[".".join(sample.labels.values())] = _rounded(sample.value)
            else:
                values[name] = _rounded(sample.value)
    return values


def _rounded(value: float) -> float:
    """Keeps five significant digits, but all whole digits of a count or a Unix time."""
    return int(value) if value.is_integer() or value > 1e6 else float(f"{value:.5g}")
