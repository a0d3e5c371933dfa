"""Whole runs in one process: which weights are scored, and which are kept."""

import json
import shutil
import threading
from functools import wraps

import pytest

from tests.support.helpers import EASY, same_arrays, serial, sketch
from tests.support.runs import metrics_lines, newest_checkpoint
from unrender.actors.backends.backend import WorkerLostError
from unrender.actors.supervision import evaluator_coordinator
from unrender.actors.workers.evaluator import Evaluator
from unrender.cli import runs
from unrender.errors import UnrenderError
from unrender.evaluation.curves import read_curves
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.languages.drawing.language import Drawing
from unrender.languages.program_files import calls_to_json
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.learner import Learner
from unrender.models.model_file import load_model

QUICK = ("explorers={network_share: 0, max_weight_age_steps: 2}", "evaluator={problems: 0, interval_steps: 2}")


class Brief(Drawing):
    """Its searches are short, since an untrained network seldom ends a program."""

    max_statements = 2


def train(run_dir, steps, folder, *settings, show=lambda status: None, **options):
    data = [f"evaluator.data={folder}"] if folder else []
    serial(Brief(), run_dir, *QUICK, f"schedule.steps={steps}", *data, *settings, **options).run(show)
    return [evaluation for line in metrics_lines(run_dir) for evaluation in line.get("evaluations", [])]


def pictures(folder, count):
    folder.mkdir()
    for number in range(count):
        sketch(folder / f"{number}.png", EASY[: 1 + number % 2])
    return folder


def exported_best(run_dir):
    runs.export(run_dir, run_dir / "model.safetensors", best=True, force=True)
    return load_model(run_dir / "model.safetensors")


@pytest.fixture
def fits(monkeypatch):
    """Set `by_step` to the fit that a step's weights get on every problem. `weights` has those that were scored."""
    real = Evaluator.score

    @wraps(real)
    def scripted(self, model, assignment):
        report = real(self, model, assignment)
        scripted.weights[model.steps] = self._network_copy.network.weights()
        report.results = [result._replace(fit=scripted.by_step.get(model.steps, 0)) for result in report.results]
        return report

    scripted.by_step, scripted.weights = {}, {}
    monkeypatch.setattr(Evaluator, "score", scripted)
    return scripted


def test_the_best_is_the_weights_that_were_scored_and_outlasts_a_resume_and_a_new_folder(tmp_path, fits):
    run, folder = tmp_path / "run", pictures(tmp_path / "a", 1)
    fits.by_step = {2: 0.25, 4: 0.75, 5: 0.5}
    evaluations = train(run, 5, folder)
    assert evaluations == [{"step": step, "validation": {"mean_fit": fit}} for step, fit in fits.by_step.items()]
    assert same_arrays(fits.weights[5], newest_checkpoint(run).model.weights)
    best = exported_best(run)
    assert best.steps == 4 and same_arrays(best.weights, fits.weights[4])
    assert best.origin.settings["evaluator"]["data"] == str(folder)

    train(run, 6, shutil.move(folder, tmp_path / "moved"))
    assert exported_best(run).steps == 4 and not list(run.glob("checkpoints/best-*"))

    fits.by_step = {4: 0.2, 6: 0.1, 7: 0.15}
    assert train(run, 7, pictures(tmp_path / "b", 2))[-1]["step"] == 7
    assert same_arrays(exported_best(run).weights, best.weights) and len(list(run.glob("checkpoints/best-*"))) == 1
    fits.by_step = {8: 0.3}
    train(run, 8, tmp_path / "b")
    assert exported_best(run).steps == 8


@pytest.mark.slow
def test_labelled_and_synthetic_problems_get_the_languages_measures_and_init_is_scored(tmp_path):
    folder = pictures(tmp_path / "data", 1)
    (folder / "0.json").write_text(json.dumps({"language": "drawing", "calls": calls_to_json(EASY[:1], GRAMMAR)}))
    (final,) = train(tmp_path / "first", 1, folder, "evaluator.problems=1")
    assert list(final) == ["step", "validation", "synthetic"]
    assert {"solve_rate", "mean_fit"} <= final["validation"].keys() == final["synthetic"].keys()
    first = exported_best(tmp_path / "first")
    start, end = train(tmp_path / "second", 1, folder, init=tmp_path / "first" / "model.safetensors")
    assert (start["step"], start["validation"], end["step"]) == (0, final["validation"], 1)
    assert exported_best(tmp_path / "second").origin.run_id != first.origin.run_id


@pytest.mark.slow
def test_a_rollback_drops_the_scores_of_lost_steps_but_not_the_best_weights(tmp_path, fits, monkeypatch):
    real, lost = Learner.train, {}

    @wraps(real)
    def dying_once(self, rates, publish):
        if len(fits.weights) == 2 and not lost:  # the second evaluation has just begun
            lost.update(fits.weights)
            fits.by_step = {}
            raise WorkerLostError("killed")
        return real(self, rates, publish)

    monkeypatch.setattr(Learner, "train", dying_once)
    monkeypatch.setattr(evaluator_coordinator, "_PROBLEMS_PER_CALL", 1)
    fits.by_step = {2: 1}
    train(tmp_path / "run", 24, pictures(tmp_path / "data", 5), "metrics.interval_seconds=0.001")
    best = exported_best(tmp_path / "run")
    assert best.steps == 2 and same_arrays(best.weights, lost[2])
    lines = metrics_lines(tmp_path / "run")
    assert all(evaluation["step"] <= line["step"] for line in lines for evaluation in line.get("evaluations", []))
    points = read_curves(tmp_path / "run" / "metrics.jsonl")["validation.mean_fit"][""]
    assert points[-1][0] == 24 and not any(fit for _, fit in points)


@pytest.mark.slow
def test_a_new_evaluator_goes_on_where_one_was_lost_and_leaves_out_a_fatal_problem(tmp_path, monkeypatch):
    real, scored = Evaluator.score, []

    @wraps(real)
    def dying(self, model, assignment):
        if assignment.start <= 2 < assignment.stop:
            raise WorkerLostError("out of memory")
        scored.extend(range(assignment.start, assignment.stop))
        return real(self, model, assignment)

    monkeypatch.setattr(Evaluator, "score", dying)
    monkeypatch.setattr("unrender.actors.supervision.pool._MAX_BACKOFF_SECONDS", 0)
    monkeypatch.setattr(evaluator_coordinator, "_PROBLEMS_PER_CALL", 2)
    (final,) = train(tmp_path / "run", 1, pictures(tmp_path / "data", 4))
    assert (final["step"], scored) == (1, [0, 1, 3])
    assert "2.png: the evaluator keeps being lost" in (tmp_path / "run" / "train.log").read_text()


def test_a_bad_folder_is_refused_before_the_first_step(tmp_path, monkeypatch):
    monkeypatch.delattr(Learner, "train")
    (pictures(tmp_path / "data", 1) / "cut.png").write_bytes(b"x")
    with pytest.raises(UnrenderError, match=r"cut\.png"):
        train(tmp_path / "run", 1, tmp_path / "data")


def test_finished_weights_stay_when_the_run_trains_further(tmp_path):
    train(tmp_path, 2, None)
    train(tmp_path, 12, None, "faults={checkpoint_seconds: 0.000001, keep_checkpoints: 2}")
    assert set(tmp_path.glob("checkpoints/*")) == {Checkpoints(tmp_path).path(step) for step in (2, 10, 12)}


def test_an_export_of_a_live_run_has_it_save_first(tmp_path):
    exporter = threading.Thread(target=runs.export, args=(tmp_path, tmp_path / "model.safetensors"))

    def export_at_step_4(status):
        if status.step == 4 and exporter.ident is None:
            exporter.start()
            while exporter.is_alive() and not (tmp_path / ".save-request").exists():
                exporter.join(0.01)
        elif status.step == 8:
            exporter.join()

    train(tmp_path, 10, None, show=export_at_step_4)
    assert load_model(tmp_path / "model.safetensors").steps == 4
