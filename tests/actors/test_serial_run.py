"""Whole runs in one process: repeating, resuming, and stopping on a fault."""

import errno
import os
import shutil
import subprocess
import sys
import time
from functools import wraps
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import redis
from filelock import FileLock

from tests.support.helpers import ROOT, TINY, same_arrays, serial, traces
from tests.support.runs import metrics_lines, newest_checkpoint
from unrender.actors.backends.backend import WorkerLostError
from unrender.actors.ports import choose_port
from unrender.actors.workers import explorer
from unrender.errors import UnrenderError
from unrender.languages.drawing.language import Drawing
from unrender.learner.export import export
from unrender.learner.learner import Learner
from unrender.replay import snapshot
from unrender.search.solver import Solver


def last_line(folder):
    return metrics_lines(folder)[-1]


@pytest.fixture(scope="module")
def original_run(drawing, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial") / "run"
    serial(drawing, folder, "schedule.steps=10").run()
    return folder


@pytest.fixture
def run(original_run, tmp_path):
    """The directory of a finished run of 10 steps, which the test may change."""
    return shutil.copytree(original_run, tmp_path / "run")


class WatchedRun(NamedTuple):
    """The learner's weights by step, its shares of the peak rate, and the weights that the other workers used."""

    folder: Path
    learner_weights: dict
    rates: list
    explorer_weights: list
    evaluator_weights: list

    def steps_of(self, used_weights):
        """The learner's step for each different set among `used_weights`, or None for one that it never had."""
        known = self.learner_weights.items()
        return {next((step for step, weights in known if same_arrays(weights, used)), None) for used in used_weights}


@pytest.fixture(scope="module")
def watched(drawing, tmp_path_factory):
    """A run of 40 steps that publishes its weights every 6, and evaluates them every 12."""
    watched = WatchedRun(tmp_path_factory.mktemp("watched"), {}, [], [], [])
    step, mistake_trace, solve = Learner.step, explorer.mistake_trace, Solver.solve

    def watched_step(self, batch, rate):
        model = self.model()
        watched.learner_weights[model.steps] = model.weights
        watched.rates.append(rate)
        return step(self, batch, rate)

    def watched_mistake_trace(language, example, network):
        watched.explorer_weights.append(network.weights())
        return mistake_trace(language, example, network)

    def watched_solve(self, problem):
        watched.evaluator_weights.append(self.policy.weights())
        return solve(self, problem)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Learner, "step", watched_step)
        patch.setattr(explorer, "mistake_trace", watched_mistake_trace)
        patch.setattr(Solver, "solve", watched_solve)
        schedule = "schedule={steps: 40, warmup_steps: 3, decay_share: 0.5}"
        serial(drawing, watched.folder, schedule, "explorers.network_share=0.5", "metrics.interval_seconds=0.001").run()
    watched.learner_weights[40] = newest_checkpoint(watched.folder).model.weights
    return watched


def test_a_run_lowers_the_loss_on_traces_that_it_never_saw(drawing, watched):
    network = newest_checkpoint(watched.folder).model.network(drawing)
    batch = network.batch(traces(drawing, 16), 2, np.random.default_rng(0))
    trained_loss = network(batch).total.item()
    network.load_weights(watched.learner_weights[0])
    assert trained_loss < 0.95 * network(batch).total.item()


def test_the_learner_follows_the_schedule(watched):
    assert watched.rates == pytest.approx([0.25, 0.5, 0.75, *[1] * 17, *np.linspace(1, 0.05, 20)])


def test_explorers_and_the_evaluator_use_the_weights_that_the_learner_published(watched):
    assert watched.steps_of(watched.explorer_weights) == {0, 6, 12, 18, 24, 30, 36}
    assert watched.steps_of(watched.evaluator_weights) == {12, 24, 36, 40}


def test_weights_are_never_older_than_the_bound_and_mistakes_get_priority(watched):
    assert 0 < max(line.get("weight_age_steps", 0) for line in metrics_lines(watched.folder)) <= 6
    assert {record.priority for record in snapshot.read(watched.folder / "replay" / "shard-0.msgpack")} == {1, 4}


@pytest.mark.parametrize(("samples_per_insert", "steps", "max_lead"), [(0.5, 8, 52), (8, 24, 7)])
def test_the_limiter_holds_back_whichever_side_is_ahead(drawing, tmp_path, samples_per_insert, steps, max_lead):
    """Unchecked, the two sides would take turns, with 8 traces sampled for 4 inserted. One call may pass the lead."""
    settings = f"schedule.steps={steps}", f"replay.samples_per_insert={samples_per_insert}"
    serial(drawing, tmp_path, *settings, "explorers.network_share=0", "evaluator.problems=0").run()
    inserted, needed = sum(last_line(tmp_path)["explorer_traces_total"].values()), steps * 4 / samples_per_insert
    assert needed <= inserted <= needed + max_lead + 4


@pytest.mark.slow
def test_a_run_is_repeatable_whatever_the_clock_does(drawing, tmp_path):
    common = ["schedule.steps=40", "explorers.network_share=0.3", "explorers.count=2"]
    serial(drawing, tmp_path / "a", *common).run()
    serial(drawing, tmp_path / "b", *common, "faults.checkpoint_seconds=0.1", "metrics.interval_seconds=0.01").run()
    serial(drawing, tmp_path / "c", *common, "seed=1").run()
    a, b, c = (newest_checkpoint(tmp_path / name).model.weights for name in "abc")
    assert same_arrays(a, b)
    assert not same_arrays(a, c)


@pytest.mark.parametrize("explorers", [1, 7])
@pytest.mark.slow
def test_the_number_of_explorers_changes_neither_examples_nor_ratio(drawing, tmp_path, explorers):
    serial(drawing, tmp_path, "schedule.steps=150", f"explorers.count={explorers}", "explorers.network_share=0").run()
    assert 1.7 < 150 * 4 / sum(last_line(tmp_path)["explorer_traces_total"].values()) <= 2
    reference = tmp_path / "reference"
    serial(drawing, reference, "schedule.steps=10", "explorers.network_share=0").run()
    ours, theirs = (set(snapshot.read(folder / "replay" / "shard-0.msgpack")) for folder in (tmp_path, reference))
    assert theirs < ours


@pytest.mark.slow
def test_serial_mode_needs_no_ray(tmp_path):
    code = "import sys; sys.modules['ray'] = None; from unrender.cli.main import launch; launch()"
    command = [
        sys.executable,
        "-c",
        code,
        "--cluster=local",
        *(f"--set={setting}" for setting in (*TINY, "schedule.steps=4")),
    ]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "--set mode=serial" in refused.stderr
    subprocess.run([*command, "--set=mode=serial"], cwd=tmp_path, check=True)
    assert newest_checkpoint(tmp_path / "runs" / "drawing").progress.step == 4


def test_a_resume_goes_on_with_counters_and_replay(drawing, run):
    before, held = newest_checkpoint(run).progress, sum(last_line(run)["replay_traces"].values())
    serial(drawing, run, "schedule.steps=14", "replay.shards=1").run()
    after, line = newest_checkpoint(run).progress, last_line(run)
    assert (after.run_id, after.step, after.states, line["learner_steps_total"]) == (before.run_id, 14, 14 * 8, 14)
    assert line["replay_traces"]["0"] == held + sum(line["explorer_traces_total"].values())
    assert after.examples > before.examples


def test_a_resume_keeps_the_optimizers_state(drawing, run):
    serial(drawing, run, "schedule.steps=12").run()
    adam_steps = [int(array) for name, array in newest_checkpoint(run).optimizer.items() if name.endswith("/step")]
    assert max(adam_steps) == 12


def test_a_complete_run_is_left_alone(drawing, run):
    lines = (run / "metrics.jsonl").read_text()
    serial(drawing, run, "schedule.steps=10").run()
    assert (run / "metrics.jsonl").read_text() == lines


@pytest.mark.parametrize("damage", [lambda data: data[:999], lambda data: data[:-9] + b"123456789", lambda data: b""])
def test_a_damaged_checkpoint_falls_back_to_the_one_before(drawing, run, damage):
    serial(drawing, run, "schedule.steps=20").run()
    path = run / "checkpoints" / "step-000000020.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    assert export(run, run / "model.safetensors").steps == 10
    serial(drawing, run, "schedule.steps=12").run()
    assert newest_checkpoint(run).progress.step == 12
    assert path.with_suffix(".damaged").exists()


def test_a_kill_in_the_middle_of_a_save_leaves_the_checkpoint_before(drawing, run):
    code = """
import os, sys, pathlib
from tests.support.helpers import serial
from unrender.languages.registry import load_language
def die_halfway(file):
    if list(pathlib.Path(sys.argv[1], "checkpoints").glob(".*.partial")):
        os.ftruncate(file, 1000)
        os.kill(os.getpid(), 9)
os.fsync = die_halfway
serial(load_language("drawing"), pathlib.Path(sys.argv[1]), "schedule.steps=20").run()
"""
    assert subprocess.run([sys.executable, "-c", code, run], cwd=ROOT).returncode == -9
    assert newest_checkpoint(run).progress.step == 10
    serial(drawing, run, "schedule.steps=14").run()
    assert newest_checkpoint(run).progress.step == 14
    assert not list(run.glob("checkpoints/.*"))


def test_a_run_with_no_good_checkpoint_is_not_started_over(drawing, run):
    for path in (run / "checkpoints").iterdir():
        path.write_bytes(b"x")
    with pytest.raises(UnrenderError, match="no checkpoint of the run can be read"):
        serial(drawing, run, "schedule.steps=20").run()


def test_a_full_disk_stops_the_run_with_its_checkpoint_intact(drawing, run, monkeypatch):
    def fsync(file):
        if any(run.glob("checkpoints/.step-000000020.*.partial")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(UnrenderError, match=r"No space left on device\nThe checkpoint of step 10 is intact"):
        serial(drawing, run, "schedule.steps=20").run()
    assert newest_checkpoint(run).progress.step == 10


def test_a_nan_stops_the_run_with_its_checkpoint_intact(drawing, run):
    with pytest.raises(UnrenderError, match=r"NaN.*\nThe checkpoint of step 10 is intact"):
        serial(drawing, run, "schedule.steps=40", "learner.learning_rate=1e30").run()
    assert all(np.isfinite(array).all() for array in newest_checkpoint(run).model.weights.values())


@pytest.mark.parametrize("method", ["good_next", "execute", "fits"])
def test_a_bug_in_a_language_shows_its_traceback_and_the_program(tmp_path, method):
    def buggy(self, *arguments):
        return getattr(Drawing, method)(self, *arguments) if arguments[0] == [] else 1 / 0

    language = type("Buggy", (Drawing,), {method: buggy})()
    with pytest.raises(UnrenderError, match=r"(?s)in buggy.*ZeroDivisionError.*The program:\n\w+\(x"):
        serial(language, tmp_path, "schedule.steps=40", "explorers.network_share=0").run()


def test_a_resume_gets_past_the_one_example_that_breaks_a_language(tmp_path):
    class RarelyBroken(Drawing):
        def sample(self, rng):
            assert rng.bit_generator.seed_seq.spawn_key != (0, 60)
            return super().sample(rng)

    with pytest.raises(UnrenderError, match=r"(?s)failed on example 60 .*checkpoint of step \d+ is intact"):
        serial(RarelyBroken(), tmp_path, "schedule.steps=50").run()
    serial(RarelyBroken(), tmp_path, "schedule.steps=50").run()
    assert newest_checkpoint(tmp_path).progress.step == 50


@pytest.mark.parametrize("deaths", [1, 99])
def test_a_learner_lost_in_the_last_save_trains_again_but_not_for_ever(drawing, tmp_path, monkeypatch, deaths):
    deaths_left, save = iter(range(deaths)), Learner.save

    @wraps(save)
    def dying(self, progress):
        if next(deaths_left, None) is not None:
            raise WorkerLostError("out of memory")
        save(self, progress)

    monkeypatch.setattr(Learner, "save", dying)
    launch = serial(drawing, tmp_path, "schedule.steps=10", "faults.max_crashes=3")
    if deaths == 1:
        launch.run()
        assert (newest_checkpoint(tmp_path).progress.step, last_line(tmp_path)["learner_steps_total"]) == (10, 20)
    else:
        with pytest.raises(UnrenderError, match=r"(?s)lost 3 times with no checkpoint between.*out of memory"):
            launch.run()


def test_saving_the_same_step_again_does_not_excuse_a_learner_that_never_gets_further(drawing, tmp_path, monkeypatch):
    train, deaths = Learner.train, iter(range(3))

    @wraps(train)
    def dying(self, rates, publish):
        if self.model().steps >= 4:
            assert next(deaths, None) is not None
            raise WorkerLostError("stuck")
        return train(self, rates, publish)

    monkeypatch.setattr(Learner, "train", dying)
    settings = "schedule.steps=10", "faults={max_crashes: 3, checkpoint_seconds: 0.000001}"
    with pytest.raises(UnrenderError, match="3 times"):
        serial(drawing, tmp_path, *settings).run()


@pytest.mark.needs("redis-server")
def test_a_redis_that_takes_no_traces_is_named(drawing, tmp_path, redis_server):
    redis.Redis.from_url(redis_server.url).config_set("maxmemory", 1)
    with pytest.raises(UnrenderError, match=r"waiting for the replay buffer .*maxmemory"):
        serial(drawing, tmp_path / "run", f"replay.url={redis_server.url}", "faults.stall_seconds=6").run()


def test_a_second_launch_is_refused(drawing, run):
    with FileLock(run / ".lock"), pytest.raises(UnrenderError, match="another launch"):
        serial(drawing, run, "schedule.steps=20").run()


def test_a_resume_with_another_network_is_refused(drawing, run):
    with pytest.raises(UnrenderError, match=r"model\.width is 16, not 24"):
        serial(drawing, run, "schedule.steps=20", "model.width=24").run()


def test_init_starts_from_a_model_and_the_same_command_resumes(drawing, run, tmp_path):
    model = export(run, path := tmp_path / "model.safetensors")
    serial(drawing, tmp_path / "new", "schedule.steps=2", init=path).run()
    assert np.allclose(
        newest_checkpoint(tmp_path / "new").model.weights["state.canvas.weight"],
        model.weights["state.canvas.weight"],
        atol=0.01,
    )
    serial(drawing, tmp_path / "new", "schedule.steps=4", init=path).run()
    assert newest_checkpoint(tmp_path / "new").progress.step == 4
    with pytest.raises(UnrenderError, match="--init starts a new run"):
        serial(drawing, run, "schedule.steps=20", init=path).run()


def test_a_redis_that_is_not_there_is_named_at_once(drawing, tmp_path):
    with pytest.raises(UnrenderError, match=r"replay\.url: Redis at redis://127.0.0.1"):
        serial(drawing, tmp_path / "run", f"replay.url=redis://127.0.0.1:{choose_port('port', 0)}").run()


@pytest.mark.needs("redis-server")
def test_a_run_that_cannot_go_on_saves_and_says_what_it_waited_for(drawing, tmp_path, redis_server):
    launch = serial(drawing, tmp_path / "run", f"replay.url={redis_server.url}", "faults.stall_seconds=2")
    with pytest.raises(UnrenderError, match=r"no step in \d+ s .* waiting for the replay buffer \(Redis"):
        launch.run(lambda status: status.step > 8 and redis_server.kill())
    assert newest_checkpoint(tmp_path / "run").progress.step > 8
    assert not any(redis_server.password in path.read_text() for path in (tmp_path / "run").glob("*.*"))


def test_a_replay_buffer_that_fills_slowly_is_no_stall(drawing, tmp_path, monkeypatch):
    sample = Drawing.sample
    monkeypatch.setattr(Drawing, "sample", lambda *arguments: time.sleep(0.05) or sample(*arguments))
    settings = "replay.min_traces=60", "explorers.traces_per_call=2", "faults.stall_seconds=2", "schedule.steps=1"
    serial(drawing, tmp_path / "run", *settings).run()
    assert newest_checkpoint(tmp_path / "run").progress.step == 1
