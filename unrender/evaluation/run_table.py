"""The tables of `unrender plot`: the settings in which runs differ, and their final scores."""

import json
import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from unrender.evaluation.curves import Curves, is_score

_UNKNOWN = "-"


class Run(NamedTuple):
    name: str
    settings: Mapping[str, Any]
    """By dotted key. Empty if the run has no record of them."""
    curves: Curves

    @property
    def step(self) -> int:
        return max(points[-1][0] for lines in self.curves.values() for points in lines.values())

    @property
    def scored_step(self) -> int | None:
        return max((lines[""][-1][0] for panel, lines in self.curves.items() if is_score(panel)), default=None)

    @property
    def scores(self) -> dict[str, float]:
        """Those of the last evaluation."""
        last = {panel: lines[""][-1] for panel, lines in self.curves.items() if is_score(panel)}
        return {panel: value for panel, (step, value) in last.items() if step == self.scored_step}


def tables(runs: Sequence[Run]) -> str:
    """A row for each run. If some differ only in their seed, a second table has their mean and standard deviation."""
    settings = _differences(runs)
    measures = list(dict.fromkeys(name for run in runs for name in run.scores))
    measures.sort(key=lambda name: not name.startswith("validation."))
    rows = [["run", *settings[0], "step", "scored step", *measures]]
    groups: dict[tuple[str, ...], list[Run]] = {}
    for run, values in zip(runs, settings, strict=True):
        scores = [f"{run.scores[name]:.3f}" if name in run.scores else _UNKNOWN for name in measures]
        scored_step = _UNKNOWN if run.scored_step is None else str(run.scored_step)
        rows.append([run.name, *values.values(), str(run.step), scored_step, *scores])
        if run.settings:
            groups.setdefault(tuple(value for key, value in values.items() if key != "seed"), []).append(run)
    if "seed" not in settings[0] or not measures or all(len(group) == 1 for group in groups.values()):
        return _in_columns(rows)
    means = [[*(key for key in settings[0] if key != "seed"), "runs", *measures]]
    means += [
        [*shared, str(len(group)), *(_mean(group, name) for name in measures)] for shared, group in groups.items()
    ]
    return f"{_in_columns(rows)}\n\nMean and standard deviation over seeds:\n{_in_columns(means)}"


def _differences(runs: Sequence[Run]) -> list[dict[str, str]]:
    """Each run's values of the keys that differ. A missing key is a difference only if it is an option."""
    flat = [{key: _shown(value) for key, value in run.settings.items()} for run in runs]
    differing = []
    for key in dict.fromkeys(key for values in flat for key in values):
        known = [values for values in flat if key in values or (values and key.startswith("options."))]
        if len({values.get(key) for values in known}) > 1:
            differing.append(key)
    return [{key: values.get(key, _UNKNOWN) for key in differing} for values in flat]


def _shown(value: object) -> str:
    if isinstance(value, float):  # so that 2.0 equals 2
        return str(value).removesuffix(".0")
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _mean(runs: Sequence[Run], measure: str) -> str:
    values = [run.scores[measure] for run in runs if measure in run.scores]
    if not values:
        return _UNKNOWN
    spread = f" +- {statistics.stdev(values):.3f}" if len(values) > 1 else ""
    return f"{statistics.fmean(values):.3f}{spread}" + (f" (of {len(values)})" if len(values) < len(runs) else "")


def _in_columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
