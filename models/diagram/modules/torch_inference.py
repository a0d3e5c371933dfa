"""Implements `DiagramInference` with the torch modules."""

import torch
from torch import Tensor

from unrender.arrays import Array
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.edge_kinds import EDGE_KINDS
from unrender.models.diagram.candidates.features import EDGE_FEATURE_COUNT, NODE_FEATURES, VALUE_FEATURES
from unrender.models.diagram.end_patches import END_PATCH_SHAPE
from unrender.models.diagram.inference import EncoderOutput
from unrender.models.diagram.maps import BLANK_PAPER, DEEPEST_CELL
from unrender.models.diagram.modules.chooser import Chooser
from unrender.models.diagram.modules.end_classifier import EndClassifier
from unrender.models.diagram.modules.map_encoder import MapEncoder
from unrender.models.diagram.modules.node_classifier import NodeClassifier
from unrender.models.diagram.patches import PATCH_SIDE
from unrender.models.network import InferenceFunction


class DiagramTorchInference:
    """It shares the modules' weights, so it follows their training and their moves between devices."""

    def __init__(self, encoder: MapEncoder, nodes: NodeClassifier, ends: EndClassifier, chooser: Chooser) -> None:
        self._encoder = encoder
        self._node_classifier = nodes
        self._end_classifier = ends
        self._chooser = chooser

    @torch.no_grad()
    def encode(self, planes: Array) -> EncoderOutput:
        return EncoderOutput(*map(_array, self._encode(self._tensor(planes))))

    @torch.no_grad()
    def classify_nodes(self, patches: Array, log_sizes: Array) -> Array:
        return _array(self._node_classifier(self._tensor(patches), self._tensor(log_sizes)))

    @torch.no_grad()
    def classify_ends(self, patches: Array) -> Array:
        return _array(self._classify_ends(self._tensor(patches)))

    @torch.no_grad()
    def node_probabilities(self, features: Array) -> Array:
        return _array(self._node_probabilities(self._tensor(features)))

    @torch.no_grad()
    def edge_probabilities(self, features: Array, allowed: Array) -> Array:
        return _array(self._edge_probabilities(self._tensor(features), self._tensor(allowed)))

    @torch.no_grad()
    def node_values(self, features: Array) -> Array:
        return _array(self._node_values(self._tensor(features)))

    def functions(self) -> dict[str, InferenceFunction]:
        """The six methods above, on tensors."""
        rows, planes = 7, len(BLANK_PAPER)
        picture = torch.zeros(3 * DEEPEST_CELL, 4 * DEEPEST_CELL, planes, dtype=torch.uint8)
        patches = torch.zeros(rows, PATCH_SIDE, PATCH_SIDE, planes, dtype=torch.uint8), torch.zeros(rows, 2)
        edges = torch.zeros(rows, 2, EDGE_FEATURE_COUNT), torch.ones(rows, len(EDGE_KINDS), dtype=torch.bool)
        nodes, ends = torch.zeros(rows, NODE_FEATURES.width), torch.zeros(rows, *END_PATCH_SHAPE, dtype=torch.uint8)
        return {
            "encode": InferenceFunction(self._encode, (picture,), free_axes=(0, 1)),
            "classify_nodes": InferenceFunction(self._node_classifier.forward, patches),
            "classify_ends": InferenceFunction(self._classify_ends, (ends,)),
            "node_probabilities": InferenceFunction(self._node_probabilities, (nodes,)),
            "edge_probabilities": InferenceFunction(self._edge_probabilities, edges),
            "node_values": InferenceFunction(self._node_values, (torch.zeros(rows, VALUE_FEATURES.width),)),
        }

    def _encode(self, planes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine, coarse = (maps.squeeze(0) for maps in self._encoder(planes[None]))
        logits, others = coarse[..., channels.COARSE_PROBABILITIES], coarse[..., channels.COARSE_PROBABILITIES.stop :]
        return fine.sigmoid(), torch.cat([logits.sigmoid(), others], 2), (-fine[..., channels.FORWARD]).sigmoid()

    def _classify_ends(self, patches: Tensor) -> Tensor:
        return self._end_classifier.forward(patches).softmax(1)

    def _node_probabilities(self, features: Tensor) -> Tensor:
        return self._chooser.node_logits(features).softmax(1)

    def _edge_probabilities(self, features: Tensor, allowed: Tensor) -> Tensor:
        return self._chooser.edge_logits(features, allowed).softmax(1)

    def _node_values(self, features: Tensor) -> Tensor:
        return self._chooser.value_logits(features).log_softmax(1)[:, 1]

    def _tensor(self, array: Array) -> Tensor:
        """It copies, since torch takes no negative strides, which even an empty mirror image has."""
        return torch.from_numpy(array.copy()).to(self._encoder.fine_head.weight.device)


def _array(tensor: Tensor) -> Array:
    return tensor.contiguous().cpu().numpy()
