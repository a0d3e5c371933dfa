"""Layers that several networks are built from."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Conv(nn.Module):
    """A 3 x 3 convolution whose weight is stored as a matrix, as Muon needs. That also makes it channels-last.

    It takes and gives [batch, channel, row, column]. `gain` scales the initial weights.
    """

    def __init__(self, inputs: int, outputs: int, stride: int = 1, dilation: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, 9 * inputs) * gain * math.sqrt(2 / (9 * inputs)))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self._stride = stride
        self._dilation = dilation

    def forward(self, features: Tensor) -> Tensor:
        kernel = self.weight.unflatten(1, (3, 3, -1)).permute(0, 3, 1, 2)
        return functional.conv2d(features, kernel, self.bias, self._stride, self._dilation, self._dilation)


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Two linear layers with a ReLU between them."""
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))
