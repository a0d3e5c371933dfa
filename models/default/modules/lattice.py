"""The default network's layers for a language whose calls start at points of a lattice.

Features have one cell to a lattice point. The target is read once, and a few light layers then add each state.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from unrender.models.common.layers import Conv, mlp
from unrender.models.default.modules import point_pairs
from unrender.models.default.modules.blocks import patches, residual_blocks
from unrender.models.default.modules.parameters import ParameterHead, ParameterModule, Queries
from unrender.models.default.representation import CANVAS_CELL, Chosen, place_head_name
from unrender.program.parameters import Point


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
            *residual_blocks(width, blocks),
        )

    def forward(self, planes: Tensor) -> Tensor:
        """From uint8 [target, channel, row, column] to [target, width, y, x]."""
        return self.layers(patches(planes, self._patch).permute(0, 3, 1, 2))


class StateEncoder(nn.Module):
    """Adds the canvas, and marks at the points of the calls so far, which tell apart calls that draw the same."""

    def __init__(self, channels: int, marks: int, width: int, blocks: int) -> None:
        super().__init__()
        self.canvas = nn.Linear(channels * CANVAS_CELL**2, width)
        self.marks = nn.Linear(marks, width, bias=False)
        self.mix = mlp(2 * width, 2 * width, width)
        self.blocks = nn.Sequential(*residual_blocks(width, blocks))
        self.norm = nn.LayerNorm(width)

    def forward(self, targets: Tensor, canvases: Tensor, marks: Tensor) -> Tensor:
        """Takes `marks` as [state, y, x, mark], and gives [state, point, width] with points counted row by row."""
        targets = targets.permute(0, 2, 3, 1)
        drawn = self.canvas(4 * patches(canvases, CANVAS_CELL)) + self.marks(marks)
        features = targets + self.mix(torch.cat([targets, drawn], dim=3))
        return self.norm(self.blocks(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)).flatten(1, 2)


class LatticeTransition(nn.Module):
    """Says of each function and each lattice point whether a good next call has its first point (its anchor) there.

    A program ends when no point asks for a call. One point that holds a wrong call is enough for OOF.
    """

    def __init__(self, width: int, functions: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, width)
        self.scores = nn.Linear(width, functions + 1)
        nn.init.constant_(self.scores.bias, -6.0)  # at nearly every point, the answer is no

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of OOF [state], and of the anchors given no OOF [state, function, point]."""
        scores = self.scores(self.hidden(features).relu_()).float().transpose(1, 2)
        oof, anchors = scores[:, -1], scores[:, :-1]
        return oof.logsumexp(1), anchors


class ChoiceHead(ParameterHead):
    """Chooses a number, a category or a place in a cell, from the context alone."""

    def __init__(self, width: int, options: int) -> None:
        super().__init__()
        self.scores = mlp(width, width, options)
        self.chosen = nn.Parameter(0.1 * torch.randn(options, width))

    def forward(self, queries: Queries, context: Tensor) -> tuple[Tensor, Tensor]:
        return self.scores(context), self.chosen.expand(len(context), -1, -1)


class PointHead(ParameterHead):
    """Chooses a lattice point, by the features at the anchor, at the point, and along the stroke between them.

    The offset gates those features, so that each is read for ink that runs the way the stroke would. A box's other
    two corners add to the features at the point.
    """

    offsets: Tensor
    offset_indices: Tensor

    def __init__(self, width: int, pair_width: int, point: Point) -> None:
        super().__init__()
        self._point = point
        self.register_buffer("offsets", point_pairs.offset_features(point.cells), persistent=False)
        self.register_buffer("offset_indices", point_pairs.offset_indices(point.cells), persistent=False)
        self.start = nn.Linear(width, pair_width // 4)
        self.end = nn.Linear(width, pair_width // 4)
        self.corners = nn.Linear(width, pair_width // 2, bias=False) if point.joined_by == "box" else None
        self.along = nn.Sequential(nn.Linear(width, pair_width // 2), nn.ReLU(inplace=True))
        self.gate = mlp(self.offsets.shape[1], 64, pair_width)
        self.scores = mlp(pair_width, pair_width // 2, 1)
        self.chosen = nn.Linear(pair_width, width)
        nn.init.constant_(self.get_parameter("scores.2.bias"), -math.log(point.cells**2))

    def forward(self, queries: Queries, context: Tensor) -> tuple[Tensor, Tensor]:
        ends = self.end(queries.features).index_select(0, queries.states)
        if self.corners:
            size = self._point.cells
            grid = queries.features.unflatten(1, (size, size))
            in_row, _ = self.corners(grid[queries.states, queries.anchors // size]).chunk(2, dim=2)
            _, in_column = self.corners(grid[queries.states, :, queries.anchors % size]).chunk(2, dim=2)
            ends = ends + (in_row[:, None] + in_column[:, :, None]).flatten(1, 2)
        strokes = self._strokes(queries.anchors, ends.dtype)
        cells = self.along(queries.features).index_select(0, queries.states).chunk(len(strokes), dim=2)
        means = [weights @ part for weights, part in zip(strokes, cells, strict=True)]
        pairs = torch.cat([self.start(context)[:, None].expand_as(ends), ends, *means], dim=2)
        pairs = pairs * functional.embedding(self.offset_indices[queries.anchors], self.gate(self.offsets) + 0.5)
        return self.scores(pairs).squeeze(2), pairs

    def advance(self, context: Tensor, embedding: Tensor) -> Tensor:
        return context + self.chosen(embedding)

    def _strokes(self, anchors: Tensor, dtype: torch.dtype) -> list[Tensor]:
        """For each part of the stroke, the weights [query, point, cell] that average the cells along it."""
        point = self._point
        if self.training:
            tables = point_pairs.all_strokes(point.cells, point.joined_by, dtype, anchors.device)
            return [table.index_select(0, anchors) for table in tables]
        return point_pairs.strokes_from(anchors, point.cells, point.joined_by)


class LatticeParameters(ParameterModule):
    """Has a head for each parameter after the anchor. The context starts from the features at the anchor."""

    def __init__(
        self, parameters: Sequence[Point | Chosen], fine_points: Sequence[Point], width: int, pair_width: int
    ) -> None:
        def head(parameter: Point | Chosen) -> ParameterHead:
            if isinstance(parameter, Point):
                return PointHead(width, pair_width, parameter)
            return ChoiceHead(width, len(parameter.options))

        context = nn.Linear(width, width)
        heads = {parameter.name: head(parameter) for parameter in parameters[1:]}
        heads |= {place_head_name(point): ChoiceHead(width, point.cell**2) for point in fine_points}
        super().__init__(context, heads)

    def start(self, queries: Queries) -> Tensor:
        return self.context(queries.features[queries.states, queries.anchors])
