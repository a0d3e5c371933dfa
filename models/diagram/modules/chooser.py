"""The chooser, which says of each candidate node and edge whether the program still lacks it.

It also holds the value, which says of each node in a finished figure whether it and its edges are right.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.models.common.scores import weighted_score
from unrender.models.diagram.candidates.features import EDGE_FEATURE_COUNT, NODE_FEATURES, VALUE_FEATURES
from unrender.models.network import Batch


class Chooser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.node = _perceptron(NODE_FEATURES.width, 48, 1)
        self.edge = _perceptron(EDGE_FEATURE_COUNT, 128, 3)
        self.value = _perceptron(VALUE_FEATURES.width, 32, 1)

    def node_logits(self, features: Tensor) -> Tensor:
        """From [row, feature] to [row, 2], for rejecting the node and for taking it. The first is always 0."""
        return functional.pad(self.node(features), (1, 0))

    def value_logits(self, features: Tensor) -> Tensor:
        """From [row, feature] to [row, 2], for a fault at the node and for none. The first is always 0."""
        return functional.pad(self.value(features), (1, 0))

    def edge_logits(self, features: Tensor, allowed: Tensor) -> Tensor:
        """From [row, direction, feature] and bool [row, kind] to [row, kind]. That of `NO_EDGE` is always 0.

        Each direction gives the logit of an arrow that way. Those of an undirected and of a two-way edge are the mean
        over both, so the result does not depend on the direction in which the path is stored.
        """
        by_direction = self.edge(features)
        arrows, symmetric = by_direction[..., 0], by_direction[..., 1:].mean(1)
        return functional.pad(torch.cat([arrows, symmetric], 1), (1, 0)).masked_fill(~allowed, -1e4)

    def scores(self, batch: Batch) -> dict[str, Tensor]:
        """Returns the score of each head that the batch has rows for."""
        scores = {}
        if "node_targets" in batch:
            logits = self.node_logits(batch["node_features"])
            scores["transition.node"] = _score(logits, batch["node_targets"], batch["node_weights"])
        if "edge_targets" in batch:
            logits = self.edge_logits(batch["edge_features"], batch["edge_allowed"])
            scores["transition.edge"] = _score(logits, batch["edge_targets"], batch["edge_weights"])
        if "value_targets" in batch:
            logits = self.value_logits(batch["value_features"])
            scores["value.node"] = _score(logits, batch["value_targets"], batch["value_weights"])
        return scores


def _perceptron(inputs: int, width: int, outputs: int) -> nn.Sequential:
    layers = nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, outputs)
    return nn.Sequential(*layers)


def _score(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    losses = functional.cross_entropy(logits.float(), targets, reduction="none")
    return weighted_score(losses, logits.argmax(1) == targets, weights)
