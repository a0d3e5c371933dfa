"""The parameter module of one function: a chain of heads, built from the function's declaration.

The transition module picks the call's anchor. Each head here says of each option of one further parameter whether a
good call has it, given all that was chosen before, which a context [query, feature] carries along. Several options can
be good, or none: that is how a head overrules an anchor that only looked right from nearby.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Queries(NamedTuple):
    """Unfinished calls: the row of each one's state in `features` [state, place, width], and its anchor."""

    features: Tensor
    states: Tensor
    anchors: Tensor

    def first(self, count: int) -> "Queries":
        return Queries(self.features, self.states[:count], self.anchors[:count])


class ParameterHead(nn.Module, ABC):
    @abstractmethod
    def forward(self, queries: Queries, context: Tensor) -> tuple[Tensor, Tensor]:
        """Gives logits [query, option], and an embedding of each option [query, option, feature] for `advance`."""

    def advance(self, context: Tensor, embedding: Tensor) -> Tensor:
        """The next head's context, once the option with this embedding [query, feature] is chosen."""
        return context + embedding


class ParameterModule(nn.Module, ABC):
    def __init__(self, context: nn.Module, heads: Mapping[str, ParameterHead]) -> None:
        """`context` is the layer that `start` uses, and `heads` are named after their parameters."""
        super().__init__()
        self.context = context
        self.heads = list(heads.values())
        for name, head in heads.items():
            self.add_module(f"head_{name}", head)

    @abstractmethod
    def start(self, queries: Queries) -> Tensor:
        """The context once the anchor is chosen."""

    def forward(self, queries: Queries, choices: Tensor) -> list[Tensor]:
        """Each head's logits [query, option], given the earlier ones of `choices` [query, head].

        Queries past the last row of `choices` are put to the first head only.
        """
        context = self.start(queries)
        rows = torch.arange(len(choices), device=choices.device)
        results = []
        for head, choice in zip(self.heads, choices.unbind(1), strict=True):
            logits, embeddings = head(queries, context)
            results.append(logits.float())
            if head is self.heads[-1] or not len(rows):
                break
            queries = queries.first(len(rows))
            context = head.advance(context[: len(rows)], embeddings[rows, choice])
        return results
