"""The baselines' picture encoders: ResNet-18, and the paper's four convolutions."""

import math
from typing import Literal

import cv2
import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.models.common.layers import Conv
from unrender.settings import Settings

_FOUR_LAYER_CELLS = 16
"""The four-layer encoder cuts a larger picture into about this many cells along a side."""


class BaselineConfig(Settings):
    """The `model` keys that every baseline has."""

    encoder: Literal["resnet18", "four_layers"] = "resnet18"
    width: int = Field(default=64, ge=4, description="Features of the first layer. ResNet-18 doubles them three times.")
    side: int | None = Field(default=None, ge=1, description="Pictures are shrunk to this. Unset: left as they are.")
    hidden: int = Field(default=128, ge=8, description="Units in the hidden layers after the encoder.")


class BaselineEncoder(nn.Module):
    """Reads that many `pictures` of the language as the channels of one image.

    After the first layer, it adds a learned embedding of each cell's row and column. `shape` is that of one image's
    features: (feature, row, column).
    """

    def __init__(self, language: Learning, config: BaselineConfig, pictures: int) -> None:
        super().__init__()
        self._language = language
        self._side = config.side
        channels, height, width = self.planes(language.sample(np.random.default_rng(0)).problem.target).shape
        build = _resnet18 if config.encoder == "resnet18" else _four_layers
        self.stem, self.body = build(pictures * channels, height, config.width)
        with torch.no_grad():
            stem_output = self.stem.eval()(torch.zeros(1, pictures * channels, height, width))
            self.shape: tuple[int, ...] = self.body.eval()(stem_output).shape[1:]
        features, rows, columns = stem_output.shape[1:]
        self.rows = nn.Parameter(0.2 * torch.randn(features, rows, 1))
        self.columns = nn.Parameter(0.2 * torch.randn(features, 1, columns))
        self.train()

    def planes(self, canvas: Array) -> Array:
        """A target or a canvas as uint8 [channel, row, column], at the size that the encoder reads."""
        planes, side = self._language.planes(canvas), self._side
        if side is None:
            return planes
        return np.stack([cv2.resize(plane, (side, side), interpolation=cv2.INTER_AREA) for plane in planes])

    def forward(self, planes: Tensor) -> Tensor:
        """From uint8 [batch, channel, row, column] to features [batch, feature, row, column]."""
        features = self.stem(planes.contiguous(memory_format=torch.channels_last) / 255)
        return self.body(features + (self.rows + self.columns))


class FlatProjection(nn.Module):
    """Turns an image's features into one vector of `hidden` units.

    It flattens the cells, where an average would lose their positions.
    """

    def __init__(self, shape: tuple[int, ...], config: BaselineConfig) -> None:
        super().__init__()
        self.spread = nn.Linear(math.prod(shape), config.hidden)
        self.norm = nn.BatchNorm1d(config.hidden)

    def forward(self, features: Tensor) -> Tensor:
        return self.norm(self.spread(features.flatten(2).mT.flatten(1)))


def _conv_with_norm(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(Conv(inputs, outputs, stride, dilation), nn.BatchNorm2d(outputs))


class _BasicBlock(nn.Module):
    """ResNet's residual block. Where it doubles the features, it halves the rows and the columns."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.path = nn.Sequential(
            _conv_with_norm(inputs, outputs, stride), nn.ReLU(inplace=True), _conv_with_norm(outputs, outputs)
        )
        self.shortcut = nn.Sequential()
        if stride > 1:
            self.shortcut.extend([nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)])

    def forward(self, features: Tensor) -> Tensor:
        return (self.shortcut(features) + self.path(features)).relu_()


def _resnet18(channels: int, side: int, width: int) -> tuple[nn.Module, nn.Module]:
    """Returns the stem and the body."""
    first = nn.Conv2d(channels, width, 7, 2, 3, bias=False)
    stem = nn.Sequential(first, nn.BatchNorm2d(width), nn.MaxPool2d(3, 2, 1), nn.ReLU())
    widths = [width * factor for factor in (1, 1, 1, 2, 2, 4, 4, 8, 8)]
    return stem, nn.Sequential(*map(_BasicBlock, widths, widths[1:]))


def _four_layers(channels: int, side: int, width: int) -> tuple[nn.Module, nn.Module]:
    """Returns the stem and the body.

    A large picture is first cut into cells, whose pixels become channels, and its later layers are dilated.
    """
    cell = max(1, side // _FOUR_LAYER_CELLS)
    stem = nn.Sequential(nn.PixelUnshuffle(cell), _conv_with_norm(channels * cell**2, width), nn.ReLU(inplace=True))
    layers = (_conv_with_norm(width, width, dilation=dilation) for dilation in ((1, 2, 4) if cell > 1 else (1, 1, 1)))
    return stem, nn.Sequential(*(layer.append(nn.ReLU(inplace=True)) for layer in layers))
