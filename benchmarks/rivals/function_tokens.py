"""Function-as-Token: one softmax over the grid's 2,349 calls."""

import torch
from torch import Tensor, nn

from benchmarks.rivals.token_network import SampledActions, TokenConfig, TokenNetwork
from unrender.contracts.language import Learning
from unrender.languages.grid.sampling import pairs

_MAX_PROPOSALS = 100


class FunctionTokenNetwork(TokenNetwork):
    def __init__(self, language: Learning, config: TokenConfig) -> None:
        super().__init__(language, config)
        self.head = nn.Linear(config.hidden, len(pairs.actions()))

    def log_probabilities(self, vectors: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        return self.head(vectors).float().log_softmax(1)[rows, actions]

    def sample_actions(self, vectors: Tensor, count: int) -> SampledActions:
        log_probabilities = self.head(vectors).float().log_softmax(1)
        actions = torch.multinomial(log_probabilities.exp(), count, replacement=True)
        return SampledActions(actions, log_probabilities.gather(1, actions))

    def likeliest_actions(self, vectors: Tensor) -> list[list[tuple[int, float]]]:
        probabilities, actions = self.head(vectors).softmax(1).topk(_MAX_PROPOSALS)
        return [list(zip(*row, strict=True)) for row in zip(actions.tolist(), probabilities.tolist(), strict=True)]
