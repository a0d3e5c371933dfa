"""The modules that say, given a state, whether each proposed node or edge is one that the program still lacks."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from unrender.models.diagram import edge_pool, node_pool
from unrender.models.diagram.edge_pool import EdgePool
from unrender.models.diagram.node_pool import NodePool
from unrender.models.network import Batch

from unrender.arrays import Array


def _perceptron(inputs: int, width: int, outputs: int) -> nn.Sequential:
    layers = nn.Linear(inputs, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, outputs)
    return nn.Sequential(*layers)


class Chooser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.node = _perceptron(node_pool.FEATURES, 32, 1)
        self.edge = _perceptron(edge_pool.FEATURES, 96, 3)

    def node_odds(self, pool: NodePool, chosen: Sequence[int], rows: Array) -> tuple[Array, Array]:
        """The probabilities [row, 2] of no and yes, and the features that gave them."""
        features = pool.features(chosen)[rows]
        with torch.no_grad():
            return self._node_logits(self._tensor(features)).softmax(1).cpu().numpy(), features

    def edge_odds(self, pool: EdgePool, chosen: Sequence[tuple[int, int]], rows: Array) -> tuple[Array, Array]:
        """The probabilities [row, kind], and the features that gave them."""
        features = pool.features(chosen, rows)
        with torch.no_grad():
            logits = self._edge_logits(self._tensor(features), self._tensor(pool.allowed[rows]))
        return logits.softmax(1).cpu().numpy(), features

    def scores(self, batch: Batch) -> dict[str, Tensor]:
        """The fields of a `Score` for each head that the batch has rows for."""
        logits = {}
        if "node_kinds" in batch:
            logits["node"] = self._node_logits(batch["node_features"])
        if "edge_kinds" in batch:
            logits["edge"] = self._edge_logits(batch["edge_features"], batch["edge_allowed"])
        scores = {}
        for name, each in logits.items():
            kinds, weights = batch[f"{name}_kinds"], batch[f"{name}_weights"]
            loss = functional.cross_entropy(each.float(), kinds, reduction="none")
            scores[f"transition.{name}"] = torch.stack([loss, each.argmax(1) == kinds, torch.ones_like(loss)]) @ weights
        return scores

    def _node_logits(self, features: Tensor) -> Tensor:
        return functional.pad(self.node(features), (1, 0))

    def _edge_logits(self, features: Tensor, allowed: Tensor) -> Tensor:
        """Each way round gives the logit of an arrow that way. The two share those of a plain line and of two heads."""
        each_way = self.edge(features)
        logits = functional.pad(torch.cat([each_way[..., 0], each_way[..., 1:].mean(1)], 1), (1, 0))
        return logits.masked_fill(~allowed, -1e4)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(next(self.parameters()).device)
