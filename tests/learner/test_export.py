"""Which checkpoints stay, what an export records, and which files it may replace."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import unrender
from tests.support.helpers import ROOT
from unrender.cli import runs
from unrender.errors import UnrenderError
from unrender.learner.best import BestCheckpoint, best_path
from unrender.learner.checkpoint import BestScore, Checkpoint, Checkpoints, Progress
from unrender.learner.export import export
from unrender.learner.origin import origin_of
from unrender.models.model_file import Model, load_model, save_model

OLD_RUN = ROOT / "tests" / "stored" / "v1" / "run"


def model_of(step, value=0):
    return Model("drawing", {}, {"weight": np.float32([step, value])}, step)


def save(run_dir, *steps, run_id="ours", keep=3, finished=False, settings=None):
    checkpoints = Checkpoints(run_dir, keep, origin_of(run_dir, run_id, settings))
    for step in steps:
        progress = Progress(run_id, step=step, finished=finished)
        checkpoints.save(Checkpoint(model_of(step, len(run_id)), {}, progress))
    return run_dir


def kept_steps(run_dir):
    return sorted(int(path.stem[5:]) for path in run_dir.glob("checkpoints/step-*"))


def score(value, digest="one"):
    return BestScore("f1", value, "2 problems", digest)


def test_finished_weights_stay_even_if_their_step_is_saved_again(tmp_path):
    save(tmp_path, 1, 2)
    save(tmp_path, 3, finished=True)
    save(tmp_path, 3, 4, 5, 6, 7, keep=2)
    assert kept_steps(tmp_path) == [3, 6, 7]


def test_the_last_checkpoint_of_version_1_stays(tmp_path):
    run = shutil.copytree(OLD_RUN, tmp_path / "run")
    shutil.copy(Checkpoints(run).path(200), Checkpoints(run).path(100))
    assert kept_steps(save(run, 201, 202, 203, 204)) == [200, 202, 203, 204]


def test_any_checkpoint_is_exported_with_the_settings_that_trained_it_but_no_password(tmp_path):
    url = "redis://user:secret@host:1/0?password=secret"
    run = save(tmp_path / "run", 1, settings={"seed": 5, "options": {"up": "z"}, "replay": {"url": url}})
    save(run, 2, settings={"seed": 6})
    moved = shutil.copy(Checkpoints(run).path(1), tmp_path / "moved.safetensors")
    runs.export(moved, output := tmp_path / "model.safetensors")
    origin = (model := load_model(output)).origin
    assert (model.steps, origin.run_id, origin.run_name, origin.seed) == (1, "ours", "run", 5)
    assert (origin.settings["options"], origin.version) == ({"up": "z"}, unrender.__version__)
    assert b"secret" not in output.read_bytes() + moved.read_bytes()


def test_a_checkpoint_of_version_1_takes_its_settings_from_its_run(tmp_path):
    run = shutil.copytree(OLD_RUN, tmp_path / "run")
    (run / "train.log").touch()
    (run / "config.yaml").write_text("seed: 7\nreplay: {url: 'redis://:secret@host'}")
    runs.export(Checkpoints(run).path(200), output := tmp_path / "model.safetensors")
    assert load_model(output).origin.seed == 7 and b"secret" not in output.read_bytes()


def _export_of_a_copy(run, output):
    copy = shutil.copytree(run, run.parent / "copy" / run.name)
    checkpoint = Checkpoint(model_of(1, 99), {}, Progress("ours", step=1))
    Checkpoints(copy, 9, origin_of(copy, "ours", None)).save(checkpoint)
    export(Checkpoints(copy).path(1), output)


OTHER_FILES = {
    "another run's export": lambda run, output: export(save(run.parent / "x" / "run", 1, run_id="theirs"), output),
    "an export of a copy that trained on": _export_of_a_copy,
    "a model that names no run": lambda run, output: save_model(output, model_of(1, 99)),
    "a newer export of this run": lambda run, output: export(run, output),
    "a checkpoint of this run": lambda run, output: shutil.copy(Checkpoints(run).path(1), output),
    "another run's checkpoint": lambda run, output: shutil.copy(Checkpoints(OLD_RUN).path(200), output),
    "a file of another program": lambda run, output: output.write_text("notes"),
}


@pytest.mark.parametrize("write", OTHER_FILES.values(), ids=OTHER_FILES)
def test_only_force_replaces_what_is_not_an_older_export_of_the_run(tmp_path, write):
    run, output = save(tmp_path / "run", 1, 2, 3), tmp_path / "model.safetensors"
    write(run, output)
    before = output.read_bytes()
    with pytest.raises(UnrenderError, match=r"model\.safetensors holds .*--force"):
        runs.export(Checkpoints(run).path(2), output)
    assert output.read_bytes() == before
    runs.export(Checkpoints(run).path(2), output, force=True)
    assert load_model(output).steps == 2


def test_an_export_replaces_an_older_or_equal_one_of_its_run(tmp_path):
    run, output = save(tmp_path / "run", 1), tmp_path / "model.safetensors"
    save_model(output, replace(Checkpoints(run).latest().model, origin=None))  # as earlier releases wrote it
    assert [export(save(run, step), output).steps for step in (2, 3, 3)] == [2, 3, 3]


def test_not_even_force_writes_among_the_runs_checkpoints(tmp_path):
    with pytest.raises(UnrenderError, match="outside the run's checkpoints"):
        runs.export(save(tmp_path, 1, 2), Checkpoints(tmp_path).path(1), force=True)


def test_best_needs_a_run_that_has_a_score(tmp_path):
    output = tmp_path / "model.safetensors"
    with pytest.raises(UnrenderError, match="no best checkpoint"):
        runs.export(save(tmp_path, 1), output, best=True)
    with pytest.raises(UnrenderError, match="give the run directory"):
        runs.export(Checkpoints(tmp_path).path(1), output, best=True)


def test_the_best_on_other_problems_is_kept_and_comes_back_with_them(tmp_path):
    def offer(step, value, digest):
        BestCheckpoint(tmp_path, origin_of(tmp_path, "ours", None)).offer(model_of(step), score(value, digest))
        runs.export(tmp_path, tmp_path / "model.safetensors", best=True, force=True)
        return load_model(tmp_path / "model.safetensors").steps

    offers = [(1, 0.9, "a"), (2, 0.8, "a"), (3, 0.2, "b"), (4, 0.3, "b"), (5, 0.5, "a"), (6, 0.1, "b")]
    assert [offer(*arguments) for arguments in offers] == [1, 1, 3, 4, 1, 4]


def test_a_best_that_is_damaged_or_of_another_run_is_set_aside(tmp_path):
    BestCheckpoint(tmp_path, origin_of(tmp_path, "theirs", None)).offer(model_of(1), score(1))
    assert BestCheckpoint(tmp_path, origin_of(tmp_path, "ours", None)).kept is None
    best_path(tmp_path).write_bytes(b"x")
    assert BestCheckpoint(tmp_path, origin_of(tmp_path, "ours", None)).kept is None
    names = {path.name for path in tmp_path.glob("checkpoints/*")}
    assert names == {"best-of-run-theirs.safetensors", "best.damaged"}
