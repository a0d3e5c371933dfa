"""An explorer: it samples examples, searches them, and pushes the traces into the replay buffer."""

import logging
import time
from typing import TYPE_CHECKING, NamedTuple

from unrender.actors.workers.network_copy import NetworkCopy
from unrender.deploy.config import ExplorersConfig
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import encode
from unrender.replay.shard import Record, ShardStats, ShardUnavailableError

from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.search.traces import discovered_example, guided_trace, mistake_trace
from unrender.seeds import Stream, random_state

if TYPE_CHECKING:
    from unrender.models.model_file import Model

_log = logging.getLogger(__name__)
_LOG_SECONDS = 60


class ExplorerReport(NamedTuple):
    """`pushed_to` is the shard that took the traces, with its state after; or else why none would."""

    traces: int
    followed: int
    mistakes: int
    version: int | None
    busy_seconds: float
    pushed_to: tuple[int, ShardStats] | str


class Explorer:
    """It keeps no state but the weights, so a restarted one loses nothing."""

    def __init__(self, language: Language, config: ExplorersConfig, replay: ReplayBuffer, seed: int) -> None:
        self._language = language
        self._config = config
        self._replay = replay
        self._seed = seed
        self._network_copy = NetworkCopy(language)
        self._logged = -float("inf")

    def receive(self, model: "Model") -> None:
        self._network_copy.update(model)

    def explore(self, numbers: range, model: "Model | None") -> ExplorerReport:
        """Makes a trace of each of the run's examples with these numbers."""
        started = time.perf_counter()
        if model:
            self.receive(model)
        records, followed, mistakes = zip(*map(self._record, numbers), strict=True)
        pushed_to: tuple[int, ShardStats] | str
        try:
            pushed, pushed_to = len(records), self._replay.push(records, first_choice=numbers.start // len(numbers))
        except ShardUnavailableError as error:
            _log.info("%d traces are dropped: %s", len(records), error)
            pushed, pushed_to = 0, str(error)
        version, busy = self._network_copy.version, time.perf_counter() - started
        if started - self._logged > _LOG_SECONDS:
            self._logged = started
            _log.info("examples %d to %d took %.2f s, with weights of step %s", numbers[0], numbers[-1], busy, version)
        return ExplorerReport(pushed, sum(followed), sum(mistakes), version, busy, pushed_to)

    def _record(self, number: int) -> tuple[Record, bool, bool]:
        """Also says whether the network was followed, and whether it went wrong."""
        language, config, network = self._language, self._config, self._network_copy.network
        rng = random_state(self._seed, Stream.TRAINING, number)
        what = f"example {number} of seed {self._seed}"
        with blaming(language, what):
            example = language.sample(rng)
        with blaming(language, what, example.program):
            if not config.supervised:
                assert network is not None
                budget = config.search_simulations, config.search_depth or language.max_statements
                example, solved = discovered_example(language, example.problem, network, *budget)
                return Record(encode(guided_trace(language, example, config.simulations, rng)), 1), True, not solved
            follow = rng.random() < config.network_share and network is not None
            if follow and network and (trace := mistake_trace(language, example, network)):
                return Record(encode(trace), config.mistake_priority), True, True
            return Record(encode(guided_trace(language, example, config.simulations, rng)), 1), follow, False
