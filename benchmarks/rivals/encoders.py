"""The rivals' picture encoders: ResNet-18, and the paper's four convolutions. Features are [batch, width, y, x]."""

import math
from typing import Literal

import cv2
import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from unrender.models.common.layers import Conv

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.settings import Settings

_MOST_CELLS = 16


class EncoderConfig(Settings):
    encoder: Literal["resnet18", "four_layers"] = "resnet18"
    width: int = Field(default=64, ge=4, description="Features of the first layer. ResNet-18 doubles them three times.")
    side: int | None = Field(default=None, ge=1, description="Pictures are shrunk to this. Unset: left as they are.")
    hidden: int = Field(default=128, ge=8, description="Units in the hidden layers after the encoder.")


class Encoder(nn.Module):
    """Reads `pictures` of the language as channels of one image. A learned code tells each cell where it is."""

    def __init__(self, language: Language, config: EncoderConfig, pictures: int) -> None:
        super().__init__()
        self._language = language
        self._side = config.side
        target = self.planes(language.sample(np.random.default_rng(0)).problem.target)
        build = _resnet18 if config.encoder == "resnet18" else _four_layers
        self.stem, self.body = build(pictures * len(target), target.shape[1], config.width)
        with torch.no_grad():
            first = self.stem.eval()(torch.zeros(1, pictures * len(target), *target.shape[1:]))
            self.shape: tuple[int, ...] = self.body.eval()(first).shape[1:]
        width, rows, columns = first.shape[1:]
        self.rows = nn.Parameter(0.2 * torch.randn(width, rows, 1))
        self.columns = nn.Parameter(0.2 * torch.randn(width, 1, columns))
        self.train()

    def planes(self, canvas: Array) -> Array:
        planes, side = self._language.planes(canvas), self._side
        if side is None:
            return planes
        return np.stack([cv2.resize(each, (side, side), interpolation=cv2.INTER_AREA) for each in planes])

    def forward(self, planes: Tensor) -> Tensor:
        features = self.stem(planes.contiguous(memory_format=torch.channels_last) / 255)
        return self.body(features + (self.rows + self.columns))


class Pooling(nn.Module):
    """Features to one vector of `hidden` units, by a layer that keeps every cell apart."""

    def __init__(self, shape: tuple[int, ...], config: EncoderConfig) -> None:
        super().__init__()
        self.spread = nn.Linear(math.prod(shape), config.hidden)
        self.norm = nn.BatchNorm1d(config.hidden)

    def forward(self, features: Tensor) -> Tensor:
        return self.norm(self.spread(features.flatten(2).mT.flatten(1)))


def hidden_matrices(network: nn.Module) -> list[Tensor]:
    """So that Muon trains the rivals as it does the default network."""
    layers = [module for module in network.modules() if isinstance(module, Conv | nn.Linear)]
    return [layer.weight for layer in layers if min(layer.weight.shape) > 16 or isinstance(layer, Conv)]


def _normed(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(Conv(inputs, outputs, stride, dilation), nn.BatchNorm2d(outputs))


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.path = nn.Sequential(_normed(inputs, outputs, stride), nn.ReLU(inplace=True), _normed(outputs, outputs))
        self.shortcut = nn.Sequential()
        if stride > 1:
            self.shortcut.extend([nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)])

    def forward(self, features: Tensor) -> Tensor:
        return (self.shortcut(features) + self.path(features)).relu_()


def _resnet18(channels: int, side: int, width: int) -> tuple[nn.Module, nn.Module]:
    first = nn.Conv2d(channels, width, 7, 2, 3, bias=False)
    stem = nn.Sequential(first, nn.BatchNorm2d(width), nn.MaxPool2d(3, 2, 1), nn.ReLU())
    widths = [width * factor for factor in (1, 1, 1, 2, 2, 4, 4, 8, 8)]
    return stem, nn.Sequential(*map(_Block, widths, widths[1:]))


def _four_layers(channels: int, side: int, width: int) -> tuple[nn.Module, nn.Module]:
    """A large picture is first cut into cells, whose pixels become channels, and the later layers reach further."""
    cell = max(1, side // _MOST_CELLS)
    stem = nn.Sequential(nn.PixelUnshuffle(cell), _normed(channels * cell**2, width), nn.ReLU(inplace=True))
    layers = (_normed(width, width, dilation=dilation) for dilation in ((1, 2, 4) if cell > 1 else (1, 1, 1)))
    return stem, nn.Sequential(*(layer.append(nn.ReLU(inplace=True)) for layer in layers))
