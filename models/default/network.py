"""Function modularization: one encoder, one transition module, and a parameter module for each function."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from unrender.contracts.language import Learning
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.models.common.muon import muon_matrices
from unrender.models.common.tensors import as_tensors
from unrender.models.default.batches import ModularBatches
from unrender.models.default.config import ModularConfig
from unrender.models.default.modules.inference import ModularTorchInference
from unrender.models.default.modules.layers import build_layers
from unrender.models.default.modules.losses import modular_losses
from unrender.models.default.policy import ModularEpisode
from unrender.models.network import Batch, Losses, Network


class ModularNetwork(Network):
    """The default network. Its heads point at lattice points if the language has them, and else choose plain values."""

    Config = ModularConfig
    batch_needs_weights = False
    fixed_shapes = True

    def __init__(self, language: Learning, config: ModularConfig) -> None:
        super().__init__(language, config)
        self._batches = ModularBatches(language, config)
        self.representation = self._batches.representation
        self._layers = build_layers(self.representation, config)
        for name, layer in self._layers.by_stored_name().items():
            self.add_module(name, layer)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        return as_tensors(self._batches.batch(traces, states_per_trace, rng))

    def forward(self, batch: Batch) -> Losses:
        return modular_losses(self._layers, self.representation.head_names, batch)

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return ModularEpisode(ModularTorchInference(self._layers), self.representation, problem, reflections)

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self)
