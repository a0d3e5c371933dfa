"""A spatial-transformer model in the manner of Ellis et al. (2018): a call is written one token at a time."""

from collections.abc import Sequence

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.rivals.encoders import EncoderConfig
from benchmarks.rivals.stepwise import StepwiseNetwork, two_layers
from unrender.contracts.language import Language
from unrender.program.grammar import Function
from unrender.program.parameters import Point

_BEAM = 16


class StnConfig(EncoderConfig):
    channels: int = Field(default=8, ge=1, description="Features of each cell in the map that is cropped.")
    crop: int = Field(default=16, ge=1, description="Cells along a crop.")


class StnNetwork(StepwiseNetwork):
    Config = StnConfig

    def __init__(self, language: Language, config: StnConfig) -> None:
        super().__init__(language, config)
        self.squeeze = nn.Sequential(nn.Conv2d(self.encoder.shape[0], config.channels, 1), nn.ReLU())
        self.transition = _Token([], len(self.options) + 2, config)
        self.tokens: dict[str, list[_Token]] = {}
        for name, function in language.grammar.functions.items():
            sizes = list(map(len, self.options[name]))
            self.tokens[name] = [_Token(sizes[:index], size, config) for index, size in enumerate(sizes)]
            self.add_module(f"function_{name}", nn.ModuleList(self.tokens[name]))
            _aim(function, self.tokens[name])

    def read(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        features = self.squeeze(self.encoder(pictures))
        return features, self.transition(features, features.new_zeros(len(features), 0, dtype=torch.long))

    def field_logits(self, function: str, features: Tensor, choices: Tensor) -> list[Tensor]:
        return [token(features, choices[:, :index]) for index, token in enumerate(self.tokens[function])]

    def likeliest(self, function: str, features: Tensor) -> list[tuple[list[int], float]]:
        choices, chances = torch.zeros(1, 0, dtype=torch.long), torch.ones(1, dtype=torch.double)
        for token in self.tokens[function]:
            joint = chances[:, None] * token(features.expand(len(choices), -1, -1, -1), choices).softmax(1)
            chances, places = joint.flatten().topk(min(_BEAM, joint.numel()))
            choices = torch.cat([choices[places // joint.shape[1]], places[:, None] % joint.shape[1]], dim=1)
        return list(zip(choices.tolist(), chances.tolist(), strict=True))


class _Token(nn.Module):
    """Scores one token from the `earlier` ones, and from a crop whose affine map is linear in them."""

    def __init__(self, earlier: Sequence[int], options: int, config: StnConfig) -> None:
        super().__init__()
        self._crop = config.crop
        self.starts = [sum(earlier[:index]) for index in range(len(earlier))]
        self.affine = nn.Parameter(torch.eye(2, 3))
        self.moves = nn.Parameter(torch.zeros(sum(earlier), 2, 3))
        self.head = two_layers(config.channels * config.crop**2 + sum(earlier), config.hidden, options)

    def forward(self, features: Tensor, earlier: Tensor) -> Tensor:
        said = self.moves.new_zeros(len(earlier), len(self.moves))
        said.scatter_(1, earlier + earlier.new_tensor(self.starts), 1)
        if self.starts:
            affine = self.affine + torch.tensordot(said, self.moves, 1)
            grid = functional.affine_grid(affine, [len(said), 1, self._crop, self._crop], align_corners=False)
            features = functional.grid_sample(features, grid, align_corners=False)
        else:
            features = functional.adaptive_avg_pool2d(features, self._crop)
        return self.head(torch.cat([features.flatten(1), 4 * said], dim=1))


@torch.no_grad()
def _aim(function: Function, tokens: Sequence[_Token]) -> None:
    """A crop starts out centred on the last coordinate given along each axis, unless its token lies along that axis."""
    names = list(function.fields)
    points = [each for each in function.parameters if isinstance(each, Point)]
    for axis, along in enumerate(([each.x for each in points], [each.y for each in points])):
        for index, token in enumerate(tokens):
            if (given := [name for name in along if name in names[:index]]) and names[index] not in along:
                start, size = token.starts[names.index(given[-1])], points[0].size
                token.moves[start : start + size, axis, 2] = (2 * torch.arange(size) + 1) / size - 1
