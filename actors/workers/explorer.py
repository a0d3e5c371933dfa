"""An explorer: it samples examples, searches them, and pushes the traces into the replay buffer."""

import logging
import math
import time
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from unrender.actors.workers.network_copy import NetworkCopy
from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.deploy.config import ExplorersConfig
from unrender.replay.buffer import PushReceipt, ReplayBuffer
from unrender.replay.codec import encode
from unrender.replay.shard import Record, ShardUnavailableError
from unrender.search.traces import candidate_trace, discovered_example, guided_trace, has_wrong_statement, mistake_trace
from unrender.seeds import Stream, random_state

if TYPE_CHECKING:
    from unrender.models.model_file import Model

_log = logging.getLogger(__name__)
_LOG_SECONDS = 60


class ExplorerReport(NamedTuple):
    """What one call of `Explorer.explore` did."""

    traces: int
    """Traces that the replay buffer took."""
    followed: int
    """Examples on which the explorer followed the network."""
    mistakes: int
    """Those of them on which the network went wrong."""
    weights_step: int | None
    """The learner's step of the weights that it used, if it has any."""
    busy_seconds: float
    receipt: PushReceipt | None
    """None if no shard took the traces, and then `push_error` says why."""
    push_error: str = ""


class _Outcome(NamedTuple):
    """The encoded trace of one example, and what the network had to do with it."""

    record: Record
    followed: bool
    mistaken: bool


class Explorer:
    """It keeps no state but the weights, so a restarted one loses nothing."""

    def __init__(self, language: Language, config: ExplorersConfig, replay: ReplayBuffer, seed: int) -> None:
        self._language = language
        self._config = config
        self._replay = replay
        self._seed = seed
        self._network_copy = NetworkCopy(language)
        self._logged_at = -math.inf

    def receive(self, model: "Model") -> None:
        """Uses this model's weights from now on."""
        self._network_copy.update(model)

    def explore(self, numbers: range, model: "Model | None") -> ExplorerReport:
        """Pushes a trace of each of the run's examples with these numbers, after receiving `model` if one is given."""
        started = time.perf_counter()
        if model:
            self.receive(model)
        outcomes = [self._explore_example(number) for number in numbers]
        receipt, push_error = None, ""
        try:
            call_number = numbers.start // len(numbers)  # successive calls go to successive shards
            receipt = self._replay.push([outcome.record for outcome in outcomes], preferred_shard=call_number)
        except ShardUnavailableError as error:
            _log.info("%d traces are dropped: %s", len(outcomes), error)
            push_error = str(error)
        step, seconds = self._network_copy.step, time.perf_counter() - started
        if started - self._logged_at > _LOG_SECONDS:
            self._logged_at = started
            _log.info("examples %d to %d took %.2f s, with weights of step %s", numbers[0], numbers[-1], seconds, step)
        return ExplorerReport(
            traces=len(outcomes) if receipt else 0,
            followed=sum(outcome.followed for outcome in outcomes),
            mistakes=sum(outcome.mistaken for outcome in outcomes),
            weights_step=step,
            busy_seconds=seconds,
            receipt=receipt,
            push_error=push_error,
        )

    def _explore_example(self, number: int) -> _Outcome:
        """The example depends only on the run's seed and its number, and not on which explorer makes it."""
        rng = random_state(self._seed, Stream.TRAINING, number)
        description = f"example {number} of seed {self._seed}"
        with blaming(self._language, description):
            example = self._language.sample(rng)
        with blaming(self._language, description, example.program):
            if self._config.supervised:
                return self._supervised(example, rng)
            return self._unsupervised(example.problem, rng)

    def _supervised(self, example: Example, rng: np.random.Generator) -> _Outcome:
        """Traces the example's own program, unless the network is followed on it and makes a mistake to learn from."""
        network = self._network_copy.network
        if self._guide_share:
            return self._with_guide(example, rng)
        follow = rng.random() < self._config.network_share
        if not follow or network is None:
            return _Outcome(self._guided_record(example, rng), followed=False, mistaken=False)
        if trace := mistake_trace(self._language, example, network):
            return _Outcome(Record(encode(trace), self._config.mistake_priority), followed=True, mistaken=True)
        return _Outcome(self._guided_record(example, rng), followed=True, mistaken=False)

    def _unsupervised(self, problem: Problem, rng: np.random.Generator) -> _Outcome:
        """Traces the best program that the network's own search finds."""
        language, config, network = self._language, self._config, self._network_copy.network
        assert network is not None
        depth = config.search_depth or language.max_statements
        example, solved = discovered_example(language, problem, network, config.search_simulations, depth)
        record = self._with_guide(example, rng).record if self._guide_share else self._guided_record(example, rng)
        return _Outcome(record, followed=True, mistaken=not solved)

    @property
    def _guide_share(self) -> float:
        network = self._network_copy.network
        return 0 if network is None else network.guide_share(network.config)

    def _with_guide(self, example: Example, rng: np.random.Generator) -> _Outcome:
        """Traces the network's own candidates on its share of the examples, and the example's program on the others."""
        network = self._network_copy.network
        assert network is not None
        if rng.random() >= max(self._guide_share, self._config.network_share):
            return _Outcome(self._guided_record(example, rng), followed=False, mistaken=False)
        trace = candidate_trace(network.guide(example, rng), self._config.simulations)
        record = Record(encode(replace(trace, weights_step=self._network_copy.step)), priority=1)
        return _Outcome(record, followed=True, mistaken=has_wrong_statement(trace))

    def _guided_record(self, example: Example, rng: np.random.Generator) -> Record:
        return Record(encode(guided_trace(self._language, example, self._config.simulations, rng)), priority=1)
