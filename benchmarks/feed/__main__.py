"""Measures, for each language, what a trace costs each role of `dual-3090.yaml`, and whether batchers can feed a GPU.

It needs two idle cores and no GPU. It exits with status 1 if a target is missed.
"""

import argparse
import ctypes
import math
import platform
import tempfile
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.feed.costs import Costs, measure
from benchmarks.feed.release import RELEASE, require_release
from benchmarks.feed.sizing import report_sizing
from benchmarks.runs import verdict
from unrender.actors.backends.backend import WorkerSpec
from unrender.actors.backends.ray.session import ray_session
from unrender.deploy.cluster_file import load_config
from unrender.deploy.config import Config
from unrender.languages.registry import BUILT_IN, load_language
from unrender.learner import hardware
from unrender.learner.config import LearnerConfig
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.memory import MemoryShard
from unrender.replay.shard import Record

_CLUSTER = "dual-3090.yaml"
_MIN_BATCHER_TO_RANK = {"diagram": 30}
_USUAL_MIN_BATCHER_TO_RANK = 10
_MAX_RATIO_TO_RELEASE = 1.0
_MIN_SPEED_UP = 1.6
_MIN_BUSY_SHARE = 0.7
_SHARD_CALLS = 64
_M_ARENA_MAX = -8
"""A parameter number of glibc's `mallopt`."""


def main() -> None:
    options, started = _parse_options(), time.monotonic()
    cv2.setNumThreads(1)
    _reuse_memory()
    if not options.release:
        print(f"The comparison with {RELEASE} is skipped. To make it, give --release with a clone of that commit.")
    configs, costs = {}, {}
    for name in options.language or BUILT_IN:
        print(f"measuring {name}", flush=True)
        language = load_language(name)
        configs[name] = load_config(_CLUSTER, options.set, language)
        costs[name] = measure(language, configs[name], options.release, options.seconds)
    checks: dict[str, bool] = {}
    for name, sampling_seconds in _time_sampling_through_ray(costs, configs).items():
        own = _report(name, costs[name], sampling_seconds)
        cost = costs[name]
        own |= report_sizing(configs[name], cost.explorer, cost.batcher, cost.flops, options.gpu_speed)
        checks |= {f"{name}: {claim}": holds for claim, holds in own.items()}
    print(f"\nIt took {time.monotonic() - started:.0f} s.")
    verdict(checks)


def _reuse_memory() -> None:
    """A rank with a GPU copies each batch into pinned memory that torch reuses, so it pays for no page faults."""
    hardware.tune_process(LearnerConfig())
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # the arenas of threads give memory back whatever the thresholds


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.feed", description=__doc__)
    parser.add_argument("--language", action="append", choices=BUILT_IN, help="may be repeated; by default, all")
    parser.add_argument("--release", type=Path, metavar="CLONE", help=f"a clone of {RELEASE} to compare with")
    parser.add_argument(
        "--gpu-speed",
        type=_positive,
        metavar="TRACES",
        help="traces a second that one GPU trains on; by default, a guess from the network's size",
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=f"overrides {_CLUSTER}")
    parser.add_argument("--seconds", type=_positive, default=4, help="the length of each phase (default: 4)")
    options = parser.parse_args()
    if options.release:
        require_release(options.release)
    return options


def _positive(text: str) -> float:
    if not 0 < (value := float(text)) < math.inf:
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return value


def _time_sampling_through_ray(costs: Mapping[str, Costs], configs: Mapping[str, Config]) -> dict[str, float]:
    """Returns, by language, the CPU seconds that a rank spends on getting one trace from a shard in a Ray actor.

    Ray runs only for this, since its own processes would take from the two batchers' cores.
    """
    seconds, rng = {}, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, ray_session(Config(), Path(folder), cores=2):
        from unrender.actors.backends.ray.backend import RayBackend

        backend = RayBackend()
        for index, (name, own) in enumerate(costs.items()):
            spec = WorkerSpec("shard", index, partial(MemoryShard, 1 << 30, Path(folder, "no-snapshot")))
            shard = backend.start(spec)
            shard.started.result()
            replay = ReplayBuffer([backend.shard_client(spec)])
            replay.push([Record(data, 1) for data in own.records], preferred_shard=0)
            count = configs[name].learner.batch_size // configs[name].learner.ranks
            replay.sample(count, rng)  # the first call also connects
            started = time.process_time()
            traces = sum(len(replay.sample(count, rng)) for _ in range(_SHARD_CALLS))
            seconds[name] = (time.process_time() - started) / traces
            shard.stop()
    return seconds


def _report(name: str, costs: Costs, sampling_seconds: float) -> dict[str, bool]:
    """Prints one language's figures, and returns its checks."""
    rank, least = costs.rank + sampling_seconds, _MIN_BATCHER_TO_RANK.get(name, _USUAL_MIN_BATCHER_TO_RANK)
    speed_up = costs.two_batchers_speed / costs.one_batcher_speed
    weights = "the shipped" if costs.explorer_is_trained else "random"
    print(f"\n{name}, with {weights} weights, in batches of {costs.batch_traces} ({costs.batch_bytes / 1e6:.1f} MB)")
    print(
        f"  CPU ms a trace: explorer {1e3 * costs.explorer:.1f}, batcher {1e3 * costs.batcher:.2f}, "
        f"rank {1e3 * rank:.3f} (1/{costs.batcher / rank:.0f} of the batcher's; {1e3 * sampling_seconds:.3f} in Ray)"
    )
    checks = {f"the rank takes at most 1/{least} of the batcher's CPU time": least * rank <= costs.batcher}
    if costs.release_batcher:
        ratio = costs.batcher / costs.release_batcher
        print(f"  the batcher takes {ratio:.2f} times the {1e3 * costs.release_batcher:.2f} ms of {RELEASE}")
        checks[f"a batch costs no more than at {RELEASE}"] = ratio <= _MAX_RATIO_TO_RELEASE
    print(
        f"  traces a second: {costs.one_batcher_speed:.0f} from one batcher, {costs.two_batchers_speed:.0f} from two, "
        f"which is {speed_up:.2f} times as many"
    )
    print(
        f"  two batchers keep a stand-in for a GPU {costs.stand_in_busy_share:.0%} busy; "
        "its step is a sleep, half as long as one batcher takes"
    )
    return checks | {
        f"two batchers deliver {_MIN_SPEED_UP} times what one does": speed_up >= _MIN_SPEED_UP,
        f"two keep the stand-in, a sleep, {_MIN_BUSY_SHARE:.0%} busy": costs.stand_in_busy_share >= _MIN_BUSY_SHARE,
    }


if __name__ == "__main__":
    main()
