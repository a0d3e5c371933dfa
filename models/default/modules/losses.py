"""The default network's losses. Every head says yes or no to each of its options, so each loss is a binary one."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from unrender.models.common.scores import detached, head_score, summed_loss
from unrender.models.default.modules.layers import ModularLayers
from unrender.models.default.modules.parameters import ParameterModule, Queries
from unrender.models.network import Batch, Losses


def modular_losses(layers: ModularLayers, head_names: Mapping[str, Sequence[str]], batch: Batch) -> Losses:
    """Takes a batch of `ModularBatches`. It reads no tensor's value, which would stall a GPU."""
    states, good_anchors = len(batch["oof"]), batch["anchors"]
    targets = layers.target(batch["targets"]).permute(0, 2, 3, 1)
    targets = targets.repeat_interleave(states // len(targets), dim=0).permute(0, 3, 1, 2)
    features = layers.state(targets, batch["canvases"], batch["marks"])
    oof_logits, anchor_logits = layers.transition(features)
    not_oof = batch["oof"] == 0
    oof_loss = functional.binary_cross_entropy_with_logits(oof_logits, batch["oof"], reduction="sum")
    heads = {"transition.oof": head_score(oof_loss, ((oof_logits < 0) == not_oof).sum(), states)}
    # The hard negative of a state and a function is the wrong anchor that the transition module finds likeliest.
    negative_anchors = anchor_logits.detach().masked_fill(good_anchors > 0, -torch.inf).argmax(2)
    has_negative = not_oof[:, None] & (good_anchors == 0).any(2)
    every_state = torch.arange(states, device=features.device)
    for index, (function, module) in enumerate(layers.functions.items()):
        anchor_score = _binary_score(anchor_logits[:, index], good_anchors[:, index], not_oof)
        negatives = Queries(features, every_state, negative_anchors[:, index])
        scores = [anchor_score, *_parameter_scores(function, module, batch, negatives, has_negative[:, index])]
        # With no good call of the function in the batch, only its first heads have a score.
        heads |= {f"{function}.{name}": score for name, score in zip(head_names[function], scores, strict=False)}
    total = summed_loss(heads)
    # This head is only reported. It adds nothing to the total.
    heads["transition.function"] = _binary_score(anchor_logits.amax(2), good_anchors.amax(2), not_oof)
    return Losses(total / states, detached(heads))


def _parameter_scores(
    function: str, module: ParameterModule, batch: Batch, negatives: Queries, has_negative: Tensor
) -> Iterator[Tensor]:
    """The score of each head after the anchor. The first also learns that no option is good at a hard negative."""
    choices = batch[f"{function}.choices"]
    queries = Queries(
        negatives.features,
        torch.cat([batch[f"{function}.states"], negatives.states]),
        torch.cat([batch[f"{function}.anchors"], negatives.anchors]),
    )
    for head, logits in enumerate(module(queries, choices), 1):
        good = torch.zeros_like(logits)
        good.index_put_(tuple(batch[f"{function}.good.{head}"].T), good.new_ones(()))
        counted = torch.cat([good[: len(choices)].any(1), has_negative])[: len(logits)]
        yield _binary_score(logits, good, counted)


def _binary_score(logits: Tensor, good: Tensor, counted: Tensor) -> Tensor:
    """The score of the `counted` [row] rows of `logits` and `good` [row, option].

    A row is right if its best option is good, or if it has no good option and says no to all.
    """
    losses = functional.binary_cross_entropy_with_logits(logits, good, reduction="none").sum(1)
    best, option = logits.max(1, keepdim=True)
    right = torch.where(good.any(1), good.gather(1, option)[:, 0] > 0, best[:, 0] < 0)
    return head_score((losses * counted).sum(), (right & counted).sum(), counted.sum())
