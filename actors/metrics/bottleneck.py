"""Tells from a run's metrics which role limits its speed, and which key gives that role more."""

from typing import NamedTuple

from unrender.actors.metrics.jsonl import MetricsLine
from unrender.deploy.config import Config

_BUSY_WAIT_SHARE = 0.2
"""A learner that waits for less than this share of its time is itself the limit."""


class Bottleneck(NamedTuple):
    role: str
    key: str
    """The config key to raise."""


def find_bottleneck(line: MetricsLine, config: Config) -> Bottleneck | None:
    """Returns None if the line covers no step, and for a serial run, whose roles only take turns."""
    if config.mode == "serial" or not line.get("throughput", {}).get("learner"):
        return None
    if (waiting := line["wait_share"]["learner"]) < _BUSY_WAIT_SHARE:
        return Bottleneck("learner", "learner.ranks" if config.learner.device == "cuda" else "learner.threads")
    for_batches, for_traces = (line["learner_wait_share"][cause] for cause in ("batches", "traces"))
    # Batches that need the weights are made in the ranks, however many batchers the config asks for.
    batchers_are_unused = bool(config.learner.batchers) and not line["batchers_alive"]
    shares = {
        Bottleneck("batchers", "learner.ranks" if batchers_are_unused else "learner.batchers"): for_batches,
        Bottleneck("explorers", "explorers.count"): for_traces,
        Bottleneck("supervisor", "learner.steps_per_call"): waiting - for_batches - for_traces,
    }
    return max(shares, key=shares.__getitem__)
