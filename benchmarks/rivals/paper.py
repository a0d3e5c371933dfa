"""The `paper` preset (Eq. 8 to 10): one vector for a state, a transition head, and an MLP of its own for each field.

It serves any language whose parameters are points, integers and categories. For a small grid, set
`model.encoder=four_layers`.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence

from torch import Tensor, nn

from benchmarks.rivals.encoders import EncoderConfig, Pooling
from benchmarks.rivals.stepwise import StepwiseNetwork, two_layers
from unrender.contracts.language import Language

_MOST_PROPOSALS = 1000


class PaperNetwork(StepwiseNetwork):
    """Every head is a softmax, also where the paper regresses a coordinate: the search needs probabilities."""

    Config = EncoderConfig

    def __init__(self, language: Language, config: EncoderConfig) -> None:
        super().__init__(language, config)
        self.pooling = Pooling(self.encoder.shape, config)
        self.transition = nn.Linear(config.hidden, len(self.options) + 2)
        self.heads: dict[str, nn.ModuleList] = {}
        for name, fields in self.options.items():
            self.heads[name] = nn.ModuleList(two_layers(config.hidden, config.hidden, len(each)) for each in fields)
            self.add_module(f"function_{name}", self.heads[name])

    def read(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.pooling(self.encoder(pictures))
        return vectors, self.transition(vectors)

    def field_logits(self, function: str, features: Tensor, choices: Tensor) -> list[Tensor]:
        return [head(features) for head in self.heads[function]]

    def likeliest(self, function: str, features: Tensor) -> Iterator[tuple[list[int], float]]:
        fields = [head(features).double().softmax(0).tolist() for head in self.heads[function]]
        return itertools.islice(by_product(fields), _MOST_PROPOSALS)


def by_product(fields: Sequence[Sequence[float]]) -> Iterator[tuple[list[int], float]]:
    """Every way to choose one option of each field, in falling order of the product of their probabilities."""
    orders = [sorted(range(len(field)), key=field.__getitem__, reverse=True) for field in fields]

    def entry(ranks: list[int], moved: int) -> tuple[float, list[int], int]:
        chances = (field[order[rank]] for field, order, rank in zip(fields, orders, ranks, strict=True))
        return -math.prod(chances), ranks, moved

    heap = [entry([0] * len(fields), 0)]
    while heap:
        negated, ranks, moved = heapq.heappop(heap)
        yield [order[rank] for order, rank in zip(orders, ranks, strict=True)], -negated
        for index in range(moved, len(fields)):  # earlier fields stay, so each choice is reached in one way
            if ranks[index] + 1 < len(orders[index]):
                heapq.heappush(heap, entry([*ranks[:index], ranks[index] + 1, *ranks[index + 1 :]], index))
