"""Joins the value to any network, so that one run trains both and one file holds both."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from torch import Tensor

from unrender.contracts.language import Learning
from unrender.contracts.trace import Trace
from unrender.errors import UnrenderError
from unrender.models.common.muon import muon_matrices
from unrender.models.common.scores import detached, summed_loss
from unrender.models.common.tensors import as_tensors
from unrender.models.network import Batch, Losses, Network
from unrender.models.value.batches import ValueBatches
from unrender.models.value.config import ValueConfig, with_value_keys
from unrender.models.value.judge import LearnedValue
from unrender.models.value.module import ValueLayers, ValueTorchInference
from unrender.models.value.representation import ValueRepresentation

_PREFIX = "value_layers."


class _WithValue(Network):
    """It stands before a network's own class, to which `super()` leads. The two share no weights."""

    def __init__(self, language: Learning, config: ValueConfig) -> None:
        if language.exact:
            raise UnrenderError(
                f"model.value_width must be 0 for {language.name}: it is exact, so the fit says which answer is right"
            )
        super().__init__(language, config)
        representation = ValueRepresentation(language)
        self._value_only = config.value_only
        self._value_batches = ValueBatches(representation, config.value_pairs)
        self.value_layers = ValueLayers(representation.channels, representation.categories, config.value_width)
        self.learned_value = LearnedValue(ValueTorchInference(self.value_layers), representation)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        own = {} if self._value_only else super().batch(traces, states_per_trace, rng)  # type: ignore[safe-super]
        if not own and not self._value_only:
            return own
        pairs = as_tensors(self._value_batches.batch(traces, rng))
        return own | {_PREFIX + name: tensor for name, tensor in pairs.items()}

    def forward(self, batch: Batch) -> Losses:
        own = {name: tensor for name, tensor in batch.items() if not name.startswith(_PREFIX)}
        parts = [super().forward(own)] if own else []  # type: ignore[safe-super]
        if (windows := batch.get(_PREFIX + "windows")) is not None:
            heads = self.value_layers.heads(windows, batch[_PREFIX + "counts"])
            parts.append(Losses(summed_loss(heads) / len(windows), detached(heads)))
        first, *others = parts
        heads = {name: score for part in parts for name, score in part.heads.items()}
        return Losses(sum((part.total for part in others), first.total), heads)

    def hidden_matrices(self) -> list[Tensor]:
        return list(dict.fromkeys([*super().hidden_matrices(), *muon_matrices(self.value_layers)]))


@cache
def with_value(network_class: type[Network]) -> type[Network]:
    """The network's class, extended by a value."""
    members = {
        "Config": with_value_keys(network_class.Config),
        "training_keys": (*network_class.training_keys, "value_pairs", "value_only"),
    }
    return type(network_class.__name__, (_WithValue, network_class), members)
