from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import run_command
from unrender.actors.launch import Launch
from unrender.deploy.cluster_file import load_config
from unrender.languages.drawing.grammar import circle
from unrender.languages.drawing.sampling.hand import draw_by_hand
from unrender.pictures.images import to_png
from unrender.search.traces import guided_trace

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="the real data is not here")

SMALL = (
    "model={width: 32, target_blocks: 1, state_blocks: 1, pair_width: 16}",
    "replay.min_traces=64",
    "explorers.network_share=0.05",
    "evaluator={problems: 30, interval_steps: 100}",
    "metrics={interval_seconds: 1, port: 0}",
)
"""Overrides for a run that learns something in half a minute."""
TINY_MODEL = {"width": 16, "target_blocks": 0, "state_blocks": 0, "pair_width": 8}
TINY = (
    f"model={TINY_MODEL}",
    "learner={batch_size: 4, steps_per_call: 2}",
    "replay.min_traces=8",
    "explorers={traces_per_call: 4, max_weight_age_steps: 6, network_share: 0.05}",
    "evaluator={problems: 2, interval_steps: 12}",
    "metrics={interval_seconds: 0.5, port: 0}",
)
"""Overrides for a run that only has to go through its motions."""
EASY = [circle((4, 11), 1), circle((10, 5), 1)]


def unrender(*arguments, status=0, timeout=300, **options):
    result = run_command(list(map(str, arguments)), timeout, **options)
    assert result.returncode == status, result.stderr
    return result


def serial(language, folder, *settings, **options):
    return Launch(language, load_config("local.yaml", [*TINY, "mode=serial", *settings]), folder, **options)


def traces(language, count, seed=0):
    rng = np.random.default_rng(seed)
    return [guided_trace(language, language.sample(rng), 2, rng) for _ in range(count)]


def sketch(path, calls=EASY):
    path.write_bytes(to_png(255 - draw_by_hand(calls, np.random.default_rng(1))))
    return path


def same_arrays(a, b):
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)
