"""The shared encoder. It reads the target once, then adds each state in a few light layers.

Features are [batch, width, y, x] with one cell to a lattice point. No layer mixes the rows of a batch.
"""

import torch
from torch import Tensor, nn
from unrender.models.common.layers import Conv

CANVAS_CELL = 4
"""Pixels along a cell of the canvas, which is clean and so can be read coarsely."""


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.first = Conv(width, width, dilation=dilation)
        self.second = Conv(width, width, gain=0.2)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.second(self.first(features).relu_())


def patches(planes: Tensor, side: int) -> Tensor:
    """Cuts uint8 [batch, channel, row, column] into floats from 0 to 1 [batch, row / side, column / side, pixel]."""
    tiles = planes.unflatten(3, (-1, side)).unflatten(2, (-1, side))
    return tiles.permute(0, 2, 4, 1, 3, 5).flatten(3).float().div_(255)


class TargetEncoder(nn.Module):
    """Halves the picture twice on the way to the lattice, so a cell's side in pixels must be a multiple of 4."""

    def __init__(self, channels: int, cell: int, width: int, blocks: int) -> None:
        super().__init__()
        self._patch = cell // 4
        fine, middle = width // 4, width // 2
        self.layers = nn.Sequential(
            Conv(channels * self._patch**2, fine, gain=2.0),
            nn.ReLU(inplace=True),
            Conv(fine, middle, stride=2),
            nn.ReLU(inplace=True),
            Conv(middle, middle),
            nn.ReLU(inplace=True),
            Conv(middle, width, stride=2),
            *(Residual(width, dilation=1 + index % 2) for index in range(blocks)),
        )

    def forward(self, planes: Tensor) -> Tensor:
        return self.layers(patches(planes, self._patch).permute(0, 3, 1, 2))


class StateEncoder(nn.Module):
    """Adds the canvas, and marks at the points of the calls so far, which tell apart calls that draw the same."""

    def __init__(self, channels: int, marks: int, width: int, blocks: int) -> None:
        super().__init__()
        self.canvas = nn.Linear(channels * CANVAS_CELL**2, width)
        self.marks = nn.Linear(marks, width, bias=False)
        self.mix = nn.Sequential(nn.Linear(2 * width, 2 * width), nn.ReLU(inplace=True), nn.Linear(2 * width, width))
        self.blocks = nn.Sequential(*(Residual(width, dilation=1 + index % 2) for index in range(blocks)))
        self.norm = nn.LayerNorm(width)

    def forward(self, targets: Tensor, canvases: Tensor, marks: Tensor) -> Tensor:
        """Takes `marks` as [state, y, x, mark], and gives [state, point, width] with points counted row by row."""
        targets = targets.permute(0, 2, 3, 1)
        drawn = self.canvas(4 * patches(canvases, CANVAS_CELL)) + self.marks(marks)
        features = targets + self.mix(torch.cat([targets, drawn], dim=3))
        return self.norm(self.blocks(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)).flatten(1, 2)
