"""The network of `shape`: first a control, then a function, then its parameters one question at a time."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from unrender.contracts.language import Learning
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.models.common.muon import muon_matrices
from unrender.models.common.tensors import as_tensors
from unrender.models.footprint import Footprint
from unrender.models.network import Batch, Losses, Network
from unrender.models.shape.batches import ShapeBatches
from unrender.models.shape.config import ShapeConfig
from unrender.models.shape.module import (
    ShapeEncoder,
    ShapeLayers,
    ShapeParameters,
    ShapeTorchInference,
    ShapeTransition,
    shape_losses,
)
from unrender.models.shape.policy import ShapeEpisode
from unrender.models.shape.writable import writable
from unrender.program.statements import Program


class ShapeNetwork(Network):
    Config = ShapeConfig
    batch_needs_weights = False

    def __init__(self, language: Learning, config: ShapeConfig) -> None:
        super().__init__(language, config)
        self._batches = ShapeBatches(language, config)
        self._functions = list(language.grammar.functions)
        self.encoder = ShapeEncoder(config.width, config.blocks)
        self.transitions = ShapeTransition(config.width, self._functions)
        self.arguments = ShapeParameters(config.width, len(self._functions))
        self._layers = ShapeLayers(self.encoder, self.transitions, self.arguments)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        return as_tensors(self._batches.batch(traces, states_per_trace, rng))

    def forward(self, batch: Batch) -> Losses:
        return shape_losses(self._layers, self._functions, batch)

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return ShapeEpisode(ShapeTorchInference(self._layers), self.language.grammar, problem)

    def writable(self, program: Program) -> Program:
        return tuple(dict.fromkeys(part for statement in program for part in writable(statement)))

    def footprint(self) -> Footprint:
        return Footprint(
            explorer_mib=130,
            explorer_with_network_mib=260,
            batcher_mib=210,
            rank_mib=300,
            batch_mib_per_state=0.16,
            activation_mib_per_state=5,
        )

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self)
