"""The end classifier, which tells what a connector ends in from a patch that is turned along it.

The maps must know each head at every angle and at a quarter of the resolution, and take diamonds for arrowheads.
"""

import math

from torch import Tensor, nn

from unrender.models.common.layers import Conv
from unrender.models.common.muon import muon_matrices
from unrender.models.common.scores import head_score
from unrender.models.diagram.end_patches import END_CLASSES, END_PATCH_SHAPE
from unrender.models.network import Batch

_NOISE = 5
"""Grey levels. Less contrast than this is not stretched."""


class EndClassifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(1, 16, 4, 2, 1)
        self.layers = nn.ModuleList([Conv(16, 32, 2), Conv(32, 32), Conv(32, 48, 2), Conv(48, 48)])
        self.hidden = nn.Linear(48 * math.prod(END_PATCH_SHAPE) // 64, 96)
        self.head = nn.Linear(96, len(END_CLASSES))

    def forward(self, pixels: Tensor) -> Tensor:
        """From uint8 [end, row, column] to logits [end, class]."""
        greys = pixels.float()[:, None]
        centred = greys - greys.mean((2, 3), keepdim=True)
        features = self.stem(centred / (centred.abs().mean((2, 3), keepdim=True) + _NOISE)).relu_()
        for layer in self.layers:
            features = layer(features).relu_()
        return self.head(self.hidden(features.flatten(1)).relu_()).float()

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self, min_conv_side=32, leave_out=[self.head])

    def scores(self, batch: Batch) -> dict[str, Tensor]:
        """Returns the score of its head, or none if the batch has no ends. An end may have several right classes."""
        if "end_patches" not in batch:
            return {}
        logits, is_right = self(batch["end_patches"]), batch["end_classes"]
        losses = logits.logsumexp(1) - logits.masked_fill(~is_right, -1e4).logsumexp(1)
        right = is_right.gather(1, logits.argmax(1, keepdim=True)).sum()
        return {"look.end": head_score(0.5 * losses.sum(), right, len(logits))}
