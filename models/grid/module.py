"""The grid network's torch modules and its loss. A call is scored from the features of the cells that it paints."""

from collections.abc import Collection, Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.arrays import Array
from unrender.models.common.layers import mlp
from unrender.models.common.scores import row_scores
from unrender.models.common.tensors import as_tensors, without_autocast
from unrender.models.grid.features import CALL_FEATURES, CELL_FEATURES, GROUPS
from unrender.models.network import Batch, Losses

_SPREAD_WEIGHT = 0.05
"""The weight of a loss that wants every good call to be likely. The main loss is content with any one of them."""


class _MessagePassing(nn.Module):
    """A cell gets messages from its neighbours, its row, its column, its layer, and its position in the other layers.

    Opposite neighbours are summed, so a mirrored grid gets mirrored scores.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.near = nn.Linear(3 * width, width)
        self.groups = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in GROUPS)
        self.out = nn.Linear(width, width)

    def forward(self, cells: Tensor, batch: Batch) -> Tensor:
        """Takes and gives [cell, width]."""
        own = self.norm(cells).relu()
        padded = functional.pad(own, (0, 0, 1, 0))  # row 0 stands for beyond the edge
        left, right, up, down = (padded.index_select(0, side) for side in batch["neighbours"].T)
        messages = self.near(torch.cat([own, left + right, up + down], dim=1))
        for name, layer in zip(GROUPS, self.groups, strict=True):
            sizes = batch[f"{name}.sizes"]
            pooled = own.new_zeros(len(sizes), own.shape[1]).index_add_(0, batch[name], own)
            messages = messages + layer(pooled if name == "position" else pooled / sizes).index_select(0, batch[name])
        return cells + self.out(messages.relu_())


class CallScorer(nn.Module):
    """The cells' encoder is shared, and each function has a small module of its own that scores its calls."""

    def __init__(self, width: int, blocks: int, functions: int) -> None:
        super().__init__()
        self.cells = nn.Linear(CELL_FEATURES, width)
        self.blocks = nn.ModuleList(_MessagePassing(width) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)
        self.calls = nn.Linear(CALL_FEATURES, width)
        self.functions = nn.ModuleList(mlp(4 * width, width, 1) for _ in range(functions))

    def forward(self, batch: Batch) -> Tensor:
        """From `input_arrays` to logits [state, slot], with minus infinity past a state's last call."""
        cells = self.cells(batch["cells"])
        for block in self.blocks:
            cells = block(cells, batch)
        cells = self.norm(cells)
        painted = [
            functional.embedding_bag(batch["covered"], cells, batch["offsets"], mode=mode) for mode in ("mean", "max")
        ]
        corners = cells.index_select(0, batch["corners"].flatten()).unflatten(0, (-1, 4)).mean(1)
        calls = torch.cat([*painted, corners, self.calls(batch["calls"])], dim=1)
        states, slots = batch["states"], batch["slots"]
        logits = calls.new_full(batch["slot_functions"].shape, -torch.inf)
        for index, module in enumerate(self.functions):
            if (own := batch.get(f"calls_of.{index}")) is not None:
                logits[states[own], slots[own]] = module(calls.index_select(0, own))[:, 0]
        return logits


def grid_losses(scorer: CallScorer, function_names: Collection[str], batch: Batch) -> Losses:
    """Takes a batch of `GridBatches`. A state is reported under the function of the call that it finds likeliest."""
    with without_autocast(batch["good"].device):  # the network is too small to gain from bf16
        log_probabilities = scorer(batch).log_softmax(1)
    places = batch["states"], batch["slots"]
    good = torch.zeros_like(log_probabilities, dtype=torch.bool).index_put_(places, batch["good"])
    log_probabilities, functions, good = (
        table.index_select(0, batch["states_with_good"]) for table in (log_probabilities, batch["slot_functions"], good)
    )
    losses = -log_probabilities.masked_fill(~good, -torch.inf).logsumexp(1)
    losses = losses - _SPREAD_WEIGHT * log_probabilities.masked_fill(~good, 0).sum(1) / good.sum(1)
    best_call = log_probabilities.argmax(1, keepdim=True)
    best_function = functions.gather(1, best_call)
    heads = {"transition.function": row_scores(losses.detach(), (good & (functions == best_function)).any(1)).sum(0)}
    call_scores = row_scores(losses.detach(), good.gather(1, best_call)[:, 0])
    by_function = call_scores.new_zeros(len(function_names), call_scores.shape[1])
    by_function.index_add_(0, best_function[:, 0].long().clamp(min=0), call_scores)  # NaN can put a -1 first
    heads |= {f"{name}.parameters": score for name, score in zip(function_names, by_function, strict=True)}
    return Losses(losses.sum() / batch["size"], heads)


class GridTorchInference:
    """A `GridInference` on the CPU."""

    def __init__(self, scorer: CallScorer) -> None:
        self._scorer = scorer

    @torch.inference_mode()
    def call_probabilities(self, inputs: Mapping[str, Array]) -> Array:
        batch = as_tensors(inputs)
        rows = zip(self._scorer(batch).double(), batch["states"].bincount().tolist(), strict=True)
        return torch.cat([logits[:calls].softmax(0) for logits, calls in rows]).numpy()
