"""The network of the `grid` language: one softmax over the calls that are worth considering in a state."""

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
from unrender.models.grid.batches import GridBatches
from unrender.models.grid.config import GridConfig
from unrender.models.grid.module import CallScorer, GridTorchInference, grid_losses
from unrender.models.grid.policy import GridEpisode
from unrender.models.network import Batch, Losses, Network


class GridNetwork(Network):
    Config = GridConfig
    batch_needs_weights = False

    def __init__(self, language: Learning, config: GridConfig) -> None:
        super().__init__(language, config)
        self._batches = GridBatches(language, config)
        self.scorer = CallScorer(config.width, config.blocks, len(language.grammar.functions))

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        return as_tensors(self._batches.batch(traces, states_per_trace, rng))

    def forward(self, batch: Batch) -> Losses:
        return grid_losses(self.scorer, self.language.grammar.functions, batch)

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return GridEpisode(GridTorchInference(self.scorer), self.language.grammar, problem)

    def footprint(self) -> Footprint:
        return Footprint(
            explorer_with_network_mib=200, rank_mib=300, batch_mib_per_state=0.03, activation_mib_per_state=6
        )

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self)
