"""Function-as-Token: one softmax over the grid's 2,349 calls."""

import torch
from torch import Tensor, nn

from benchmarks.rivals.token_network import Draws, TokenConfig, TokenNetwork
from unrender.contracts.language import Language
from unrender.languages.grid.sampling import pairs

_MOST_PROPOSALS = 100


class FunctionTokens(TokenNetwork):
    def __init__(self, language: Language, config: TokenConfig) -> None:
        super().__init__(language, config)
        self.head = nn.Linear(config.hidden, len(pairs.actions()))

    def chances(self, vectors: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        return self.head(vectors).float().log_softmax(1)[rows, actions]

    def draw(self, vectors: Tensor, tries: int) -> Draws:
        chances = self.head(vectors).float().log_softmax(1)
        actions = torch.multinomial(chances.exp(), tries, replacement=True)
        return Draws(actions, chances.gather(1, actions))

    def likeliest(self, vectors: Tensor) -> list[list[tuple[int, float]]]:
        best, actions = self.head(vectors).softmax(1).topk(_MOST_PROPOSALS)
        return [list(zip(*row, strict=True)) for row in zip(actions.tolist(), best.tolist(), strict=True)]
