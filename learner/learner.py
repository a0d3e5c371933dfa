"""One rank of the learner."""

import logging
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.learner import hardware
from unrender.learner.batcher import BatcherReport
from unrender.learner.checkpoint import Checkpoint, Checkpoints, Progress
from unrender.learner.config import LearnerConfig
from unrender.learner.feed import Feed
from unrender.learner.optimizer import Optimizer
from unrender.learner.ranks import RankInfo, all_ranks_ready, data_parallel
from unrender.models.model_file import Model
from unrender.models.network import Batch, Losses, Score
from unrender.replay.buffer import ReplayBuffer
from unrender.seeds import Stream, random_state

_log = logging.getLogger(__name__)
_LOG_STEPS = 500


class LearnerReport(NamedTuple):
    """What one call of `Learner.train` did on one rank."""

    steps: int
    """Fewer than were asked for, if the replay buffer had nothing to give."""
    loss: float
    """Summed over the steps, as the scores in `heads` are."""
    heads: dict[str, Score]
    busy_seconds: float
    """The call's time, less that spent waiting for batches and for other ranks to have theirs."""
    model: Model | None
    waited_seconds: float
    """The rest of the call's time."""
    batchers: BatcherReport


class Learner:
    """It starts from the newest of `checkpoints`. Every rank must get the same calls of `train`.

    With `prefetch`, batches are made ahead of time, which is faster but not repeatable.
    """

    def __init__(
        self,
        language: Language,
        config: LearnerConfig,
        checkpoints: Checkpoints,
        replay: ReplayBuffer,
        rank_info: RankInfo,
        seed: int,
        prefetch: bool,
    ) -> None:
        hardware.tune_process(config)
        checkpoint = checkpoints.latest()
        assert checkpoint is not None
        self._config = config
        self._checkpoints = checkpoints
        self._step = checkpoint.progress.step
        network = checkpoint.model.network(language)
        self._device = hardware.select_device(config, rank_info.rank, network.fixed_shapes)
        self._dtype = hardware.compute_dtype(config)
        self._network = network.to(self._device)
        self._optimizer = Optimizer(self._network, config, self._dtype)
        self._optimizer.load_state(checkpoint.optimizer)
        self._parallel_network = data_parallel(self._network, config, rank_info)
        rng = random_state(seed, Stream.LEARNER, rank_info.rank, self._step)
        self._feed = Feed(self._network, replay, config, self._device, rng, prefetch, rank_info.timeout_seconds)
        self._unused_batch: Batch | None = None
        _log.info("rank %d at step %d, on %s in %s", rank_info.rank, self._step, self._device, self._dtype)

    def train(self, rates: Sequence[float], publish: bool) -> LearnerReport:
        """Takes a step at each share of the peak learning rate. With `publish`, the report holds the model."""
        started, waited_seconds = time.perf_counter(), 0.0
        steps, loss = 0, torch.zeros((), device=self._device)
        heads: dict[str, Tensor] = {}
        for rate in rates:
            wait_started = time.perf_counter()
            batch = self._next_batch()
            waited_seconds += time.perf_counter() - wait_started
            if batch is None:
                break
            losses = self.step(batch, rate)
            steps, loss = steps + 1, loss + losses.total
            heads |= {name: score + heads.get(name, 0) for name, score in losses.heads.items()}
        # This makes the CPU wait for the GPU, so it is checked once a call. Nothing is saved or published in between.
        self._require_finite(loss)
        if self._step % _LOG_STEPS < steps:
            _log.info("step %d: loss %.4f", self._step, float(loss) / steps)
        scores = {name: Score(*score.tolist()) for name, score in heads.items()}
        busy_seconds = time.perf_counter() - started - waited_seconds
        model = self.model() if publish else None
        return LearnerReport(steps, float(loss), scores, busy_seconds, model, waited_seconds, self._feed.report())

    def step(self, batch: Batch, rate: float) -> Losses:
        """Takes one optimizer step on the batch, at that share of the peak learning rate."""
        config = self._config
        try:
            on_device = {name: tensor.to(self._device, non_blocking=True) for name, tensor in batch.items()}
            with torch.autocast(config.device, torch.bfloat16, enabled=self._dtype is torch.bfloat16):
                losses = self._parallel_network(on_device)
            losses.total.backward()
        except torch.OutOfMemoryError:
            raise UnrenderError(f"out of GPU memory; try --set learner.batch_size={config.batch_size // 2}") from None
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), config.max_gradient_norm)
        self._optimizer.step(rate)
        self._network.zero_grad()
        self._step += 1
        return Losses(losses.total.detach(), losses.heads)

    def model(self) -> Model:
        """Returns a copy of the present weights, which later steps leave as it is."""
        network = self._network
        return Model(network.language.name, network.config.model_dump(), network.weights(), self._step)

    def save(self, progress: Progress) -> None:
        """Writes a checkpoint. All ranks hold the same weights, so only one need do this."""
        assert progress.step == self._step
        self._checkpoints.save(Checkpoint(self.model(), self._optimizer.state(), progress))
        _log.info("saved step %d", self._step)

    def _next_batch(self) -> Batch | None:
        """Returns a batch if every rank has one. Otherwise a rank that does have one keeps it for the next call."""
        batch = self._unused_batch or self._feed.next_batch()
        ready = all_ranks_ready(batch is not None, self._config)
        self._unused_batch = None if ready else batch
        return batch if ready else None

    def _require_finite(self, loss: Tensor) -> None:
        weight_norm = torch.nn.utils.get_total_norm([parameter.detach() for parameter in self._network.parameters()])
        if not (math.isfinite(loss) and math.isfinite(weight_norm)):
            raise UnrenderError(
                f"the loss or a weight is NaN or infinite by step {self._step}; "
                "lower learner.learning_rate and learner.matrix_learning_rate, or set learner.precision=fp32"
            )
