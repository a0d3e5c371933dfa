"""Implements `DiagramInference` with the torch modules."""

import torch
from torch import Tensor

from unrender.arrays import Array
from unrender.models.diagram import channels
from unrender.models.diagram.inference import EncoderOutput
from unrender.models.diagram.modules.chooser import Chooser
from unrender.models.diagram.modules.map_encoder import MapEncoder
from unrender.models.diagram.modules.node_classifier import NodeClassifier


class DiagramTorchInference:
    """It shares the modules' weights, so it follows their training and their moves between devices."""

    def __init__(self, encoder: MapEncoder, classifier: NodeClassifier, chooser: Chooser) -> None:
        self._encoder = encoder
        self._classifier = classifier
        self._chooser = chooser

    @torch.no_grad()
    def encode(self, planes: Array) -> EncoderOutput:
        (fine,), (coarse,) = self._encoder(self._tensor(planes)[None])
        backward = (-fine[..., channels.FORWARD]).sigmoid_()
        coarse[..., channels.COARSE_PROBABILITIES].sigmoid_()
        return EncoderOutput(_array(fine.sigmoid_()), _array(coarse), _array(backward))

    @torch.no_grad()
    def classify_nodes(self, patches: Array, log_sizes: Array) -> Array:
        return _array(self._classifier(self._tensor(patches), self._tensor(log_sizes)))

    @torch.no_grad()
    def node_probabilities(self, features: Array) -> Array:
        return _array(self._chooser.node_logits(self._tensor(features)).softmax(1))

    @torch.no_grad()
    def edge_probabilities(self, features: Array, allowed: Array) -> Array:
        return _array(self._chooser.edge_logits(self._tensor(features), self._tensor(allowed)).softmax(1))

    def _tensor(self, array: Array) -> Tensor:
        """It copies, since torch takes no negative strides, which even an empty mirror image has."""
        return torch.from_numpy(array.copy()).to(self._encoder.fine_head.weight.device)


def _array(tensor: Tensor) -> Array:
    return tensor.contiguous().cpu().numpy()
