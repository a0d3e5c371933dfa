"""What a launch records of its settings, and what it says when they change."""

import hashlib
import json
import shutil

import pytest
import yaml

from tests.support.helpers import TINY, serial
from tests.support.runs import metrics_lines
from unrender.actors.launch import Launch
from unrender.cli import runs
from unrender.deploy.cluster_file import load_config
from unrender.deploy.run_settings import recorded_settings
from unrender.errors import UnrenderError
from unrender.learner.export import export

QUICK = ("evaluator.problems=0", "explorers.network_share=0", "schedule.warmup_steps=0")
OWN_FILE = "# my experiment\nseed: 3\non_cpu:\n  learner: {weight_decay: 0.01}\n"


def train(language, folder, steps, *settings, **options):
    serial(language, folder, *QUICK, f"schedule.steps={steps}", *settings, **options).run()


def train_from_its_config(language, folder, steps):
    path = folder / "config.yaml"
    config = load_config(str(path), [*TINY, *QUICK, "mode=serial", f"schedule.steps={steps}"])
    Launch(language, config, folder, cluster_file=path).run()


@pytest.fixture(scope="module")
def original_run(drawing, tmp_path_factory):
    train(drawing, folder := tmp_path_factory.mktemp("settings") / "run", 2)
    return folder


@pytest.fixture(params=["with a record", "with config.yaml alone"])
def run(original_run, tmp_path, request):
    folder = shutil.copytree(original_run, tmp_path / "run")
    if request.param != "with a record":
        (folder / "last-launch.json").unlink()
    return folder


def test_a_cluster_file_in_the_run_directory_stays_as_written(drawing, tmp_path):
    (tmp_path / "config.yaml").write_text(OWN_FILE)
    train_from_its_config(drawing, tmp_path, 2)
    assert recorded_settings(tmp_path)["learner"]["weight_decay"] == 0.01
    train(drawing, tmp_path, 4)
    assert (tmp_path / "config.yaml").read_text() == OWN_FILE


def test_an_edit_to_the_runs_config_stays(drawing, run):
    path = run / "config.yaml"
    path.write_text(edited := path.read_text().replace("weight_decay: 0.05", "weight_decay: 0.02"))
    train_from_its_config(drawing, run, 4)
    assert path.read_text() == edited
    assert recorded_settings(run)["schedule"]["steps"] == 4


def test_a_resume_names_each_changed_key_and_updates_the_config(drawing, run, caplog):
    train(drawing, run, 4, "learner.learning_rate=0.001", "explorers.search_depth=3")
    (message,) = [message for message in caplog.messages if "differ" in message]
    assert [line.strip() for line in message.splitlines()[1:]] == [
        "explorers.search_depth was unset and is now 3",
        "learner.learning_rate was 0.003 and is now 0.001",
        "schedule.steps was 2 and is now 4",
    ]
    assert yaml.safe_load((run / "config.yaml").read_text()) == recorded_settings(run)


def test_changed_settings_for_a_complete_run_are_an_error(drawing, run):
    before = recorded_settings(run)
    with pytest.raises(UnrenderError, match=r"(?s)complete at step 2.*seed was 0 and is now 1.*another --run-dir"):
        train(drawing, run, 2, "seed=1")
    assert recorded_settings(run) == before


def test_what_the_machine_decides_is_no_change(drawing, run):
    for path in (run / "config.yaml", *run.glob("last-launch.json")):
        path.write_text(path.read_text().replace('"threads": 1', '"threads": 3').replace("threads: 1", "threads: 3"))
    train(drawing, run, 2)
    with pytest.raises(UnrenderError, match=r"learner\.threads was 3 and is now 1"):
        train(drawing, run, 2, "learner.threads=1")


@pytest.mark.parametrize(("text", "cause"), [("[1]", "move it away"), (json.dumps({"format_version": 9}), "newer")])
def test_a_record_that_cannot_be_read_is_named(tmp_path, text, cause):
    (tmp_path / "last-launch.json").write_text(text)
    with pytest.raises(UnrenderError, match=rf"last-launch\.json: .*{cause}"):
        recorded_settings(tmp_path)


def test_a_run_from_trained_weights_has_lower_rates_also_when_it_resumes(drawing, original_run, tmp_path):
    export(original_run, model := tmp_path / "model.safetensors")
    train(drawing, tmp_path / "run", 2, "schedule.decay_share=0.01", init=model)
    assert metrics_lines(tmp_path / "run")[-1]["learning_rate"] == pytest.approx(0.00003)
    resumed = serial(drawing, tmp_path / "run").plan().config.learner
    assert (resumed.learning_rate, resumed.matrix_learning_rate) == (0.00003, 0.0001)
    from_its_config = load_config(str(tmp_path / "run" / "config.yaml")).for_fine_tuning().learner
    assert from_its_config.learning_rate == 0.00003
    (tmp_path / "run" / "last-launch.json").unlink()  # a run with no record goes on at the rates that it is given
    assert serial(drawing, tmp_path / "run").plan().config.learner.learning_rate == 0.003


def test_a_new_run_in_the_folder_does_not_continue_the_old_ones_metrics(drawing, original_run, tmp_path):
    run = shutil.copytree(original_run, tmp_path / "run", ignore=shutil.ignore_patterns("checkpoints"))
    train(drawing, run, 2)
    assert metrics_lines(run / "earlier-1") == metrics_lines(original_run)
    assert metrics_lines(run)[0]["time"] > metrics_lines(original_run)[-1]["time"]
    assert [len(list(folder.glob("tensorboard/*"))) for folder in (run, run / "earlier-1")] == [1, 1]


def test_another_releases_default_is_no_error_for_a_complete_run(drawing, original_run, tmp_path, caplog):
    run = shutil.copytree(original_run, tmp_path / "run", ignore=shutil.ignore_patterns("last-launch.json"))
    (run / "config.yaml").write_text(
        (run / "config.yaml").read_text().replace("weight_decay: 0.05", "weight_decay: 0.1")
    )
    train(drawing, run, 2)
    assert "learner.weight_decay was 0.1 and is now 0.05" in caplog.text


def test_plot_tells_runs_apart_by_their_first_weights(drawing, original_run, tmp_path, capsys):
    export(original_run, model := tmp_path / "model.safetensors")
    train(drawing, tmp_path / "run", 2, "learner.fine_tuning_share=1", init=model)
    runs.plot([original_run, tmp_path / "run"])
    header, first, second = map(str.split, capsys.readouterr().out.splitlines())
    column = header.index("--init")
    assert (first[column], second[column]) == ("null", hashlib.sha256(model.read_bytes()).hexdigest()[:8])
