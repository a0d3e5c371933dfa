"""Word-as-Token: an LSTM spells a call as `dot`, `(`, `y=1`, `x=2`, `color=3`, `)`. Nothing holds it to syntax."""

import torch
from torch import Tensor, nn

from benchmarks.rivals.token_network import NO_CALL, Draws, TokenConfig, TokenNetwork
from unrender.contracts.language import Language
from unrender.languages.grid.sampling import pairs
from unrender.program.statements import Call

_CLOSE = 0
"""The token of `)`. It also starts a call, and pads one."""
_LONGEST, _BEAM = 8, 16
_KINDS = {"row": "y", "top": "y", "bottom": "y", "column": "x", "left": "x", "right": "x", "color": "color"}


class WordTokens(TokenNetwork):
    spellings: Tensor

    def __init__(self, language: Language, config: TokenConfig) -> None:
        super().__init__(language, config)
        words = {")": _CLOSE}
        spellings = [[words.setdefault(word, len(words)) for word in self._words(call)] for call in pairs.actions()]
        spellings = [each + [_CLOSE] * (_LONGEST - len(each)) for each in spellings]
        self._parsed = {tuple(each): action for action, each in enumerate(spellings)}
        self.register_buffer("spellings", torch.tensor(spellings), persistent=False)
        self.words = nn.Embedding(len(words), 32)
        self.lstm = nn.LSTMCell(32 + config.hidden, config.hidden)
        self.head = nn.Linear(2 * config.hidden, len(words))

    def _words(self, call: Call) -> list[str]:
        arguments = self.language.grammar.arguments(call).items()
        return [call.function, "(", *(f"{_KINDS[name]}={value}" for name, value in arguments), ")"]

    def _next(self, memory: Tensor, written: Tensor) -> tuple[Tensor, Tensor]:
        """The new memory, and the next word's log-probabilities. After `)` only padding follows."""
        last = written[:, -1] if written.shape[1] else written.new_full((len(written),), _CLOSE)
        vectors, *state = memory.chunk(3, dim=1)
        output, cell = self.lstm(torch.cat([self.words(last), vectors], 1), state)
        chances = self.head(torch.cat([output, output * vectors], 1)).float().log_softmax(1)
        padding = torch.full_like(chances[0], -torch.inf).index_fill_(0, last.new_tensor(_CLOSE), 0)
        return torch.cat([vectors, output, cell], 1), torch.where((written == _CLOSE).any(1)[:, None], padding, chances)

    def _spelled(self, memory: Tensor, wanted: Tensor | None) -> tuple[Tensor, Tensor]:
        """The wanted words, or else drawn ones, with their log-probability."""
        written, total = memory.new_zeros((len(memory), 0), dtype=torch.long), memory.new_zeros(len(memory), 1)
        for place in range(_LONGEST):
            memory, chances = self._next(memory, written)
            word = torch.multinomial(chances.exp(), 1) if wanted is None else wanted[:, place, None]
            written, total = torch.cat([written, word], 1), total + chances.gather(1, word)
        return written, total[:, 0]

    def _actions_of(self, written: Tensor) -> Tensor:
        return written.new_tensor([self._parsed.get(tuple(words), NO_CALL) for words in written.tolist()])

    def chances(self, vectors: Tensor, rows: Tensor, actions: Tensor) -> Tensor:
        return self._spelled(_started(vectors)[rows], self.spellings[actions])[1]

    def draw(self, vectors: Tensor, tries: int) -> Draws:
        written, chances = self._spelled(_started(vectors).repeat_interleave(tries, 0), None)
        return Draws(self._actions_of(written).view(-1, tries), chances.view(-1, tries))

    def likeliest(self, vectors: Tensor) -> list[list[tuple[int, float]]]:
        memory, totals = _started(vectors), vectors.new_zeros(len(vectors), 1)
        written = vectors.new_zeros((len(vectors), 0), dtype=torch.long)
        for _ in range(_LONGEST):
            memory, chances = self._next(memory, written)
            width, words = totals.shape[1], chances.shape[1]
            totals, places = (totals.view(-1, 1) + chances).view(len(vectors), -1).topk(min(_BEAM, width * words))
            parents = (places // words + width * torch.arange(len(vectors))[:, None]).flatten()
            memory, written = memory[parents], torch.cat([written[parents], (places % words).view(-1, 1)], 1)
        rows = zip(self._actions_of(written).view_as(totals).tolist(), totals.exp().tolist(), strict=True)
        return [[each for each in zip(*row, strict=True) if each[0] != NO_CALL] for row in rows]


def _started(vectors: Tensor) -> Tensor:
    """A memory holds the state's vector, which every word reads, and then the LSTM's own two."""
    return nn.functional.pad(vectors, (0, 2 * vectors.shape[1]))
