"""Finds which way is up, with a small network that scores each pose. `tools/fit_up.py` makes its weights."""

import math
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from unrender.arrays import Array
from unrender.languages.shape.options import AXES
from unrender.languages.shape.reading.pose_features import pose_features

WEIGHTS = Path(__file__).with_name("up.safetensors")
MIN_ODDS = 30
"""Most files follow their format, so another axis must be this many times as likely."""


@cache
def _weights() -> dict[str, Array]:
    return load_file(WEIGHTS)


def up_score(cells: Array, up: str) -> float:
    """The log odds that `cells` are furniture with that axis up, against their being no furniture."""
    weights = _weights()
    hidden = np.maximum(pose_features(cells, up) @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
    return float(np.logaddexp.reduce(hidden @ weights["output.weight"] + weights["output.bias"]))


def found_up(cells: Array, expected: str, min_odds: float = MIN_ODDS) -> str:
    """The `expected` axis, unless `cells` look like furniture with another one up, and `min_odds` times more so."""
    if (score := up_score(cells, expected)) > math.log(MIN_ODDS):
        return expected
    best_score, best = max((up_score(cells, up), up) for up in AXES if up != expected)
    return best if best_score > max(0, score + math.log(min_odds)) else expected


def note_on_up(up: str, usual_up: str) -> tuple[str, ...]:
    note = f"{up} seems to be up, though {usual_up} is usual for such input; --up {usual_up} reads it as it is"
    return () if up == usual_up else (note,)
