"""A spatial transformer network (STN) in the manner of Ellis et al. (2018). It writes a call one token at a time."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.rivals.encoders import BaselineConfig
from benchmarks.rivals.stepwise import StepwiseNetwork
from unrender.contracts.language import Learning
from unrender.models.common.beam import Beam
from unrender.models.common.layers import mlp
from unrender.program.grammar import Function
from unrender.program.parameters import Point

_BEAM_WIDTH = 16
_ONE_HOT_SCALE = 4
"""The earlier tokens are few among a head's inputs, so they are scaled up."""
_TRANSLATION = 2
"""The column of a [2, 3] affine matrix that moves the crop."""


class StnConfig(BaselineConfig):
    channels: int = Field(default=8, ge=1, description="Features of each cell in the map that is cropped.")
    crop: int = Field(default=16, ge=1, description="Cells along a crop.")


class StnNetwork(StepwiseNetwork):
    Config = StnConfig

    def __init__(self, language: Learning, config: StnConfig) -> None:
        super().__init__(language, config)
        self.squeeze = nn.Sequential(nn.Conv2d(self.encoder.shape[0], config.channels, 1), nn.ReLU())
        self.transition = _TokenHead([], self.transition_count, config)
        self.heads: dict[str, list[_TokenHead]] = {}
        for name, function in language.grammar.functions.items():
            sizes = list(map(len, self.field_options[name]))
            self.heads[name] = [_TokenHead(sizes[:index], size, config) for index, size in enumerate(sizes)]
            self.add_module(f"function_{name}", nn.ModuleList(self.heads[name]))
            _centre_crops(function, self.heads[name])

    def encode(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        features = self.squeeze(self.encoder(planes))
        return features, self.transition(features, features.new_zeros(len(features), 0, dtype=torch.long))

    def field_logits(self, function: str, features: Tensor, choices: Tensor) -> list[Tensor]:
        return [head(features, choices[:, :index]) for index, head in enumerate(self.heads[function])]

    def likeliest_choices(self, function: str, features: Tensor) -> list[tuple[list[int], float]]:
        beam = Beam.start(np.ones(1))
        for head in self.heads[function]:
            logits = head(features.expand(len(beam), -1, -1, -1), torch.from_numpy(beam.choices))
            beam = beam.extended(beam.scores[:, None] * logits.softmax(1).numpy(), _BEAM_WIDTH)
        return list(zip(beam.choices.tolist(), beam.scores.tolist(), strict=True))


class _TokenHead(nn.Module):
    """Scores the options of one token from the earlier tokens of its call, and from a crop of the features.

    The crop's affine matrix is `affine`, plus the entry of `affine_changes` for the choice at each earlier token. The
    entries of each earlier token begin at its one of `offsets`.
    """

    def __init__(self, earlier_sizes: Sequence[int], options: int, config: StnConfig) -> None:
        super().__init__()
        self._crop = config.crop
        self.offsets = [sum(earlier_sizes[:index]) for index in range(len(earlier_sizes))]
        self.affine = nn.Parameter(torch.eye(2, 3))
        self.affine_changes = nn.Parameter(torch.zeros(sum(earlier_sizes), 2, 3))
        self.head = mlp(config.channels * config.crop**2 + sum(earlier_sizes), config.hidden, options)

    def forward(self, features: Tensor, earlier: Tensor) -> Tensor:
        """Logits [call, option], from `features` [call, channel, row, column] and `earlier` choices [call, token]."""
        one_hot = self.affine_changes.new_zeros(len(earlier), len(self.affine_changes))
        one_hot.scatter_(1, earlier + earlier.new_tensor(self.offsets), 1)
        if self.offsets:
            affine = self.affine + torch.tensordot(one_hot, self.affine_changes, 1)
            grid = functional.affine_grid(affine, [len(one_hot), 1, self._crop, self._crop], align_corners=False)
            crop = functional.grid_sample(features, grid, align_corners=False)
        else:
            crop = functional.adaptive_avg_pool2d(features, self._crop)
        return self.head(torch.cat([crop.flatten(1), _ONE_HOT_SCALE * one_hot], dim=1))


@torch.no_grad()
def _centre_crops(function: Function, heads: Sequence[_TokenHead]) -> None:
    """Initialises each head's crop to be centred on the last coordinate that was chosen along each axis.

    A head that itself chooses a coordinate along an axis keeps the whole of that axis in view.
    """
    names = list(function.fields)
    points = [parameter for parameter in function.parameters if isinstance(parameter, Point)]
    for axis, coordinates in enumerate(([point.x for point in points], [point.y for point in points])):
        for index, head in enumerate(heads):
            chosen = [name for name in coordinates if name in names[:index]]
            if chosen and names[index] not in coordinates:
                start, size = head.offsets[names.index(chosen[-1])], points[0].size
                head.affine_changes[start : start + size, axis, _TRANSLATION] = (2 * torch.arange(size) + 1) / size - 1
