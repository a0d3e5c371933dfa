"""The parameter module of one function: a chain of heads, built from its declaration.

The transition module picks the function's first point. Each head here says of each option of one further parameter
whether a good call has it, given all that were chosen before, which a context vector [query, width] carries along.
Several options can be good, or none: that is how a head overrules an anchor that only looked right from nearby.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from unrender.models.default import joins

from unrender.program.parameters import Category, Integer, Point


class Queries(NamedTuple):
    """Unfinished calls: the row of each one's state in `features` [state, point, width], and its anchor."""

    features: Tensor
    states: Tensor
    anchors: Tensor

    def take(self, rows: Tensor | slice) -> "Queries":
        return Queries(self.features, self.states[rows], self.anchors[rows])


class ChoiceHead(nn.Module):
    """An integer or a category."""

    def __init__(self, width: int, options: int) -> None:
        super().__init__()
        self.scores = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, options))
        self.chosen = nn.Parameter(0.1 * torch.randn(options, width))

    def forward(self, queries: Queries, context: Tensor) -> tuple[Tensor, Tensor]:
        """Gives logits [query, option], and a description of each option [query, option, any] for `advance`."""
        return self.scores(context), self.chosen.expand(len(context), -1, -1)

    def advance(self, context: Tensor, description: Tensor) -> Tensor:
        return context + description


class PointHead(nn.Module):
    """Points at a lattice point, by the features at the anchor, at the point, and along the ink between them.

    The offset gates those features, so that each is read for ink that runs the way the stroke would. A box's other
    two corners add to the features at the point.
    """

    offsets: Tensor
    offset_indices: Tensor

    def __init__(self, width: int, pair_width: int, point: Point) -> None:
        super().__init__()
        self._point = point
        self.register_buffer("offsets", joins.offset_features(point.size), persistent=False)
        self.register_buffer("offset_indices", joins.offset_indices(point.size), persistent=False)
        self.start = nn.Linear(width, pair_width // 4)
        self.end = nn.Linear(width, pair_width // 4)
        self.corners = nn.Linear(width, pair_width // 2, bias=False) if point.joined_by == "box" else None
        self.along = nn.Sequential(nn.Linear(width, pair_width // 2), nn.ReLU(inplace=True))
        self.gate = nn.Sequential(nn.Linear(self.offsets.shape[1], 64), nn.ReLU(), nn.Linear(64, pair_width))
        self.scores = nn.Sequential(nn.Linear(pair_width, pair_width // 2), nn.ReLU(), nn.Linear(pair_width // 2, 1))
        self.chosen = nn.Linear(pair_width, width)
        nn.init.constant_(self.get_parameter("scores.2.bias"), -math.log(point.size**2))

    def forward(self, queries: Queries, context: Tensor) -> tuple[Tensor, Tensor]:
        ends = self.end(queries.features).index_select(0, queries.states)
        if self.corners:
            size = self._point.size
            grid = queries.features.unflatten(1, (size, size))
            level = self.corners(grid[queries.states, queries.anchors // size]).chunk(2, dim=2)[0]
            upright = self.corners(grid[queries.states, :, queries.anchors % size]).chunk(2, dim=2)[1]
            ends = ends + (level[:, None] + upright[:, :, None]).flatten(1, 2)
        strokes = self._strokes(queries.anchors, ends.dtype)
        cells = self.along(queries.features).index_select(0, queries.states).chunk(len(strokes), dim=2)
        means = [weights @ part for weights, part in zip(strokes, cells, strict=True)]
        pairs = torch.cat([self.start(context)[:, None].expand_as(ends), ends, *means], dim=2)
        pairs = pairs * nn.functional.embedding(self.offset_indices[queries.anchors], self.gate(self.offsets) + 0.5)
        return self.scores(pairs).squeeze(2), pairs

    def advance(self, context: Tensor, description: Tensor) -> Tensor:
        return context + self.chosen(description)

    def _strokes(self, anchors: Tensor, dtype: torch.dtype) -> list[Tensor]:
        """For each part of the ink, the weights [query, point, cell] that average the cells along it."""
        point = self._point
        if self.training:
            tables = joins.all_strokes(point.size, point.joined_by, dtype, anchors.device)
            return [table.index_select(0, anchors) for table in tables]
        return joins.strokes_from(anchors, point.size, point.joined_by)


class ParameterModule(nn.Module):
    """Each head has a `forward` and an `advance` like those of `ChoiceHead`."""

    def __init__(self, context: nn.Module, heads: Mapping[str, nn.Module]) -> None:
        super().__init__()
        self.context = context
        self.heads: list[Any] = list(heads.values())
        for name, head in heads.items():
            self.add_module(f"head_{name}", head)

    def start(self, queries: Queries) -> Tensor:
        """The context once the anchor is chosen."""
        return self.context(queries.features[queries.states, queries.anchors])

    def forward(self, queries: Queries, choices: Tensor) -> list[Tensor]:
        """Each head's logits [query, option], given the earlier ones of `choices` [query, head].

        Queries past the last row of `choices` are put to the first head only.
        """
        context = self.start(queries)
        rows = torch.arange(len(choices), device=choices.device)
        results = []
        for head, choice in zip(self.heads, choices.unbind(1), strict=True):
            logits, descriptions = head(queries, context)
            results.append(logits.float())
            if head is self.heads[-1] or not len(rows):
                break
            queries = queries.take(slice(len(rows)))
            context = head.advance(context[: len(rows)], descriptions[rows, choice])
        return results


def lattice_module(parameters: Sequence[Point | Integer | Category], width: int, pair_width: int) -> ParameterModule:
    def head(each: Point | Integer | Category) -> nn.Module:
        return PointHead(width, pair_width, each) if isinstance(each, Point) else ChoiceHead(width, len(each.options))

    return ParameterModule(nn.Linear(width, width), {each.name: head(each) for each in parameters[1:]})
