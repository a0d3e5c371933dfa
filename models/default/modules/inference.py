"""Runs the default network's layers for its policy."""

import torch

from unrender.arrays import Array
from unrender.models.default.modules.layers import ModularLayers
from unrender.models.default.modules.parameters import Queries
from unrender.models.default.policy import EncodedStates, PartialCalls


class ModularTorchInference:
    """A `ModularInference` on the CPU. Arrays and tensors share their memory, so nothing is copied."""

    def __init__(self, layers: ModularLayers) -> None:
        self._layers = layers

    @torch.inference_mode()
    def encode_targets(self, planes: Array) -> Array:
        return self._layers.target(torch.from_numpy(planes)).numpy()

    @torch.inference_mode()
    def encode_states(self, targets: Array, canvases: Array, marks: Array) -> EncodedStates:
        features = self._layers.state(*map(torch.from_numpy, (targets, canvases, marks)))
        oof_logits, anchor_logits = self._layers.transition(features)
        return EncodedStates(features.numpy(), oof_logits.numpy(), anchor_logits.sigmoid().numpy())

    @torch.inference_mode()
    def first_context(self, function: str, calls: PartialCalls) -> Array:
        return self._layers.functions[function].start(_queries(calls)).numpy()

    @torch.inference_mode()
    def score_options(self, function: str, head: int, calls: PartialCalls, context: Array) -> tuple[Array, Array]:
        logits, embeddings = self._layers.functions[function].heads[head](_queries(calls), torch.from_numpy(context))
        return logits.sigmoid().numpy(), embeddings.detach().numpy()

    @torch.inference_mode()
    def next_context(self, function: str, head: int, context: Array, embeddings: Array) -> Array:
        advance = self._layers.functions[function].heads[head].advance
        return advance(torch.from_numpy(context), torch.from_numpy(embeddings)).numpy()


def _queries(calls: PartialCalls) -> Queries:
    return Queries(*map(torch.from_numpy, calls))
