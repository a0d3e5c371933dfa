"""Builds the tensors in `Losses.heads`. Each has the fields of a `Score`: loss, right choices and all choices.

A score keeps the gradient of its loss, and scores can be added.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from unrender.models.common.tensors import without_autocast


def head_score(loss: Tensor, right: Tensor | float = 0, choices: Tensor | float = 0) -> Tensor:
    """A score [field] from three totals. With `loss` alone, it is the score of a head that makes no choices."""
    counts = (count if isinstance(count, Tensor) else loss.new_full((), count) for count in (right, choices))
    return torch.stack([loss, *counts])


def row_scores(losses: Tensor, right: Tensor, counted: Tensor | None = None) -> Tensor:
    """Scores [row, field] from tensors [row]. A row is one choice, or none where `counted` is false."""
    return torch.stack([losses, right, torch.ones_like(losses) if counted is None else counted], dim=1)


def weighted_score(losses: Tensor, right: Tensor, weights: Tensor) -> Tensor:
    """A score [field] from tensors [row], in which a row counts as `weights` choices."""
    with without_autocast(losses.device):  # it would round the product to bf16
        return torch.stack([losses, right, torch.ones_like(losses)]) @ weights


def loss_of(scores: Tensor) -> Tensor:
    """The loss field of scores [..., field]."""
    return scores[..., 0]


def summed_loss(heads: Mapping[str, Tensor], start: Tensor | None = None) -> Tensor:
    """Adds the heads' losses in order. Give a `start` if there may be no head."""
    first, *others = ([] if start is None else [start]) + [loss_of(score) for score in heads.values()]
    return sum(others, first)


def detached(heads: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The scores without their gradients, as `Losses.heads` holds them."""
    return {name: score.detach() for name, score in heads.items()}
