"""Real runs on Ray whose processes are killed."""

import signal

import pytest

from benchmarks.runs import Run, kill, wait_for
from tests.support.helpers import TINY
from unrender.learner.checkpoint import Checkpoints

pytestmark = [pytest.mark.ray, pytest.mark.slow]


def test_a_run_outlives_any_worker_and_resumes_after_everything_is_killed(tmp_path):
    settings = [*TINY, "learner.ranks=2", "explorers.count=2", "faults.checkpoint_seconds=1", "schedule.minutes=60"]
    with Run(tmp_path / "run", "local.yaml", *settings) as run:
        run.until(lambda line: "solve_rate" in line and line["explorers_alive"] == 2, "all to work")
        for role in ("explorer", "shard", "evaluator", "learner"):
            kill(run.workers(role)[-1:])
            lost = run.until(lambda line, role=role: line["restarts_total"][role], f"the {role} to be missed")
            run.until(lambda line, lost=lost: line["step"] > lost["step"] + 10, f"steps after losing the {role}")
        last = run.until(
            lambda line: (
                (line["explorers_alive"], line["learner_ranks"], sum(line["replay_up"].values())) == (2, 2, 2)
                and line["throughput"]["evaluator"]
                and min(line["explorer_weights_step"].values()) > lost["step"]
            ),
            "all to be back",
        )
        assert last["restarts_total"] == {"explorer": 1, "batcher": 0, "shard": 1, "evaluator": 1, "learner": 1}
    saved = Checkpoints(run.folder).latest().progress
    assert saved.step >= lost["step"]
    with (run.folder / "metrics.jsonl").open("a") as file:
        file.write('{"step": 1')
    with Run(run.folder, "local.yaml", *settings) as run:
        run.until(lambda line: line["step"] > saved.step + 10, "steps after the resume")
        assert f"Resuming step {saved.step} " in run.output
        first = next(line for line in run.lines() if len(line.get("replay_traces", {})) == 2)
        assert sum(first["replay_traces"].values()) > 0.5 * sum(last["replay_traces"].values())
        assert first["seconds_left"] == pytest.approx(3600 - saved.trained_seconds, abs=3)
        last = run.lines()[-1]
        assert last["learner_ranks"] == 2
        assert run.interrupt(signal.SIGHUP) == 129
    assert "lost" not in run.output
    assert Checkpoints(run.folder).latest().progress.step >= last["step"]


def test_a_killed_batcher_comes_back_alone_and_none_outlives_its_rank(tmp_path):
    settings = [*TINY, "learner.batchers=2", "evaluator.problems=0", "explorers.network_share=0", "replay.shards=1"]
    with Run(tmp_path / "run", "local.yaml", *settings) as run:
        run.until(lambda line: line["step"] > 10 and line["batchers_alive"] == 2, "training")
        (rank,), (killed, spared) = run.workers("learner"), run.workers("batcher")
        kill([killed])
        lost = run.until(lambda line: line["restarts_total"]["batcher"], "the batcher to be missed")
        kill([spared])  # so that further steps show that a replacement works
        lost = run.until(lambda line: line["restarts_total"]["batcher"] == 2, "the other to be missed")
        last = run.until(lambda line: line["step"] > lost["step"] + 20 and line["throughput"]["batcher"], "more steps")
        assert (last["batchers_alive"], sum(last["restarts_total"].values())) == (2, 2)
        assert "a batcher of learner-0 was lost and has been restarted: its process was ended by signal 9" in run.output
        assert run.workers("learner") == [rank]
        assert any(line["learner_wait_share"]["batches"] for line in run.lines())
        replacements = set(run.workers("batcher"))
        assert len(replacements) == 2
        kill([rank])
        wait_for(lambda: not replacements & set(run.processes()), "the batchers to end with their rank")


@pytest.mark.needs("redis-server")
def test_a_run_waits_for_a_killed_redis_and_refills_it(tmp_path, redis_server):
    settings = [*TINY, f"replay.url={redis_server.url}", "evaluator.problems=0", "explorers.network_share=0"]
    with Run(tmp_path / "run", "local.yaml", *settings) as run:
        run.until(lambda line: line["step"] > 10, "training")
        (explorer,) = run.workers("explorer")
        assert not any("libtorch" in mapping.path for mapping in explorer.memory_maps())
        redis_server.kill()
        down = run.until(lambda line: not any(line["replay_up"].values()), "Redis to be missed")
        redis_server.start()
        last = run.until(lambda line: line["step"] > down["step"] + 50, "training again")
        assert sum(last["restarts_total"].values()) == 0
        assert run.interrupt(signal.SIGTERM) == 143
    assert Checkpoints(run.folder).latest().progress.step >= last["step"]
