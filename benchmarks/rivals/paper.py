"""The `paper` preset (Eq. 8 to 10): one vector for a state, a transition head, and an MLP of its own for each field.

It serves any language whose parameters are points, integers and categories. For a small grid, set
`model.encoder=four_layers`.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence

from torch import Tensor, nn

from benchmarks.rivals.encoders import BaselineConfig, FlatProjection
from benchmarks.rivals.stepwise import StepwiseNetwork
from unrender.contracts.language import Learning
from unrender.models.common.layers import mlp

_MAX_PROPOSALS = 1000


class PaperNetwork(StepwiseNetwork):
    """Every head is a softmax, even where the paper regresses a coordinate, since the search needs probabilities."""

    Config = BaselineConfig

    def __init__(self, language: Learning, config: BaselineConfig) -> None:
        super().__init__(language, config)
        self.pooling = FlatProjection(self.encoder.shape, config)
        self.transition = nn.Linear(config.hidden, self.transition_count)
        self.heads: dict[str, nn.ModuleList] = {}
        for name, fields in self.field_options.items():
            self.heads[name] = nn.ModuleList(mlp(config.hidden, config.hidden, len(options)) for options in fields)
            self.add_module(f"function_{name}", self.heads[name])

    def encode(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.pooling(self.encoder(planes))
        return vectors, self.transition(vectors)

    def field_logits(self, function: str, features: Tensor, choices: Tensor) -> list[Tensor]:
        return [head(features) for head in self.heads[function]]

    def likeliest_choices(self, function: str, features: Tensor) -> Iterator[tuple[list[int], float]]:
        fields = [head(features).double().softmax(0).tolist() for head in self.heads[function]]
        return itertools.islice(likeliest_combinations(fields), _MAX_PROPOSALS)


def likeliest_combinations(fields: Sequence[Sequence[float]]) -> Iterator[tuple[list[int], float]]:
    """Every way to choose one option of each field, in falling order of the product of their probabilities.

    The fields are independent, so the order is exact and needs no beam.
    """
    orders = [sorted(range(len(field)), key=field.__getitem__, reverse=True) for field in fields]

    def heap_entry(ranks: list[int], last_changed: int) -> tuple[float, list[int], int]:
        probabilities = (field[order[rank]] for field, order, rank in zip(fields, orders, ranks, strict=True))
        return -math.prod(probabilities), ranks, last_changed

    heap = [heap_entry([0] * len(fields), 0)]
    while heap:
        negated_probability, ranks, last_changed = heapq.heappop(heap)
        yield [order[rank] for order, rank in zip(orders, ranks, strict=True)], -negated_probability
        # Earlier fields stay as they are, so that each combination is reached in only one way.
        for index in range(last_changed, len(fields)):
            if ranks[index] + 1 < len(orders[index]):
                heapq.heappush(heap, heap_entry([*ranks[:index], ranks[index] + 1, *ranks[index + 1 :]], index))
