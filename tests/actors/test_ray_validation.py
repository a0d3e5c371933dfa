"""`--validate` and `unrender export` on a run whose workers are Ray actors."""

import pytest

from benchmarks.runs import Run
from tests.support.helpers import TINY, sketch
from unrender.cli import runs
from unrender.models.model_file import load_model


@pytest.mark.ray
@pytest.mark.slow
def test_a_live_run_scores_a_folder_and_saves_for_an_export(tmp_path):
    (folder := tmp_path / "data").mkdir()
    sketch(folder / "a.png")
    few = ["explorers={count: 1, network_share: 0}", "replay.shards=1", "learner.batchers=0"]
    settings = [f"evaluator={{problems: 0, data: {folder}}}", "faults.checkpoint_seconds=9999", "schedule.steps=100000"]
    with Run(tmp_path / "run", "local.yaml", *TINY, *few, *settings) as run:
        line = run.until(lambda line: "validation.mean_fit" in line.get("score", {}), "a score", 400)
        runs.export(run.folder, tmp_path / "newest.safetensors")
        runs.export(run.folder, tmp_path / "best.safetensors", best=True)
        run.interrupt()
    assert load_model(tmp_path / "newest.safetensors").steps >= line["step"]
    scored = {evaluation["step"] for line in run.lines() for evaluation in line.get("evaluations", [])}
    assert load_model(tmp_path / "best.safetensors").steps in scored
