"""The node classifier, which tells a node's shape, style and exact box from a patch of its own pixels.

The maps see a node from its centre, where a slanted side or a second ring is a few pixels among thousands.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.models.common.layers import Conv
from unrender.models.common.muon import muon_matrices
from unrender.models.common.scores import head_score
from unrender.models.diagram import patches
from unrender.models.diagram.maps import BLANK_PAPER
from unrender.models.network import Batch

_USUAL_LOG_SIZE = 3.5


class NodeClassifier(nn.Module):
    blank_paper: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("blank_paper", torch.tensor(BLANK_PAPER, dtype=torch.float32), persistent=False)
        # The order of construction decides which random numbers each layer starts from.
        layers = [Conv(32, 48, 2), Conv(48, 48), Conv(48, 64, 2), Conv(64, 96, 2)]
        self.stem = nn.Conv2d(2, 32, 4, 2, 1)
        self.layers = nn.ModuleList(layers)
        self.hidden = nn.Linear(96 * (patches.PATCH_SIDE // 16) ** 2, 192)
        self.sized = nn.Linear(2, 192)
        self.head = nn.Linear(192, patches.OUTPUT_COUNT)

    def forward(self, pixels: Tensor, log_sizes: Tensor) -> Tensor:
        """From the fields of `Patches` to [node, output], as `patches.py` lays them out."""
        features = self.stem((pixels.float() - self.blank_paper).div_(48).permute(0, 3, 1, 2)).relu_()
        for layer in self.layers:
            features = layer(features).relu_()
        return self.head((self.hidden(features.flatten(1)) + self.sized(log_sizes - _USUAL_LOG_SIZE)).relu_()).float()

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self, leave_out=[self.sized, self.head])

    def scores(self, batch: Batch) -> dict[str, Tensor]:
        """Returns the score of each head, or none if the batch has no patches."""
        if "patches" not in batch:
            return {}
        logits = self(batch["patches"], batch["patch_log_sizes"])
        errors = functional.smooth_l1_loss(
            logits[:, patches.SIDE_SHIFTS], batch["patch_shifts"], reduction="sum", beta=0.3
        )
        return {
            "look.box": head_score(0.4 * errors),
            "look.shape": _score(logits[:, patches.SHAPE_LOGITS], batch["patch_shapes"]),
            "look.style": _score(logits[:, patches.STYLE_LOGITS], batch["patch_styles"]),
            "look.rounded": _score(logits[:, patches.ROUNDED_LOGITS], batch["patch_rounded"]),
        }


def _score(logits: Tensor, targets: Tensor) -> Tensor:
    loss = functional.cross_entropy(logits, targets, ignore_index=patches.UNKNOWN_CLASS, reduction="sum")
    return head_score(loss, (logits.argmax(1) == targets).sum(), (targets != patches.UNKNOWN_CLASS).sum())
