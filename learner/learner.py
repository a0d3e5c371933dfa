"""One rank of the learner."""

import logging
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from unrender.learner import hardware, ranks
from unrender.learner.batcher import Batcher, Prefetcher
from unrender.learner.checkpoint import Checkpoint, Checkpoints, Progress
from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer
from unrender.models.model_file import Model
from unrender.models.network import Batch, Losses, Score
from unrender.replay.buffer import ReplayBuffer

from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.seeds import Stream, random_state

_log = logging.getLogger(__name__)
_LOG_STEPS = 500


class LearnerReport(NamedTuple):
    """`loss` is summed over the steps, which are fewer than were asked for if the buffer had nothing to give."""

    steps: int
    loss: float
    heads: dict[str, Score]
    busy_seconds: float
    model: Model | None


class Learner:
    """It starts from the newest of `checkpoints`. Every rank must get the same calls of `train`."""

    def __init__(
        self,
        language: Language,
        config: LearnerConfig,
        checkpoints: Checkpoints,
        replay: ReplayBuffer,
        rank_info: ranks.RankInfo,
        seed: int,
        prefetch: bool,
    ) -> None:
        hardware.tune_process(config)
        checkpoint = checkpoints.latest()
        assert checkpoint is not None
        self._config = config
        self._checkpoints = checkpoints
        self._step = checkpoint.progress.step
        self._dtype = hardware.compute_dtype(config)
        self._network = checkpoint.model.network(language).to(config.device)  # Ray shows a rank only its own GPU
        self._optimizer = Optimizer(self._network, config, self._dtype)
        self._optimizer.load_state(checkpoint.optimizer)
        self._joined = ranks.join(self._network, config, rank_info)
        feed = Batcher(self._network, replay, config, random_state(seed, Stream.LEARNER, rank_info.rank, self._step))
        self._feed = Prefetcher(feed, pin_memory=config.device == "cuda") if prefetch else feed
        self._held: Batch | None = None
        _log.info("rank %d at step %d, on %s in %s", rank_info.rank, self._step, config.device, self._dtype)

    def train(self, rates: Sequence[float], publish: bool) -> LearnerReport:
        """Takes a step at each share of the peak learning rate. With `publish`, the report holds the model."""
        started, waited = time.perf_counter(), 0.0
        steps, total = 0, torch.zeros((), device=self._config.device)
        heads: dict[str, Tensor] = {}
        for rate in rates:
            waited -= time.perf_counter()
            self._held = self._held or self._feed.next_batch()
            ready = ranks.all_ranks(self._held is not None, self._config)
            waited += time.perf_counter()
            if not ready or self._held is None:
                break
            losses, self._held = self.step(self._held, rate), None
            steps, total = steps + 1, total + losses.total
            heads |= {name: score + heads.get(name, 0) for name, score in losses.heads.items()}
        # Asked once a call, since it makes the CPU wait for the GPU. Nothing is saved or published in between.
        if not math.isfinite(total) or not self._is_finite():
            raise UnrenderError(
                f"the loss or a weight is NaN or infinite by step {self._step}; "
                "lower learner.learning_rate and learner.matrix_learning_rate, or set learner.precision=fp32"
            )
        if self._step % _LOG_STEPS < steps:
            _log.info("step %d: loss %.4f", self._step, float(total) / steps)
        scores = {name: Score(*score.tolist()) for name, score in heads.items()}
        busy = time.perf_counter() - started - waited
        return LearnerReport(steps, float(total), scores, busy, self.model() if publish else None)

    def step(self, batch: Batch, rate: float) -> Losses:
        config = self._config
        try:
            with torch.autocast(config.device, torch.bfloat16, enabled=self._dtype is torch.bfloat16):
                losses = self._joined({name: each.to(config.device, non_blocking=True) for name, each in batch.items()})
            losses.total.backward()
        except torch.OutOfMemoryError:
            raise UnrenderError(f"out of GPU memory; try --set learner.batch_size={config.batch_size // 2}") from None
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), config.max_gradient_norm, foreach=True)
        self._optimizer.step(rate)
        self._network.zero_grad()
        self._step += 1
        return Losses(losses.total.detach(), losses.heads)

    def model(self) -> Model:
        network = self._network
        return Model(network.language.name, network.config.model_dump(), network.weights(), self._step)

    def save(self, progress: Progress) -> None:
        assert progress.step == self._step
        self._checkpoints.save(Checkpoint(self.model(), self._optimizer.state(), progress))
        _log.info("saved step %d", self._step)

    def _is_finite(self) -> bool:
        return math.isfinite(torch.nn.utils.get_total_norm([each.detach() for each in self._network.parameters()]))
