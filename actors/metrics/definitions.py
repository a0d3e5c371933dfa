"""The declaration of every metric: its name, meaning and labels.

To add a metric, declare it here, set it in `recorder.py`, and list it in docs/monitoring.md. A value that only a worker
knows travels in a field of its report: `LearnerReport`, `ExplorerReport` or `EvaluatorReport`.
"""

import math
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, disable_created_metrics

NAMESPACE = "unrender"
"""Prometheus shows each name with this prefix, and a counter's name with the suffix `_total` as well."""
_UNKNOWN = math.nan


class Metrics:
    """The metrics of one launch, in a registry of their own. Rates and means cover the last reporting interval."""

    def __init__(self) -> None:
        disable_created_metrics()
        self.registry = CollectorRegistry()
        gauge, counter = self._gauge, self._counter

        # The run as a whole.
        self.seconds_left = gauge("seconds_left", "Time until this launch ends.", initial=_UNKNOWN)
        self.checkpoint_time_seconds = gauge("checkpoint_time_seconds", "Unix time of the last save, or of the launch.")
        self.restarts = counter("restarts", "Workers lost in this launch.", ["role"])
        self.throughput = gauge("throughput", "States, traces or problems that the role handles a second.", ["role"])
        self.wait_share = gauge("wait_share", "Share of its time that the role spends not working.", ["role"])

        # The learner.
        self.learner_ranks = gauge("learner_ranks", "Learner ranks that are working or ready to work.")
        self.learner_step = gauge("learner_step", "The step of the learner's weights.")
        self.learner_steps = counter("learner_steps", "Steps taken, including those that a restart undid.")
        self.learner_states = counter("learner_states", "States trained on, including those that a restart undid.")
        self.learner_wait_share = gauge(
            "learner_wait_share", "Share of its time that the learner waits for batches, or for new traces.", ["cause"]
        )
        self.learning_rate = gauge("learning_rate", "The learning rate of AdamW.", initial=_UNKNOWN)
        self.loss = gauge("loss", "The training loss.", initial=_UNKNOWN)
        self.head_loss = gauge("head_loss", "The mean loss of one choice, in nats.", ["module", "head"])
        self.head_accuracy = gauge(
            "head_accuracy", "Share of choices whose likeliest option was a good one.", ["module", "head"]
        )

        # The batchers.
        self.batchers_alive = gauge("batchers_alive", "Batcher processes that run, over all ranks.")

        # The explorers.
        self.explorers_alive = gauge("explorers_alive", "Explorers that are working or ready to work.")
        self.explorer_traces = counter("explorer_traces", "Traces pushed in this launch.", ["explorer"])
        self.explorer_weights_step = gauge(
            "explorer_weights_step", "The step of the weights that the explorer last used.", ["explorer"]
        )
        self.weight_age_steps = gauge(
            "weight_age_steps", "The age of the oldest weights that an explorer began a call with.", initial=_UNKNOWN
        )
        self.mistake_share = gauge(
            "mistake_share", "Share of the examples on which a followed network went wrong.", initial=_UNKNOWN
        )

        # Adaptation to a folder of unlabelled inputs.
        self.adapt_inputs = gauge("adapt_inputs", "The folder's inputs: all, tried or skipped.", ["state"])
        self.adapt_best_fit = gauge("adapt_best_fit", "The mean fit of each input's best program.", initial=_UNKNOWN)

        # The evaluator. These hold its newest result, which is of the weights of `scored_step`.
        self.scored_step = gauge("scored_step", "The step of the weights that were last scored.", initial=_UNKNOWN)
        self.score = gauge("score", "A measure of those weights, on synthetic or validation data.", ["data", "measure"])
        self.solve_rate = gauge("solve_rate", "Share of unseen problems that greedy search solves.", initial=_UNKNOWN)

        # The replay buffer.
        self.samples_per_insert = gauge("samples_per_insert", "Traces sampled for each one inserted.", initial=_UNKNOWN)
        self.replay_up = gauge("replay_up", "1 if the shard answers, and otherwise 0.", ["shard"])
        self.replay_bytes = gauge("replay_bytes", "Bytes of traces that the shard holds.", ["shard"])
        self.replay_traces = gauge("replay_traces", "Traces that the shard holds.", ["shard"])
        self.replay_fill = gauge("replay_fill", "Share of the shard's capacity that is in use.", ["shard"])
        self.replay_table_bytes = gauge("replay_table_bytes", "Bytes of traces in the table.", ["table"])
        self.replay_table_batch_share = gauge(
            "replay_table_batch_share", "The table's share of the batches.", ["table"]
        )
        self.replay_table_traces = gauge("replay_table_traces", "Traces in the table, over all shards.", ["table"])

    def _gauge(self, name: str, meaning: str, labels: Sequence[str] = (), initial: float = 0) -> Gauge:
        """A gauge with labels has no `initial` value, since it has no series until one is set."""
        gauge = Gauge(name, meaning, labels, namespace=NAMESPACE, registry=self.registry)
        if not labels:
            gauge.set(initial)
        return gauge

    def _counter(self, name: str, meaning: str, labels: Sequence[str] = ()) -> Counter:
        return Counter(name, meaning, labels, namespace=NAMESPACE, registry=self.registry)
