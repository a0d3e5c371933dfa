"""Scores each call of a sheet, from the features of the cells that it would paint."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from unrender.models.grid.sheet import CALL_FEATURES, CELL_FEATURES
from unrender.models.network import Batch

_GROUPS = ("row", "column", "layer", "spot")


class _Block(nn.Module):
    """A cell hears its neighbours, its row, its column, its layer, and the same cell in other colours' layers.

    Opposite sides are summed, so a mirrored grid gets mirrored scores.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.near = nn.Linear(3 * width, width)
        self.groups = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in _GROUPS)
        self.out = nn.Linear(width, width)

    def forward(self, cells: Tensor, batch: Batch, sizes: list[Tensor]) -> Tensor:
        own = self.norm(cells).relu()
        padded = functional.pad(own, (0, 0, 1, 0))
        left, right, up, down = (padded.index_select(0, side) for side in batch["neighbours"].T)
        heard = self.near(torch.cat([own, left + right, up + down], dim=1))
        for name, layer, size in zip(_GROUPS, self.groups, sizes, strict=True):
            pooled = own.new_zeros(len(size), own.shape[1]).index_add_(0, batch[name], own)
            heard = heard + layer(pooled if name == "spot" else pooled / size).index_select(0, batch[name])
        return cells + self.out(heard.relu_())


class Scorer(nn.Module):
    def __init__(self, width: int, blocks: int, functions: int) -> None:
        super().__init__()
        self.cells = nn.Linear(CELL_FEATURES, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)
        self.calls = nn.Linear(CALL_FEATURES, width)
        self.functions = nn.ModuleList(
            nn.Sequential(nn.Linear(4 * width, width), nn.ReLU(), nn.Linear(width, 1)) for _ in range(functions)
        )

    def forward(self, batch: Batch) -> Tensor:
        """Logits [state, call], with minus infinity past a state's last call."""
        cells = self.cells(batch["cells"])
        sizes = [batch[name].bincount()[:, None] for name in _GROUPS]
        for block in self.blocks:
            cells = block(cells, batch, sizes)
        cells = self.norm(cells)
        painted = [functional.embedding_bag(batch["covered"], cells, batch["offsets"], mode=m) for m in ("mean", "max")]
        corners = cells.index_select(0, batch["corners"].flatten()).unflatten(0, (-1, 4)).mean(1)
        calls = torch.cat([*painted, corners, self.calls(batch["calls"])], dim=1)
        logits = calls.new_full((batch["slots"].amax(1) + 1).tolist(), -torch.inf)
        for index, module in enumerate(self.functions):
            if len(own := (batch["functions"] == index).nonzero()[:, 0]):
                logits[tuple(batch["slots"][:, own])] = module(calls.index_select(0, own))[:, 0]
        return logits
