"""Word-as-Token: an LSTM writes a call as the words `dot`, `(`, `y=1`, `x=2`, `color=3`, `)`.

Nothing keeps it to the syntax, so its words may make no call at all.
"""

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.rivals.token_network import NO_CALL, SampledActions, TokenConfig, TokenNetwork
from unrender.contracts.language import Learning
from unrender.languages.grid.sampling import pairs
from unrender.models.common.beam import Beam
from unrender.program.statements import Call

_CLOSE = 0
"""The token of `)`. It also stands before a call's first word, and pads a call to `_MAX_WORDS`."""
_MAX_WORDS = 8
_BEAM_WIDTH = 16
_EMBEDDING_WIDTH = 32
_WORD_PREFIXES = {"row": "y", "top": "y", "bottom": "y", "column": "x", "left": "x", "right": "x", "color": "color"}
"""By a parameter's name. Parameters along one axis share their words."""


class WordTokenNetwork(TokenNetwork):
    """Its decoder's `memory` is [call, 3 * hidden]: the state's vector, then the LSTM's output, then its cell."""

    action_words: Tensor
    """[action, word]: the padded tokens of each action."""

    def __init__(self, language: Learning, config: TokenConfig) -> None:
        super().__init__(language, config)
        tokens = {")": _CLOSE}
        unpadded = [[tokens.setdefault(word, len(tokens)) for word in self._words(call)] for call in pairs.actions()]
        action_words = [words + [_CLOSE] * (_MAX_WORDS - len(words)) for words in unpadded]
        self._action_by_words = {tuple(words): action for action, words in enumerate(action_words)}
        self.register_buffer("action_words", torch.tensor(action_words), persistent=False)
        self.embeddings = nn.Embedding(len(tokens), _EMBEDDING_WIDTH)
        self.lstm = nn.LSTMCell(_EMBEDDING_WIDTH + config.hidden, config.hidden)
        self.head = nn.Linear(2 * config.hidden, len(tokens))

    def log_probabilities(self, vectors: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        _, log_probabilities = self._decode(_initial_memory(vectors)[rows], self.action_words[actions])
        return log_probabilities

    def sample_actions(self, vectors: Tensor, count: int) -> SampledActions:
        words, log_probabilities = self._decode(_initial_memory(vectors).repeat_interleave(count, 0), None)
        return SampledActions(self._parse(words).view(-1, count), log_probabilities.view(-1, count))

    def likeliest_actions(self, vectors: Tensor) -> list[list[tuple[int, float]]]:
        memory, beam = _initial_memory(vectors), Beam.start(np.zeros(len(vectors), np.float32))
        for _ in range(_MAX_WORDS):
            memory, log_probabilities = self._step(memory, torch.from_numpy(beam.choices))
            beam = beam.extended(beam.scores[:, None] + log_probabilities.numpy(), _BEAM_WIDTH)
            memory = memory[torch.from_numpy(beam.parents)]
        actions, probabilities = self._parse(torch.from_numpy(beam.choices)), torch.from_numpy(beam.scores).exp()
        by_state: list[list[tuple[int, float]]] = [[] for _ in vectors]
        for state, action, probability in zip(beam.searches, actions.tolist(), probabilities.tolist(), strict=True):
            if action != NO_CALL:
                by_state[state].append((action, probability))
        return by_state

    def _words(self, call: Call) -> list[str]:
        arguments = self.language.grammar.arguments(call).items()
        return [call.function, "(", *(f"{_WORD_PREFIXES[name]}={value}" for name, value in arguments), ")"]

    def _parse(self, words: Tensor) -> Tensor:
        """The action, or `NO_CALL`, of each row of `words` [call, word]."""
        return words.new_tensor([self._action_by_words.get(tuple(row), NO_CALL) for row in words.tolist()])

    def _decode(self, memory: Tensor, forced: Tensor | None) -> tuple[Tensor, Tensor]:
        """Writes the `forced` words, or else samples them. Returns words [call, word] and log-probabilities [call]."""
        words, totals = memory.new_zeros((len(memory), 0), dtype=torch.long), memory.new_zeros(len(memory), 1)
        for position in range(_MAX_WORDS):
            memory, log_probabilities = self._step(memory, words)
            word = torch.multinomial(log_probabilities.exp(), 1) if forced is None else forced[:, position, None]
            words, totals = torch.cat([words, word], 1), totals + log_probabilities.gather(1, word)
        return words, totals[:, 0]

    def _step(self, memory: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """The memory after `words`, and the next word's log-probabilities [call, token]. Only padding follows `)`."""
        last = words[:, -1] if words.shape[1] else words.new_full((len(words),), _CLOSE)
        vectors, output, cell = memory.chunk(3, dim=1)
        output, cell = self.lstm(torch.cat([self.embeddings(last), vectors], 1), (output, cell))
        log_probabilities = self.head(torch.cat([output, output * vectors], 1)).float().log_softmax(1)
        only_padding = torch.full_like(log_probabilities[0], -torch.inf).index_fill_(0, last.new_tensor(_CLOSE), 0)
        is_closed = (words == _CLOSE).any(1)
        return torch.cat([vectors, output, cell], 1), torch.where(is_closed[:, None], only_padding, log_probabilities)


def _initial_memory(vectors: Tensor) -> Tensor:
    """The LSTM's output and cell start at zero."""
    return nn.functional.pad(vectors, (0, 2 * vectors.shape[1]))
