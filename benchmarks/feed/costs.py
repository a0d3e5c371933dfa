"""Measures what one trace of a language costs each role, and how fast real batcher processes deliver."""

import time
from contextlib import ExitStack, closing
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import torch

from benchmarks.feed.release import ReleaseBatcher
from benchmarks.feed.sizing import count_flops
from unrender.actors.workers.explorer import Explorer
from unrender.contracts.language import Language
from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.learner.batcher import make_batch
from unrender.learner.batcher_process import BatcherProcess
from unrender.learner.feed import BATCHES_AHEAD, Feed
from unrender.learner.starting_point import starting_point
from unrender.models.model_file import Model
from unrender.models.network import Batch, Network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.memory import MemoryShard

_MAX_BATCH_SECONDS = 0.2
"""A rank's share of a batch is cut down to about this, so that a few seconds hold many batches."""
_MIN_EXPLORED = 16
_FEW_TRACES = 8
_TIMEOUT_SECONDS = 300


class Costs(NamedTuple):
    """Times are CPU seconds for one trace."""

    explorer: float
    explorer_is_trained: bool
    """Whether it had the shipped weights, and not random ones."""
    batcher: float
    release_batcher: float | None
    rank: float
    """For passing traces on and copying batches in. It leaves out the call to a shard in another process."""
    one_batcher_speed: float
    """Traces a second of wall time."""
    two_batchers_speed: float
    stand_in_busy_share: float
    flops: float
    """Of training on one trace."""
    batch_traces: int
    batch_bytes: int
    records: list[bytes]
    """The encoded traces of one batch."""


def measure(language: Language, config: Config, release: Path | None, seconds: float) -> Costs:
    """Each of its phases takes about that many seconds."""
    fresh, rng = starting_point(language, config.model, 0, None, None).model, np.random.default_rng(0)
    model = (shipped := _shipped_like(fresh, language)) or fresh
    network, shard = model.network(language), MemoryShard(1 << 30, Path("no-snapshot"))
    if network.batch_needs_weights:
        raise SystemExit(f"the batches of {language.name} need the weights, so it cannot use batchers")
    replay = ReplayBuffer([shard])
    explorer, explored = _time_explorer(Explorer(language, config.explorers, replay, 0), model, seconds)
    traces = min(config.learner.batch_size // config.learner.ranks, _traces_that_fit(network, replay, config))
    sized = config.learner.model_copy(update={"device": "cpu", "ranks": 1, "batch_size": traces})
    with ExitStack() as stack:

        def start_feed(batchers: int) -> Feed:
            own = sized.model_copy(update={"batchers": batchers})
            feed = Feed(network, replay, own, torch.device("cpu"), rng, prefetch=True, timeout_seconds=_TIMEOUT_SECONDS)
            return stack.enter_context(closing(feed))

        old = None
        if release:
            old = stack.enter_context(closing(ReleaseBatcher(release, language.name, explored, sized)))
        one, two = start_feed(1), start_feed(2)
        batches = [process.next_batch() for process in (*one.processes, *two.processes)]  # waits for their start
        batcher, release_batcher = _time_batches_in_turns(one.processes[0], old, 2 * seconds)
        one_batch_seconds, _ = _time_deliveries(one, 0, seconds)
        one.close()  # or it would go on making batches ahead
        two_batch_seconds, rank = _time_deliveries(two, 0, seconds)
        step_seconds = one_batch_seconds / 2
        stand_in_seconds, _ = _time_deliveries(two, step_seconds, seconds)
    few = make_batch(network, replay.sample(_FEW_TRACES, rng), sized.states_per_trace, rng)
    return Costs(
        explorer=explorer,
        explorer_is_trained=shipped is not None,
        batcher=batcher / traces,
        release_batcher=release_batcher / traces if release else None,
        rank=rank / traces,
        one_batcher_speed=traces / one_batch_seconds,
        two_batchers_speed=traces / two_batch_seconds,
        stand_in_busy_share=step_seconds / stand_in_seconds,
        flops=count_flops(network, few) / _FEW_TRACES,
        batch_traces=traces,
        batch_bytes=sum(tensor.nbytes for tensor in (batches[0] or {}).values()),
        records=replay.sample(traces, rng),
    )


def _shipped_like(model: Model, language: Language) -> Model | None:
    """The shipped weights, if their network has the size of this model's. They keep their value only if it has one."""
    path = Path(str(files("unrender.models") / "weights" / f"{language.name}.safetensors"))
    try:
        return starting_point(language, {"value_width": 0} | model.config, 0, None, path).model
    except UnrenderError:
        return None


def _time_explorer(explorer: Explorer, model: Model, seconds: float) -> tuple[float, int]:
    """Returns the CPU seconds of a trace, and the number of traces that it pushed. The first two are not timed."""
    explorer.explore(range(2), model)
    count, started = 0, time.process_time()
    while time.process_time() - started < seconds or count < _MIN_EXPLORED:
        explorer.explore(range(2 + count, 6 + count), None)
        count += 4
    return (time.process_time() - started) / count, 2 + count


def _traces_that_fit(network: Network, replay: ReplayBuffer, config: Config) -> int:
    rng, count = np.random.default_rng(0), _FEW_TRACES
    for _ in range(2):  # the first batch may compile code
        started = time.process_time()
        make_batch(network, replay.sample(count, rng), config.learner.states_per_trace, rng)
    return max(count, int(_MAX_BATCH_SECONDS * count / (time.process_time() - started)))


def _time_batches_in_turns(new: BatcherProcess, old: ReleaseBatcher | None, seconds: float) -> tuple[float, float]:
    """Returns the CPU seconds of a batch in each process. They take turns, so that both meet the same machine."""

    def new_cpu_seconds() -> float:
        times = psutil.Process(new.pid).cpu_times()
        return times.user + times.system

    if old:
        old.time_batch()
    count, old_seconds, new_started, started = 0, 0.0, new_cpu_seconds(), time.perf_counter()
    while time.perf_counter() - started < seconds:
        new.next_batch()
        old_seconds += old.time_batch() if old else 0
        count += 1
    return (new_cpu_seconds() - new_started) / count, old_seconds / count


def _time_deliveries(feed: Feed, step_seconds: float, seconds: float) -> tuple[float, float]:
    """Takes batches as a rank does, with a sleep for a step. Returns this process's wall and CPU seconds for one."""
    for _ in range(BATCHES_AHEAD + len(feed.processes)):  # those that were made ahead must not count
        _next_batch(feed)
    # Batchers may finish in step with each other, so the time covers whole rounds of them.
    count, started, cpu_started = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() - started < seconds or count % len(feed.processes):
        _next_batch(feed)
        time.sleep(step_seconds)
        count += 1
    return (time.perf_counter() - started) / count, (time.process_time() - cpu_started) / count


def _next_batch(feed: Feed) -> Batch:
    while (batch := feed.next_batch()) is None:
        if failures := feed.report().failures:
            raise SystemExit(f"a batcher was lost: {failures[0]}")
    return batch
