"""Times one explorer, one shard of each kind, and the learner's batcher, to show what limits a larger run."""

import itertools
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from benchmarks.redis_server import RedisServer
from unrender.actors.backends.backend import WorkerSpec
from unrender.actors.backends.ray.session import ray_session
from unrender.actors.workers.explorer import Explorer
from unrender.deploy.cluster_file import load_config
from unrender.deploy.config import Config
from unrender.languages.registry import load_language
from unrender.learner.batcher import Batcher
from unrender.learner.starting_point import starting_point
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.memory import MemoryShard
from unrender.replay.redis_shard import RedisShard
from unrender.replay.shard import Record, Shard

LANGUAGE = load_language("drawing")
CAPACITY_BYTES = 64 << 20


def per_second(work: Callable[[], object], items: int, seconds: float = 3) -> float:
    """The items a second of `work`, which handles that many `items` in a call. Its first call is not timed."""
    work()
    calls, started = 0, time.perf_counter()
    while time.perf_counter() - started < seconds:
        work()
        calls += 1
    return calls * items / (time.perf_counter() - started)


def time_explorer(cluster: str, share: float, buffer: ReplayBuffer) -> float:
    """Traces a second. The explorer follows an untrained network, which may stop sooner than a trained one."""
    config = load_config(cluster, [f"explorers.network_share={share}"])
    explorer, numbers = Explorer(LANGUAGE, config.explorers, buffer, 0), itertools.count(0, 16)
    explorer.receive(starting_point(LANGUAGE, config.model, 0, None, None).model)
    return per_second(lambda: explorer.explore(range(first := next(numbers), first + 16), None), 16, seconds=8)


def time_shard(name: str, shard: Shard, records: list[Record]) -> None:
    positions = np.random.default_rng(0).random(256).tolist()
    pushed, sampled = (
        per_second(partial(shard.push, records), len(records)),
        per_second(partial(shard.sample, positions), 256),
    )
    print(f"one shard in {name}: {pushed:,.0f} traces/s pushed in 16s, {sampled:,.0f} sampled in 256s")


def main() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shard = MemoryShard(CAPACITY_BYTES, folder / "none")
        buffer = ReplayBuffer([shard])
        for cluster, share in [("local.yaml", 0), ("dual-3090.yaml", 0.04)]:
            speed = time_explorer(cluster, share, buffer)
            print(f"one explorer of {cluster}, network share {share}: {speed:.0f} traces/s")
        print(f"a trace is {shard.stats().bytes / shard.stats().records:,.0f} bytes")

        config = load_config("dual-3090.yaml")
        network = starting_point(LANGUAGE, config.model, 0, None, None).model.network(LANGUAGE)
        batcher = Batcher(network, buffer, config.learner, np.random.default_rng(0))
        print(f"one rank's batcher: {per_second(batcher.next_batch, config.learner.batch_size // 2):,.0f} traces/s")

        records = [Record(data, 1) for data in shard.sample(np.linspace(0, 0.99, 16).tolist())]
        with RedisServer(folder / "redis") as server:
            time_shard("Redis", RedisShard(CAPACITY_BYTES, server.url, "benchmark", 0), records)
        with ray_session(Config(), folder, cores=2):
            from unrender.actors.backends.ray.backend import RayBackend

            backend, spec = RayBackend(), WorkerSpec("shard", 0, partial(MemoryShard, CAPACITY_BYTES, folder / "none"))
            worker = backend.start(spec)
            worker.started.result()
            time_shard("a Ray actor", backend.shard_client(spec), records)
            calls = per_second(
                lambda: [future.result() for future in [worker.call(MemoryShard.stats) for _ in range(32)]], 32
            )
            print(f"the supervisor's side of Ray: {calls:,.0f} calls/s")


if __name__ == "__main__":
    main()
