"""The network of the `diagram` language: dense maps propose the parts, and small modules choose among them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from unrender.models.diagram import layout
from unrender.models.diagram.mapper import Mapper
from unrender.models.diagram.targets import crops_of
from unrender.models.network import Batch, Losses, Network
from unrender.program.language import Language, Problem, Reflection, Trace
from unrender.program.policy import Episode
from unrender.settings import Settings


class DiagramConfig(Settings):
    width: int = Field(default=64, ge=8, le=512, multiple_of=8, description="Features at an eighth of the picture.")
    blocks: int = Field(default=1, ge=1, le=16, description="Residual blocks at each resolution.")
    crop: int = Field(
        default=224,
        ge=64,
        le=1024,
        multiple_of=layout.DEEPEST,
        description="Pixels along a square that the maps learn on.",
    )
    trains: Literal["all", "maps", "choices"] = Field(default="all", description="The part that learns.")


class DiagramNetwork(Network):
    Config = DiagramConfig
    config: DiagramConfig

    def __init__(self, language: Language, config: DiagramConfig) -> None:
        super().__init__(language, config)
        self.mapper = Mapper(config.width, config.blocks)

    def hidden_matrices(self) -> list[Tensor]:
        return self.mapper.hidden_matrices()

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        """The maps get `states_per_trace` squares from a picture of the usual size, and more from a larger one."""
        sides = np.sqrt([trace.example.problem.target.size for trace in traces]).cumsum()
        counts = np.diff((sides / sides[-1] * len(traces) * states_per_trace).round(), prepend=0).astype(int)
        crops = [
            crop
            for trace, count in zip(traces, counts, strict=True)
            for crop in crops_of(trace.example, count, self.config.crop, rng)
        ]
        return {name: torch.from_numpy(np.stack([each[name] for each in crops])) for name in crops[0]}

    def forward(self, batch: Batch) -> Losses:
        heads = self.mapper.scores(batch)
        total = torch.stack([each[0] for each in heads.values()]).sum() / len(batch["planes"])
        return Losses(total, {name: each.detach() for name, each in heads.items()})

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        raise NotImplementedError
