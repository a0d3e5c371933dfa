"""A launch's TensorBoard file, with the values of `metrics.jsonl` and the evaluator's pictures."""

import io
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PIL import Image

from unrender.actors.metrics.jsonl import MetricsLine, Scores
from unrender.files import naming

_SECTIONS = {
    "training": ("loss", "learning_rate", "mistake_share", "samples_per_insert", "weight_age_steps"),
    "adaptation": ("adapt_best_fit",),
}
"""The metrics without labels that are drawn, by the section of TensorBoard's page that holds them."""
_FAMILIES = (
    "head_loss",
    "head_accuracy",
    "throughput",
    "wait_share",
    "learner_wait_share",
    "restarts_total",
    "replay_fill",
    "replay_table_traces",
    "replay_table_batch_share",
    "adapt_inputs",
)
"""The metrics with labels that are drawn, each in a section of its own."""


class TensorBoardFile:
    """It writes in the caller's thread, so that a kill loses nothing and a full disk is an ordinary error."""

    def __init__(self, folder: Path, step: int) -> None:
        """`step` is where the launch starts. What earlier launches wrote of later steps is taken back."""
        from tensorboardX.event_file_writer import EventsWriter  # type: ignore[import-untyped]
        from tensorboardX.proto import event_pb2, summary_pb2  # type: ignore[import-untyped]

        self._folder = folder
        self._events: Any = event_pb2
        self._summaries: Any = summary_pb2
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            # The name holds the time only to the second. An absolute path is never taken for a cloud address.
            self._writer = EventsWriter(str(folder.absolute() / "events"), f".{len(list(folder.iterdir())):05}")
        self.return_to(step)

    def return_to(self, step: int) -> None:
        """Has TensorBoard drop all points after this step."""
        self._write(step + 1, session_log=self._events.SessionLog(status=self._events.SessionLog.START))

    def add_line(self, line: MetricsLine) -> None:
        values = {f"{section}/{name}": line.get(name) for section, names in _SECTIONS.items() for name in names}
        values |= {f"{name}/{label}": value for name in _FAMILIES for label, value in line.get(name, {}).items()}
        self._add(line["step"], [{"tag": tag, "simple_value": v} for tag, v in values.items() if v is not None])

    def add_evaluation(self, step: int, scores: Scores, pictures: Mapping[str, Sequence[bytes]]) -> None:
        values: list[dict[str, Any]] = [
            {"tag": f"score/{data}/{name}", "simple_value": value}
            for data, measures in scores.items()
            for name, value in measures.items()
            if math.isfinite(value)
        ]
        for title, files in pictures.items():
            for number, png in enumerate(files, 1):
                width, height = Image.open(io.BytesIO(png)).size
                image = {"width": width, "height": height, "encoded_image_string": png}
                values.append({"tag": f"{title}/{number}", "image": image})
        self._add(step, values)

    def close(self) -> None:
        with suppress(OSError):  # all is flushed, unless a write has failed and been reported
            self._writer.close()

    def _add(self, step: int, values: list[dict[str, Any]]) -> None:
        self._write(step, summary=self._summaries.Summary(value=values))

    def _write(self, step: int, **content: object) -> None:
        with naming(self._folder):
            self._writer.write_event(self._events.Event(wall_time=time.time(), step=step, **content))
            self._writer.flush()
