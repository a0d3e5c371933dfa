"""The losses of the map encoder's heads. Each is 0 at its best."""

import torch
from torch import Tensor
from torch.nn import functional

from unrender.models.common.scores import head_score
from unrender.models.diagram import channels
from unrender.models.network import Batch


def map_scores(fine_map: Tensor, coarse_map: Tensor, batch: Batch) -> dict[str, Tensor]:
    """Returns the score of each head, from the encoder's outputs and the fields of `MapTargets` in the batch."""
    targets, weights, binary = batch["coarse"], batch["coarse_weights"], channels.COARSE_PROBABILITIES
    fine = _BinaryLosses(fine_map, batch["fine"], batch["fine_weights"])
    coarse = _BinaryLosses(coarse_map[..., binary], targets[..., binary], weights[..., binary])
    errors = (coarse_map - targets).abs() * weights
    return {
        "node.centre": coarse.score(channels.NODE_CENTRE, 3) + coarse.auxiliary(channels.NODE_BODY, 0.1),
        "node.box": head_score(5 * errors[..., channels.NODE_BOX].sum() + 0.5 * errors[..., channels.SCALE].sum()),
        "node.shape": _class_score(coarse_map, batch, channels.SHAPE, 1.5) + coarse.auxiliary(channels.ROUNDED, 0.5),
        "node.style": _class_score(coarse_map, batch, channels.STYLE, 2),
        "node.plate": fine.score(channels.PLATE_CORNERS, 0.4) + fine.auxiliary(channels.PLATE_BORDER, 0.04),
        "edge.ink": fine.score(channels.INK, 0.3),
        "edge.direction": fine.score(channels.FORWARD, 0.15),
        "edge.solid": fine.score(channels.DASHED, 0.1),
        "edge.ends": fine.score(channels.ENDS, 0.9),
        "label.box": coarse.score(channels.TEXT_CENTRE, 0.8) + head_score(1.5 * errors[..., channels.TEXT_BOX].sum()),
    }


class _BinaryLosses:
    """The cross-entropy of each yes-or-no channel, less the entropy of its soft targets.

    A choice is a cell whose target is clearly yes, so the share of right choices is the recall.
    """

    def __init__(self, logits: Tensor, targets: Tensor, weights: Tensor) -> None:
        """Each is [crop, row, column, channel]."""
        losses = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="none")
        soft = ((targets > 1e-3) & (targets < 1)).nonzero(as_tuple=True)
        entropy = weights[soft] * (torch.special.entr(targets[soft]) + torch.special.entr(1 - targets[soft]))
        self._losses = losses.sum((0, 1, 2)).index_add(0, soft[-1], entropy, alpha=-1)
        positive = (targets > 0.9).nonzero(as_tuple=True)
        self._choices = torch.bincount(positive[-1], minlength=len(self._losses))
        self._right = torch.bincount(positive[-1][logits[positive] > 0], minlength=len(self._losses))

    def score(self, selected: int | slice, weight: float) -> Tensor:
        loss = (weight * self._losses)[selected].sum()
        return head_score(loss, self._right[selected].sum(), self._choices[selected].sum())

    def auxiliary(self, channel: int, weight: float) -> Tensor:
        """A score with no choices, to be added to another head's."""
        return head_score(weight * self._losses[channel])


def _class_score(coarse: Tensor, batch: Batch, classes: slice, weight: float) -> Tensor:
    """The score of a softmax over the channels `classes`, at the cells that predict a node."""
    cell_weights = batch["coarse_weights"][..., classes.start]
    cells = cell_weights.nonzero(as_tuple=True)
    logits, targets = coarse[cells][:, classes], batch["coarse"][cells][:, classes].argmax(1)
    losses = functional.cross_entropy(logits, targets, reduction="none") * cell_weights[cells]
    return head_score(weight * losses.sum(), (logits.argmax(1) == targets).sum(), len(targets))
