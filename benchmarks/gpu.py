"""Checks all that needs a GPU, with `dual-3090.yaml` fitted to this machine, on one card or two.

For each language it compares the learner's loss with the CPU's, times the learner fed from memory and in a real run,
and reads its peak memory. A single rank also goes through DDP and NCCL. Each step is ended when its share of
`--seconds` is over, and then counts as a miss.
"""

import argparse
import statistics
import tempfile
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch

from benchmarks.from_memory import FedFromMemory, fed_from_memory
from benchmarks.runs import Run, verdict
from unrender.actors.launch import Launch
from unrender.deploy.cluster_file import load_config
from unrender.deploy.machine import Machine
from unrender.languages.registry import load_language

_CLUSTER = "dual-3090.yaml"
_CLUSTER_CORES = 32
"""The hardware threads that the file is sized for."""
_LANGUAGES = ("drawing", "grid", "shape", "diagram")
_MEMORY_STEP_SHARE = 0.45
"""Of a language's time. The real run gets the rest, and what that step leaves."""
_MAX_LOSS_ERROR = 0.02
_MIN_SPEED_SHARE = 0.8
_MAX_PEAK_GIB = 22
"""An RTX 3090 has 24 GiB, of which CUDA and NCCL take some that torch does not count."""


class _Timing(NamedTuple):
    """How many seconds each measurement lasts."""

    from_memory: float
    warm_up: float
    in_run: float


_TIMINGS = {"cuda": _Timing(from_memory=6, warm_up=8, in_run=20), "cpu": _Timing(from_memory=1, warm_up=1, in_run=3)}


class InRun(NamedTuple):
    states_per_second: float
    wait_shares: dict[str, float]
    """The share of its time that each role spent waiting. The one that waits least is the bottleneck."""


@dataclass
class Result:
    """What was measured for one language. A step that failed leaves None."""

    language: str
    sizes: str = "-"
    from_memory: FedFromMemory | None = None
    in_run: InRun | None = None

    @property
    def speed_share(self) -> float | None:
        if self.from_memory and self.in_run:
            return self.in_run.states_per_second / self.from_memory.states_per_second
        return None


def fitted_settings(name: str, device: str, ranks: int, cores: int) -> list[str]:
    """Overrides that keep each rank's batch and the workers to a core as the file has them, and start a run soon."""
    config = load_config(_CLUSTER, [f"learner.device={device}"], load_language(name))
    learner, share = config.learner, min(1, cores / _CLUSTER_CORES)
    batch_size = ranks * (learner.batch_size // learner.ranks if device == "cuda" else 2)
    settings = [f"learner={{device: {device}, ranks: {ranks}, batch_size: {batch_size}, force_ddp: true}}"]
    if config.explorers.count:
        settings.append(f"explorers.count={max(1, round(share * config.explorers.count))}")
    if learner.batchers:
        settings.append(f"learner.batchers={max(1, round(share * learner.batchers * learner.ranks / ranks))}")
    if device == "cpu":
        settings += ["explorers={count: 1, traces_per_call: 2}", "replay.shards=1", "evaluator.problems=0"]
        settings.append("learner={threads: 1, batchers: 1, steps_per_call: 1}")
    return [*settings, f"replay.min_traces={batch_size}", "metrics={port: 0, interval_seconds: 1}", "dashboard.port=0"]


def speed_in_run(name: str, settings: Sequence[str], folder: Path, timing: _Timing, deadline: float) -> InRun:
    """Launches a run, and times it once all its workers are up and the warm-up is over."""
    explorers = load_config(_CLUSTER, settings, load_language(name)).explorers.count or 1
    with Run(folder, _CLUSTER, f"language={name}", *settings) as run:

        def trained_after(line: dict[str, Any], seconds: float, what: str) -> dict[str, Any]:
            def is_late_enough(newest: dict[str, Any]) -> bool:
                return newest["time"] >= line["time"] + seconds and newest["step"] > line["step"]

            return run.until(is_late_enough, what, deadline - time.monotonic())

        started = run.until(
            lambda line: line["step"] and line["explorers_alive"] >= explorers, "training", deadline - time.monotonic()
        )
        first = trained_after(started, timing.warm_up, "the end of the warm-up")
        # After a slow start the measurement is cut short, to a quarter at the least, so that it ends in time.
        seconds = max(timing.in_run / 4, min(timing.in_run, 0.7 * (deadline - time.monotonic())))
        last = trained_after(first, seconds, "the end of the measurement")
        lines = [line for line in run.lines() if first["time"] <= line["time"] <= last["time"]]
    if any(last["restarts_total"].values()):
        raise RuntimeError(f"workers were restarted: {last['restarts_total']}\n{run.output}")
    return summarized(lines)


def summarized(lines: Sequence[dict[str, Any]]) -> InRun:
    """From consecutive lines of `metrics.jsonl`, of which the first only marks the start.

    A line's throughput is taken between the ends of the learner's calls. So the time that it implies is exact, where
    the lines' own times would be off by up to a call.
    """
    states = seconds = 0.0
    for before, line in pairwise(lines):
        if trained := line["learner_states_total"] - before["learner_states_total"]:
            states, seconds = states + trained, seconds + trained / line["throughput"]["learner"]
    working = [line["wait_share"] for line in lines[1:] if line["throughput"]["learner"]]
    roles = [role for role in working[0] if role != "evaluator"]
    return InRun(states / seconds, {role: statistics.fmean(shares[role] for shares in working) for role in roles})


def measure(name: str, device: str, ranks: int, cores: int, deadline: float) -> Result:
    """Prints the error of a step that fails, and goes on."""
    result, timing, started = Result(name), _TIMINGS[device], time.monotonic()
    with tempfile.TemporaryDirectory() as folder, _reporting_errors(name):
        language, settings = load_language(name), fitted_settings(name, device, ranks, cores)
        config = Launch(language, load_config(_CLUSTER, settings, language), Path(folder, "run")).plan().config
        result.sizes = f"{config.explorers.count}, {ranks} x {config.learner.batchers}"
        with _reporting_errors(f"{name}, fed from memory,"):
            own_deadline = started + _MEMORY_STEP_SHARE * (deadline - started)
            result.from_memory = fed_from_memory(name, config, Path(folder), timing.from_memory, own_deadline)
        result.in_run = speed_in_run(name, settings, Path(folder, "run"), timing, deadline)
    return result


@contextmanager
def _reporting_errors(what: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        print(f"{what} failed:\n{traceback.format_exc()}", flush=True)


def table(results: Sequence[Result]) -> str:
    rows = [
        ["language", "explorers, batchers", "loss error", "peak GiB", "states/s from memory", "in the run", "share"]
    ]
    rows[0].append("waiting")
    for result in results:
        fed, in_run, share = result.from_memory, result.in_run, result.speed_share
        row = [result.language, result.sizes]
        row += [f"{fed.loss_error:.3%}", f"{fed.peak_gib:.1f}", f"{fed.states_per_second:.0f}"] if fed else 3 * ["-"]
        row += [f"{in_run.states_per_second:.0f}" if in_run else "-", "-" if share is None else f"{share:.0%}"]
        row.append(", ".join(f"{role} {waits:.0%}" for role, waits in in_run.wait_shares.items()) if in_run else "-")
        rows.append(row)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def checks(result: Result, device: str) -> dict[str, bool]:
    """A rehearsal on the CPU is not held to the bars for speed and memory."""
    fed = result.from_memory
    claims = {
        f"the loss is within {_MAX_LOSS_ERROR:.0%} of the CPU's": fed is not None and fed.loss_error <= _MAX_LOSS_ERROR,
        "the real run trains": result.in_run is not None,
    }
    if device == "cuda":
        claims[f"it has {_MIN_SPEED_SHARE:.0%} of the speed from memory"] = (
            result.speed_share or 0
        ) >= _MIN_SPEED_SHARE
        claims[f"a rank needs at most {_MAX_PEAK_GIB} GiB"] = fed is not None and fed.peak_gib <= _MAX_PEAK_GIB
    return {f"{result.language}: {claim}": holds for claim, holds in claims.items()}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=list(_TIMINGS), default="cuda", help="cpu rehearses at a tiny size")
    parser.add_argument("--language", action="append", choices=_LANGUAGES, help="by default, all")
    parser.add_argument("--ranks", type=int, choices=(1, 2), help="by default, one for each GPU")
    parser.add_argument("--seconds", type=float, default=450, help="the limit for all languages together")
    options = parser.parse_args(arguments)
    deadline, machine = time.monotonic() + options.seconds, Machine.this()
    ranks = options.ranks or (2 if options.device == "cuda" and machine.gpus > 1 else 1)
    if options.device == "cuda" and machine.gpus < ranks:
        found = machine.cuda_problem or f"this machine has {machine.gpus}"
        raise SystemExit(f"This needs {ranks} GPU(s), but {found}. With --device cpu it rehearses without one.")
    device_name = torch.cuda.get_device_name() if options.device == "cuda" else "the CPU, as a rehearsal"
    print(f"{ranks} rank(s) on {device_name}, with {machine.cores} cores and torch {torch.__version__}", flush=True)
    names, results = options.language or _LANGUAGES, []
    for index, name in enumerate(names):
        now = time.monotonic()
        results.append(
            measure(name, options.device, ranks, machine.cores, now + (deadline - now) / (len(names) - index))
        )
        print(f"{name} took {time.monotonic() - now:.0f} s", flush=True)
    print(f"\n{table(results)}\n")
    verdict({claim: holds for result in results for claim, holds in checks(result, options.device).items()})


if __name__ == "__main__":
    main()
