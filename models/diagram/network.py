"""The network of the `diagram` language: dense maps propose the parts, and small modules choose among them."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from unrender.models.diagram import layout
from unrender.models.diagram.chooser import Chooser
from unrender.models.diagram.episode import DiagramEpisode
from unrender.models.diagram.lessons import Lesson
from unrender.models.diagram.looker import Looker, looks_of
from unrender.models.diagram.mapper import Mapper
from unrender.models.diagram.survey import survey
from unrender.models.diagram.targets import crops_of
from unrender.models.network import Batch, Losses, Network

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading.ink import planes_of
from unrender.settings import Settings

_WHOLE_SHARE = 1 / 16
"""Of the traces, while the maps learn too. A whole picture costs as much as a dozen squares."""
_LOOKS = 5
"""Nodes that get a close look, for each square."""
_KEPT_LESSONS = 2000
_WALKED_AGAIN = 0.05


class DiagramConfig(Settings):
    width: int = Field(default=64, ge=8, le=512, multiple_of=8, description="Features at an eighth of the picture.")
    blocks: int = Field(default=1, ge=1, le=16, description="Residual blocks at each resolution.")
    crop: int = Field(
        default=224,
        ge=64,
        le=1024,
        multiple_of=layout.DEEPEST,
        description="The side of a square that the maps learn on.",
    )
    trains: Literal["all", "maps", "choices"] = Field(default="all", description="The part that learns.")


class DiagramNetwork(Network):
    """It learns no OOF: a wrong part lowers the belief in the program that holds it."""

    Config = DiagramConfig
    training_keys = ("crop", "trains")
    config: DiagramConfig

    def __init__(self, language: Language, config: DiagramConfig) -> None:
        super().__init__(language, config)
        self.mapper = Mapper(config.width, config.blocks)
        self.looker = Looker()
        self.chooser = Chooser()
        self._lessons: dict[int, tuple[Lesson, dict[str, Array]]] = {}

    def hidden_matrices(self) -> list[Tensor]:
        return self.mapper.hidden_matrices() + self.looker.hidden_matrices()

    def weights(self) -> dict[str, Array]:
        """A run that trains only the maps has no chooser to pass on."""
        has_chooser = self.config.trains != "maps"
        return {name: each for name, each in super().weights().items() if has_chooser or "chooser." not in name}

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        own = {name: each for name, each in super().weights().items() if name.startswith("chooser.")}
        super().load_weights(weights if own.keys() & weights.keys() else {**own, **weights})

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        parts: list[dict[str, Array]] = []
        if self.config.trains != "choices":
            parts += self._crops(traces, states_per_trace, rng)
        for trace in traces:
            if self.config.trains == "choices" or (self.config.trains == "all" and rng.random() < _WHOLE_SHARE):
                parts.append(self._choices(trace, states_per_trace, rng))
        names = dict.fromkeys(name for part in parts for name in part)
        batch = {name: torch.from_numpy(np.concatenate([p[name] for p in parts if name in p])) for name in names}
        return batch | {"states": torch.tensor(len(traces) * states_per_trace)}

    def forward(self, batch: Batch) -> Losses:
        heads = self.mapper.scores(batch) if "planes" in batch else {}
        heads |= (self.looker.scores(batch) if "squares" in batch else {}) | self.chooser.scores(batch)
        nothing = 0 * self.chooser.get_parameter("node.0.bias").sum()  # maps that propose nothing leave no head
        total = sum((each[0] for each in heads.values()), nothing) / batch["states"]
        return Losses(total, {name: each.detach() for name, each in heads.items()})

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return DiagramEpisode(self.chooser, survey(self.mapper, self.looker, problem.target))

    def _crops(self, traces: Sequence[Trace], each: int, rng: np.random.Generator) -> list[dict[str, Array]]:
        """That many from a picture of the usual size, and more from a larger one."""
        sides = np.sqrt([trace.example.problem.target.size for trace in traces]).cumsum()
        counts = np.diff((sides / sides[-1] * len(traces) * each).round(), prepend=0).astype(int)
        parts = []
        for trace, count in zip(traces, counts, strict=True):
            planes, figure = planes_of(trace.example.problem.target), Figure.of(trace.example.program)
            crops = crops_of(planes, figure, count, self.config.crop, rng)
            parts += [{name: array[None] for name, array in crop.items()} for crop in crops]
            parts.append(looks_of(planes, figure, _LOOKS * each, rng))
        return parts

    def _choices(self, trace: Trace, states: int, rng: np.random.Generator) -> dict[str, Array]:
        """While the maps stand still, a picture's proposals are kept, and mostly the walk through them too."""
        key = zlib.crc32(trace.example.problem.target.tobytes())
        lesson, rows = self._lessons.pop(key, None) or (Lesson(self.mapper, self.looker, trace.example), None)
        if rows is None or rng.random() < _WALKED_AGAIN:
            visits = rng.integers(len(trace.visits), size=states - 1)
            rows = lesson.rows(self.chooser, [trace.visits[each].state for each in visits], rng)
        if self.config.trains == "choices":
            self._lessons[key] = lesson, rows
            if len(self._lessons) > _KEPT_LESSONS:
                del self._lessons[next(iter(self._lessons))]
        return rows
