"""Measures a learner that is fed ready batches from memory, with a new process for each rank."""

import multiprocessing
import resource
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from unrender.actors.workers.explorer import Explorer
from unrender.contracts.language import Language
from unrender.deploy.config import Config
from unrender.languages.registry import load_language
from unrender.learner import hardware
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.learner import Learner
from unrender.learner.ranks import RankInfo, all_ranks_ready
from unrender.learner.starting_point import starting_point
from unrender.models.model_file import Model
from unrender.models.network import Batch
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode
from unrender.replay.memory import MemoryShard

_READY_BATCHES = 4
_COMPARED_TRACES = 4
"""The CPU computes the loss of this many, since a whole batch of a large network would take it minutes."""
_RATE = 0.1
"""The share of the peak learning rate, which is as low as in a run's warm-up."""


class FedFromMemory(NamedTuple):
    states_per_second: float
    """Over all ranks."""
    loss_error: float
    """How far the learner's loss is from the CPU's in float32, as a share of that. It is the largest of any rank."""
    peak_gib: float
    """The most that torch reserved on one GPU. On the CPU, it is the most that one rank's process held."""


def fed_from_memory(name: str, config: Config, folder: Path, seconds: float, deadline: float) -> FedFromMemory:
    """Times the learner for `seconds`. At `deadline`, a time of `time.monotonic`, it gives up and ends the ranks."""
    Checkpoints(folder).save(starting_point(load_language(name), config.model, config.seed, None, None))
    ranks = range(config.learner.ranks)
    with multiprocessing.get_context("spawn").Pool(len(ranks)) as pool:
        # Unordered, so that one rank's error is raised even while another waits for that rank.
        pending = pool.imap_unordered(partial(_measure_rank, name, config, folder, seconds), ranks)
        try:
            results = np.array([pending.next(max(0, deadline - time.monotonic())) for _ in ranks])
        except multiprocessing.TimeoutError:
            raise TimeoutError("the learner fed from memory did not finish in its time") from None
    speeds, loss_errors, peaks = results.T
    return FedFromMemory(float(speeds.sum()), float(loss_errors.max()), float(peaks.max()))


def _measure_rank(name: str, config: Config, folder: Path, seconds: float, rank: int) -> FedFromMemory:
    language, rank_info = load_language(name), RankInfo(rank, folder / "rendezvous", timeout_seconds=600)
    learner = Learner(language, config.learner, Checkpoints(folder), ReplayBuffer([]), rank_info, config.seed, False)
    device = torch.device("cuda", rank) if config.learner.device == "cuda" else torch.device("cpu")
    source = _BatchSource(language, config, learner.model(), folder, rank)
    unseen = source.new_batch(_COMPARED_TRACES, seconds)
    share, stop_at = config.learner.batch_size // config.learner.ranks, time.monotonic() + seconds / 2
    batches: list[Batch] = []
    while len(batches) < _READY_BATCHES and (not batches or time.monotonic() < stop_at):
        batches.append(hardware.pinned(source.new_batch(share, seconds / 2), device))

    _steps_per_second(learner, config, batches, seconds / 4)  # CUDA loads its kernels, and cuDNN times its algorithms
    if device.type == "cuda":  # cuDNN tries workspaces as large as the card allows
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    speed = _steps_per_second(learner, config, batches, seconds) * share * config.learner.states_per_trace
    peak_gib = _peak_bytes(device) / 2**30

    # The weights have had some training by now. Random ones give much the same loss whatever the layers compute.
    with torch.no_grad():
        expected = float(learner.model().network(language)(unseen).total)
    found = float(learner.step(unseen, rate=0).total)
    return FedFromMemory(speed, abs(found - expected) / abs(expected), peak_gib)


class _BatchSource:
    """Makes batches from the traces of an explorer in this process."""

    def __init__(self, language: Language, config: Config, model: Model, folder: Path, rank: int) -> None:
        self._language = language
        self._config = config
        self._model = model
        self._network = model.network(language)
        self._shard_file = folder / f"shard-{rank}"
        self._rng = np.random.default_rng(rank)

    def new_batch(self, size: int, seconds: float) -> Batch:
        """Draws from `size` new traces, or from as many as an explorer makes in that time."""
        replay, stop_at = ReplayBuffer([MemoryShard(1 << 30, self._shard_file)]), time.monotonic() + seconds
        explorer = Explorer(self._language, self._config.explorers, replay, seed=int(self._rng.integers(2**32)))
        explorer.receive(self._model)
        for number in range(size):
            explorer.explore(range(number, number + 1), None)
            if time.monotonic() > stop_at:
                break
        traces = [decode(data) for data in replay.sample(size, self._rng)]
        return self._network.batch(traces, self._config.learner.states_per_trace, self._rng)


def _steps_per_second(learner: Learner, config: Config, batches: list[Batch], seconds: float) -> float:
    """All ranks take the same number of steps, and at least one on each batch."""
    steps, started, endless = 0, time.monotonic(), cycle(batches)
    while not all_ranks_ready(steps >= len(batches) and time.monotonic() - started > seconds, config.learner):
        learner.step(next(endless), _RATE)
        steps += 1
    if config.learner.device == "cuda":
        torch.cuda.synchronize()
    return steps / (time.monotonic() - started)


def _peak_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
