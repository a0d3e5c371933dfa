"""Tells each worker how it is doing, which a backend shows in the worker's log and process title."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from unrender.actors.metrics.bottleneck import Bottleneck
from unrender.actors.metrics.jsonl import MetricsLine
from unrender.actors.metrics.summary import bottleneck_fields, speed_field, worker_fields
from unrender.actors.supervision.pool import WorkerPool

_MIN_INTERVAL_SECONDS = 4
_MAX_WAITING_WARNINGS = 100


class WorkerStatus(logging.Handler):
    """Ray's dashboard has no log of the supervisor, so its warnings are passed on to that of the first rank."""

    def __init__(self, pool: WorkerPool) -> None:
        super().__init__(logging.WARNING)
        self._pool = pool
        self._warnings: deque[str] = deque(maxlen=_MAX_WAITING_WARNINGS)
        self._sent_at = -math.inf
        self._last_working: dict[str, MetricsLine] = {}
        """By role, the last line in which it ended a call. In the middle of a long call, a line shows no speed."""

    @contextmanager
    def collecting_warnings(self) -> Iterator[None]:
        logging.getLogger("unrender").addHandler(self)
        try:
            yield
        finally:
            logging.getLogger("unrender").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self._warnings.append(record.getMessage())

    def send(self, line: MetricsLine, waiting_for: str, bottleneck: Bottleneck | None) -> None:
        """Sends every worker its part of the line, unless that was just done."""
        self._last_working |= {role: line for role, throughput in line["throughput"].items() if throughput}
        if time.monotonic() - self._sent_at < _MIN_INTERVAL_SECONDS:
            return
        self._sent_at = time.monotonic()
        for spec, handle in self._pool.ready_workers():
            fields, warnings = worker_fields(spec.role, spec.index, line), []
            if spec.role in self._last_working and not waiting_for:
                fields.append(speed_field(spec.role, self._last_working[spec.role]))
            if spec.role == "learner":
                fields += [f"waiting for {waiting_for}"] if waiting_for else bottleneck_fields(bottleneck)
                while spec.index == 0 and self._warnings:
                    warnings.append(self._warnings.popleft())
            handle.show(" | ".join(fields), warnings)
