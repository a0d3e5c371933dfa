import subprocess
import sys
import time
from multiprocessing import active_children

import pytest

from benchmarks import gpu
from benchmarks.from_memory import FedFromMemory, fed_from_memory
from tests.support.helpers import ROOT, TINY
from unrender.deploy.cluster_file import load_config
from unrender.deploy.machine import Machine

FED = FedFromMemory(states_per_second=1000, loss_error=0.001, peak_gib=10)


def test_with_no_gpu_it_says_so_and_fails(monkeypatch):
    monkeypatch.setattr(Machine, "this", lambda: Machine(cores=16, memory_mib=1 << 17, gpus=0))
    with pytest.raises(SystemExit, match=r"needs 1 GPU\(s\), but this machine has 0"):
        gpu.main([])


def test_half_the_machine_gets_half_the_workers_and_each_rank_keeps_its_batch(drawing):
    def fitted(ranks, cores):
        return load_config("dual-3090.yaml", gpu.fitted_settings("drawing", "cuda", ranks, cores), drawing)

    written, whole, half = load_config("dual-3090.yaml", [], drawing), fitted(2, 64), fitted(1, 16)
    assert whole.explorers == written.explorers and whole.learner.batchers == written.learner.batchers
    assert 2 * half.explorers.count == written.explorers.count and half.learner.batchers == written.learner.batchers
    assert 2 * half.learner.batch_size == whole.learner.batch_size == written.learner.batch_size
    assert half.learner.force_ddp and half.replay.min_traces < written.replay.min_traces


@pytest.mark.parametrize(
    ("fed", "speed", "missed"),
    [
        (FED, 800, []),
        (FED, 790, ["speed"]),
        (FED._replace(loss_error=0.03), 900, ["loss"]),
        (FED._replace(loss_error=float("nan")), 900, ["loss"]),
        (FED._replace(peak_gib=23), 900, ["GiB"]),
        (None, 900, ["loss", "speed", "GiB"]),
    ],
)
def test_each_bar_can_be_missed(fed, speed, missed):
    checks = gpu.checks(gpu.Result("drawing", from_memory=fed, in_run=gpu.InRun(speed, {})), "cuda")
    failed = [claim for claim, holds in checks.items() if not holds]
    assert all(word in claim for word, claim in zip(missed, failed, strict=True))


def test_the_speed_of_a_run_counts_the_time_between_the_ends_of_calls():
    lines = [
        {"learner_states_total": total, "throughput": {"learner": speed}, "wait_share": {"learner": 0.5}}
        for total, speed in [(100, 7), (100, 0), (400, 100), (500, 50)]
    ]
    assert gpu.summarized(lines) == (400 / (3 + 2), {"learner": 0.5})


def test_it_goes_on_after_a_failure_and_then_fails(monkeypatch, capsys):
    def fails_for_drawing(name, *_):
        if name == "drawing":
            raise RuntimeError("CUDA error 217")
        return FED

    monkeypatch.setattr(gpu, "fed_from_memory", fails_for_drawing)
    monkeypatch.setattr(gpu, "speed_in_run", lambda *_: gpu.InRun(900, {"learner": 0.1}))
    with pytest.raises(SystemExit, match="1"):
        gpu.main(["--device=cpu", "--language=drawing", "--language=grid"])
    output = capsys.readouterr().out
    assert "CUDA error 217" in output and "FAILED drawing: the loss" in output and "90%" in output
    assert "ok     drawing: the real run trains" in output and "FAILED grid" not in output


def test_ranks_that_run_out_of_time_are_ended(tmp_path):
    before = set(active_children())
    with pytest.raises(TimeoutError):
        fed_from_memory("drawing", load_config("local.yaml", TINY), tmp_path, seconds=600, deadline=time.monotonic())
    assert set(active_children()) <= before


@pytest.mark.slow
@pytest.mark.ray
def test_the_rehearsal_passes():
    command = [sys.executable, "-m", "benchmarks.gpu", "--device=cpu", "--language=grid"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "ok     grid: the real run trains" in result.stdout
