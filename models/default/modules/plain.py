"""The default network's layers for a language with no lattice, where no parameter is known to be a place.

The picture becomes a few cells, each with an encoding of its position. An option is good if any cell says so, and the
cells that said so get more attention in the heads that follow. So a call's parameters are all read from one part of
the picture.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.models.common.layers import Conv, mlp
from unrender.models.default.modules.blocks import patches, residual_blocks
from unrender.models.default.modules.parameters import ParameterHead, ParameterModule, Queries
from unrender.models.default.representation import Chosen
from unrender.program.parameters import Category

_MAX_PATCHES = 512
"""The picture is cut into about this many patches, at most."""
_MAX_CELLS = 128
"""Strided convolutions then bring it down to about this many cells."""
_FREQUENCIES = 4


def _sinusoids(count: int) -> Tensor:
    """A smooth encoding [position, feature], so that what is learned of one position helps its neighbours."""
    angles = (torch.arange(count) + 0.5)[:, None] / count * math.pi * 2 ** torch.arange(_FREQUENCIES)
    return torch.cat([angles.cos(), angles.sin()], dim=1)


class PlainEncoder(nn.Module):
    """Reads target and canvas together, so that its first layer sees what is left to draw."""

    places: Tensor

    def __init__(self, shape: tuple[int, ...], extra_channels: int, marks: int, width: int, blocks: int) -> None:
        super().__init__()
        channels, rows, columns = shape
        self._patch = math.ceil(math.sqrt(rows * columns / _MAX_PATCHES))
        self._padding = (0, -columns % self._patch, 0, -rows % self._patch)
        rows, columns = math.ceil(rows / self._patch), math.ceil(columns / self._patch)
        inputs = (2 * channels + extra_channels) * self._patch**2
        layers: list[nn.Module] = [Conv(inputs, width // 2, gain=2.0), nn.ReLU(inplace=True)]
        while rows * columns > 4 * _MAX_CELLS:
            layers += [Conv(width // 2, width // 2, stride=2), nn.ReLU(inplace=True)]
            rows, columns = math.ceil(rows / 2), math.ceil(columns / 2)
        stride = 2 if rows * columns > _MAX_CELLS else 1
        rows, columns = math.ceil(rows / stride), math.ceil(columns / stride)
        self.cells = rows * columns
        self.stem = nn.Sequential(*layers, Conv(width // 2, width, stride=stride))
        y, x = (
            torch.cat([torch.eye(rows), _sinusoids(rows)], 1),
            torch.cat([torch.eye(columns), _sinusoids(columns)], 1),
        )
        places = torch.cat([y[:, None].expand(-1, columns, -1), x.expand(rows, -1, -1)], dim=2)
        self.register_buffer("places", places, persistent=False)
        self.place = nn.Linear(places.shape[2], width)
        self.blocks = nn.Sequential(*residual_blocks(width, blocks))
        self.marks = nn.Linear(marks, width)
        self.whole = mlp(3 * width, width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, targets: Tensor, canvases: Tensor, marks: Tensor) -> Tensor:
        """Takes uint8 planes and `marks` [state, mark], and gives [state, cell, width]."""
        target, canvas = (patches(functional.pad(planes, self._padding), self._patch) for planes in (targets, canvases))
        canvas, extra = canvas[..., : target.shape[3]], canvas[..., target.shape[3] :]
        features = self.stem(torch.cat([target - 0.5, 2 * (target - canvas), extra], dim=3).permute(0, 3, 1, 2))
        features = self.blocks(features + self.place(self.places).permute(2, 0, 1)).permute(0, 2, 3, 1).flatten(1, 2)
        whole = self.whole(torch.cat([features.relu().mean(1), features.amax(1), self.marks(marks)], dim=1))
        return self.norm(features + whole[:, None])


class FieldHead(ParameterHead):
    """Chooses a number or a category. The options of a number are `ordered`, and share what they learn.

    The context [query, width + cell] holds the sum of the chosen options' embeddings, and then the logits of the
    attention that each cell gets. An option's embedding adds to both.
    """

    basis: Tensor

    def __init__(self, width: int, cells: int, options: int, ordered: bool) -> None:
        super().__init__()
        self._context_sizes = [width, cells]
        basis = torch.cat([torch.eye(options), 0.5 * _sinusoids(options)], dim=1) if ordered else torch.eye(options)
        self.register_buffer("basis", basis, persistent=False)
        self.cell = nn.Linear(width, width)
        self.context = nn.Linear(2 * width, 2 * width)
        self.options = nn.Parameter(torch.randn(basis.shape[1], width) / math.sqrt(width))
        self.bias = nn.Parameter(torch.full((options,), -math.log(options)))
        self.chosen = nn.Parameter(0.5 * torch.randn(basis.shape[1], width))

    def forward(self, queries: Queries, context: Tensor) -> tuple[Tensor, Tensor]:
        chosen, attention = context.split(self._context_sizes, dim=1)
        attended = (attention.softmax(1)[:, None] @ queries.features.index_select(0, queries.states))[:, 0]
        gate, shift = self.context(torch.cat([chosen, attended], dim=1))[:, None].chunk(2, dim=2)
        hidden = torch.addcmul(shift, self.cell(queries.features).index_select(0, queries.states), 1 + gate).relu_()
        scores = (hidden @ (self.basis @ self.options).T + self.bias).float().transpose(1, 2)
        logits = (scores + attention.log_softmax(1)[:, None]).logsumexp(2)
        return logits, torch.cat([(self.basis @ self.chosen).expand(len(context), -1, -1), scores], dim=2)


class PlainTransition(nn.Module):
    """Like `LatticeTransition`, but a function has one anchor, which is the whole picture."""

    def __init__(self, width: int, functions: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        self.scores = nn.Linear(width, functions + 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.scores(self.hidden(features).relu_()).float().logsumexp(1) - math.log(features.shape[1])
        oof, anchors = scores[:, -1], scores[:, :-1, None]
        return oof, anchors


class PlainParameters(ParameterModule):
    """Has a head for each field. The context starts with no option chosen, and a learned attention to the cells."""

    def __init__(self, fields: Sequence[Chosen], width: int, cells: int) -> None:
        heads = {
            field.name: FieldHead(width, cells, len(field.options), not isinstance(field, Category)) for field in fields
        }
        super().__init__(nn.Linear(width, 1), heads)

    def start(self, queries: Queries) -> Tensor:
        attention = self.context(queries.features)[:, :, 0].float().index_select(0, queries.states)
        return functional.pad(attention, (queries.features.shape[2], 0))
