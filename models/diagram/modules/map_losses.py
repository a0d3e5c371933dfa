"""The losses of the map encoder's heads. Each is 0 at its best."""

import torch
from torch import Tensor
from torch.nn import functional

from unrender.models.common.scores import head_score
from unrender.models.diagram import channels
from unrender.models.network import Batch

_CELLS = (0, 1, 2)
"""The axes of a map that are not its channel."""
_MIN_SOFT_TARGET = 1e-3


def map_scores(fine_map: Tensor, coarse_map: Tensor, batch: Batch) -> dict[str, Tensor]:
    """Returns the score of each head, from the encoder's outputs and the fields of `MapTargets` in the batch."""
    targets, weights, binary = batch["coarse"], batch["coarse_weights"], channels.COARSE_PROBABILITIES
    fine = _BinaryLosses(fine_map, batch["fine"], batch["fine_weights"])
    coarse = _BinaryLosses(coarse_map[..., binary], targets[..., binary], weights[..., binary])
    errors = ((coarse_map - targets).abs() * weights).sum(_CELLS)
    return {
        "node.centre": coarse.score(channels.NODE_CENTRE, 3) + coarse.auxiliary(channels.NODE_BODY, 0.1),
        "node.box": head_score(
            5 * errors[channels.NODE_BOX].sum() + 1.5 * errors[channels.SCALE] + errors[channels.SIZE_FACTOR]
        ),
        "node.shape": _class_score(coarse_map, batch, channels.SHAPE, 1.5) + coarse.auxiliary(channels.ROUNDED, 0.5),
        "node.style": _class_score(coarse_map, batch, channels.STYLE, 2),
        "node.plate": fine.score(channels.PLATE_CORNERS, 0.4) + fine.auxiliary(channels.PLATE_BORDER, 0.04),
        "node.dividers": fine.score(channels.DIVIDER, 0.05),
        "edge.head": fine.score(channels.HEAD, 0.15),
        "edge.ink": fine.score(channels.INK, 0.3),
        "edge.direction": fine.score(channels.FORWARD, 0.15),
        "edge.solid": fine.score(channels.DASHED, 0.1),
        "edge.ends": fine.score(channels.ENDS, 0.9),
        "label.box": coarse.score(channels.TEXT_CENTRE, 0.8) + head_score(1.5 * errors[channels.TEXT_BOX].sum()),
    }


class _BinaryLosses:
    """The cross-entropy of each yes-or-no channel, less the entropy of its soft targets.

    A choice is a cell whose target is clearly yes, so the share of right choices is the recall.
    """

    def __init__(self, logits: Tensor, targets: Tensor, weights: Tensor) -> None:
        """Each is [crop, row, column, channel]."""
        losses = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="none")
        self._losses = losses.sum(_CELLS) - _entropies(targets).mul_(weights).sum(_CELLS)
        positive = _above(targets, 0.9)
        self._choices = positive.sum(_CELLS)
        self._right = positive.mul_(_above(logits.detach(), 0)).sum(_CELLS)

    def score(self, selected: int | slice, weight: float) -> Tensor:
        loss = (weight * self._losses)[selected].sum()
        return head_score(loss, self._right[selected].sum(), self._choices[selected].sum())

    def auxiliary(self, channel: int, weight: float) -> Tensor:
        """A score with no choices, to be added to another head's."""
        return head_score(weight * self._losses[channel])


def _above(values: Tensor, threshold: float) -> Tensor:
    """Gives 1 or 0 as floats, which a CPU compares and sums several times as fast as booleans."""
    return torch.gt(values, threshold, out=torch.empty_like(values))


def _entropies(targets: Tensor) -> Tensor:
    """The entropy of each soft target, and 0 for the others. On a CPU, `torch.special.entr` is much slower."""
    yes, no = targets.clamp(min=_MIN_SOFT_TARGET), 1 - targets
    negated = yes.log_().mul_(targets).addcmul_(no, no.clamp(min=1e-12).log_())
    return negated.mul_(_above(targets, _MIN_SOFT_TARGET)).neg_()


def _class_score(coarse: Tensor, batch: Batch, classes: slice, weight: float) -> Tensor:
    """The score of a softmax over the channels `classes`, at the cells that predict a node."""
    cell_weights = batch["coarse_weights"][..., classes.start].flatten()
    logits, targets = coarse[..., classes].flatten(0, 2), batch["coarse"][..., classes].flatten(0, 2).max(1).indices
    losses = functional.cross_entropy(logits, targets, reduction="none") * cell_weights
    counted, is_right = cell_weights > 0, logits.detach().max(1).indices == targets
    return head_score(weight * losses.sum(), (is_right & counted).sum(), counted.sum())
