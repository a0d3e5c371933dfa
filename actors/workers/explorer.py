"""An explorer: it samples examples, searches them, and pushes the traces into the replay buffer.

In a run that adapts to a folder, it may also be asked to read or solve inputs, or to trace the programs found for them.
"""

import logging
import math
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from unrender.actors.adaptation import solving
from unrender.actors.adaptation.inputs import FileContents, Input, read_file
from unrender.actors.workers.network_copy import NetworkCopy
from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.contracts.policy import value_of
from unrender.contracts.problem import Example, Problem
from unrender.deploy.adapt_config import AdaptConfig
from unrender.deploy.config import ExplorersConfig
from unrender.errors import UnrenderError
from unrender.replay.buffer import PushReceipt, ReplayBuffer
from unrender.replay.codec import encode, record_of
from unrender.replay.shard import Record, ShardUnavailableError
from unrender.search.traces import (
    candidate_trace,
    discovered_example,
    guided_trace,
    has_wrong_statement,
    mistake_trace,
    wrong_attempts,
)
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
    failures: tuple[tuple[Input, str], ...] = ()
    """The labelled inputs that it could make no trace of, each with the cause."""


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
        return self._push([self._explore_example(number) for number in numbers], numbers, started)

    def explore_labelled(
        self, numbers: range, model: "Model | None", table: str, root: Path, labelled: list[solving.Labelled]
    ) -> ExplorerReport:
        """As `explore`, but each number seeds a variant of an input under `root`, whose trace goes to `table`.

        A sampled example stands in for an input that the language or the network fails on.
        """
        started = time.perf_counter()
        if model:
            self.receive(model)
        outcomes: list[_Outcome] = []
        failures: list[tuple[Input, str]] = []
        for number, one in zip(numbers, labelled, strict=True):
            outcome = None
            try:
                outcome = self._explore_labelled(number, one, table, root)
            except UnrenderError as error:
                failures.append((one.input, str(error)))
            outcomes.append(outcome or self._explore_example(number))
        return self._push(outcomes, numbers, started)._replace(failures=tuple(failures))

    def read(self, job: solving.ReadJob, root: Path) -> tuple[list[FileContents], ExplorerReport]:
        started = time.perf_counter()
        return [read_file(self._language, root, file) for file, _ in job.files], self._report_of_job(started)

    def solve(
        self, job: solving.SolveJob, root: Path, config: AdaptConfig, model: "Model | None"
    ) -> tuple[solving.Found | str, ExplorerReport]:
        """Returns the program that it found, or else why it failed."""
        started = time.perf_counter()
        if model:
            self.receive(model)
        network = self._network_copy.network
        assert network is not None
        try:
            return solving.solve(self._language, network, config, root, job.input), self._report_of_job(started)
        except UnrenderError as error:
            return str(error), self._report_of_job(started)

    def _report_of_job(self, started: float) -> ExplorerReport:
        return ExplorerReport(0, 0, 0, self._network_copy.step, time.perf_counter() - started, receipt=None)

    def _push(self, outcomes: list[_Outcome], numbers: range, started: float) -> ExplorerReport:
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

    def _explore_labelled(self, number: int, labelled: solving.Labelled, table: str, root: Path) -> _Outcome | None:
        """None if the input's file has gone or changed.

        The network is not followed into mistakes here, since a program that differs from the label may be better.
        """
        language, network, simulations = self._language, self._network_copy.network, self._config.simulations
        rng = random_state(self._seed, Stream.TRAINING, number)
        if (example := solving.example_for(table, language, root, labelled, rng)) is None:
            return None
        with blaming(language, labelled.input.name, example.program):
            if network is not None and rng.random() < self._guide_share:
                trace = candidate_trace(network.guide(example, rng), simulations)
                trace = replace(trace, weights_step=self._network_copy.step)
            else:
                trace = guided_trace(language, example, simulations, rng)
            trace = replace(trace, table=table, input_name=labelled.input.name, fit=labelled.fit)
            return _Outcome(record_of(trace, labelled.priority), followed=False, mistaken=False)

    def _supervised(self, example: Example, rng: np.random.Generator) -> _Outcome:
        """Traces the example's own program, unless the network is followed on it and makes a mistake to learn from."""
        network, config = self._network_copy.network, self._config
        if self._guide_share:
            return self._with_guide(example, rng)
        follow = rng.random() < config.network_share
        if not follow or network is None:
            return _Outcome(self._guided_record(example, rng), followed=False, mistaken=False)
        mistake = mistake_trace(self._language, example, network)
        trace = mistake or guided_trace(self._language, example, config.simulations, rng)
        if value_of(network):
            trace = replace(trace, attempts=wrong_attempts(self._language, example, network, config.search_simulations))
        priority = config.mistake_priority if mistake or trace.attempts else 1
        return _Outcome(Record(encode(trace), priority), followed=True, mistaken=mistake is not None)

    def _unsupervised(self, problem: Problem, rng: np.random.Generator) -> _Outcome:
        """Traces the best program that the network's own search finds. The trace's `fit` marks it as found."""
        language, config, network = self._language, self._config, self._network_copy.network
        assert network is not None
        depth = config.search_depth or language.max_statements
        example, solved = discovered_example(language, problem, network, config.search_simulations, depth)
        (fit,) = language.fits(example.problem, [example.program])
        record = (
            self._with_guide(example, rng, fit).record if self._guide_share else self._guided_record(example, rng, fit)
        )
        return _Outcome(record, followed=True, mistaken=not solved)

    @property
    def _guide_share(self) -> float:
        network = self._network_copy.network
        return 0 if network is None else network.guide_share(network.config)

    def _with_guide(self, example: Example, rng: np.random.Generator, fit: float | None = None) -> _Outcome:
        """Traces the network's own candidates on its share of the examples, and the example's program on the others."""
        network = self._network_copy.network
        assert network is not None
        if rng.random() >= max(self._guide_share, self._config.network_share):
            return _Outcome(self._guided_record(example, rng, fit), followed=False, mistaken=False)
        trace = candidate_trace(network.guide(example, rng), self._config.simulations)
        record = Record(encode(replace(trace, weights_step=self._network_copy.step, fit=fit)), priority=1)
        return _Outcome(record, followed=True, mistaken=has_wrong_statement(trace))

    def _guided_record(self, example: Example, rng: np.random.Generator, fit: float | None = None) -> Record:
        trace = guided_trace(self._language, example, self._config.simulations, rng)
        return Record(encode(replace(trace, fit=fit)), priority=1)
