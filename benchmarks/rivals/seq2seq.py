"""Seq2Seq(F): a picture's vector feeds an LSTM that writes a drawing's calls, each as one token. It sees no canvas."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional
from unrender.models.network import Batch, Losses, Network

from benchmarks.rivals.encoders import Encoder, EncoderConfig, Pooling, hidden_matrices
from benchmarks.rivals.episode import Offer, OfferEpisode
from benchmarks.rivals.reward import gains
from benchmarks.rivals.vocabulary import EOP, vocabulary
from unrender.contracts.language import Language
from unrender.contracts.policy import Episode, Transition
from unrender.contracts.problem import Example, Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.program.statements import Program

_PADDING = -1
_MOST_PROPOSALS = 64
_COST_OF_A_CALL = 0.02
"""If a useless call is free, a policy gradient learns never to stop."""
_FIRST_CHANCE_OF_EOP = 0.1
"""At one in all tokens, a policy gradient would never see a program end."""


class Seq2SeqConfig(EncoderConfig):
    loss: Literal["cross_entropy", "policy_gradient"] = "cross_entropy"
    token_width: int = Field(default=32, ge=4, description="Of a token's vector, which both reads and writes it.")
    reach: int = Field(default=3, ge=0, description="Slanted lines that span more along an axis have no token.")


class Seq2SeqNetwork(Network):
    """It trains on whole programs in canonical order, whatever `states_per_trace` is."""

    Config = Seq2SeqConfig
    config: Seq2SeqConfig

    def __init__(self, language: Language, config: Seq2SeqConfig) -> None:
        super().__init__(language, config)
        self.vocabulary = vocabulary(config.reach)
        self.encoder = Encoder(language, config, pictures=1)
        self.pooling = Pooling(self.encoder.shape, config)
        self.lstm = nn.LSTMCell(config.hidden + config.token_width, config.hidden)
        self.narrow = nn.Sequential(nn.LayerNorm(config.hidden), nn.Linear(config.hidden, config.token_width))
        size = len(self.vocabulary.calls) + 1
        self.tokens = nn.Parameter(0.1 * torch.randn(size, config.token_width))
        self.bias = nn.Parameter(torch.zeros(size))
        self.bias.data[EOP] = math.log(_FIRST_CHANCE_OF_EOP * size)

    def hidden_matrices(self) -> list[Tensor]:
        return hidden_matrices(self)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        targets = [trace.example.problem.target for trace in traces]
        return {
            "targets": torch.from_numpy(np.stack(targets)),
            "planes": torch.from_numpy(np.stack([self.encoder.planes(each) for each in targets])),
            "tokens": _padded([[*sorted(self.vocabulary.tokens(each.example.program)), EOP] for each in traces]),
        }

    def forward(self, batch: Batch) -> Losses:
        vectors = self.pooling(self.encoder(batch["planes"]))
        tokens, weights = batch["tokens"], torch.ones_like(batch["tokens"])
        if self.config.loss == "policy_gradient":
            tokens = self._sampled(vectors)
            weights = self._advantages(batch, tokens)
        read = self.tokens[functional.pad(tokens[:, :-1].clamp(min=0), (1, 0), value=EOP)]
        memory, outputs = None, []
        for previous in read.unbind(1):
            memory = self._step(vectors, previous, memory)
            outputs.append(memory[0])
        written = tokens != _PADDING
        logits = self._logits(torch.stack(outputs, 1)[written])
        loss = (weights[written] * functional.cross_entropy(logits, tokens[written], reduction="none")).sum()
        right = (logits.detach().amax(1) == logits.detach().gather(1, tokens[written][:, None])[:, 0]).sum()
        return Losses(loss / len(tokens), {"token.call": torch.stack([loss.detach(), right, written.sum()])})

    def _step(self, vectors: Tensor, previous: Tensor, memory: Sequence[Tensor] | None) -> tuple[Tensor, Tensor]:
        return self.lstm(torch.cat([vectors, functional.rms_norm(previous, previous.shape[1:])], dim=1), memory)

    def _logits(self, outputs: Tensor) -> Tensor:
        return functional.linear(self.narrow(outputs), self.tokens, self.bias).float()

    @torch.no_grad()
    def _sampled(self, vectors: Tensor) -> Tensor:
        """One program [row, step] for each vector."""
        token, memory = vectors.new_full((len(vectors),), EOP, dtype=torch.long), None
        columns: list[Tensor] = []
        going = torch.ones_like(token, dtype=torch.bool)
        while going.any() and len(columns) < self.language.max_statements:
            memory = self._step(vectors, self.tokens[token], memory)
            # Many times quicker than `multinomial`, which draws a number for every token.
            edges = self._logits(memory[0][going]).softmax(1).cumsum(1)
            token = torch.full_like(token, _PADDING)
            token[going] = torch.searchsorted(edges, torch.rand_like(edges[:, :1]) * edges[:, -1:])[:, 0]
            columns.append(token)
            going = token > EOP
        return torch.stack(columns, 1)

    def _advantages(self, batch: Batch, tokens: Tensor) -> Tensor:
        """What each token gained, less the mean at its step. EOP gains nothing."""
        rewards, program = torch.zeros(tokens.shape), self.vocabulary.program
        for row, (target, label, sampled) in enumerate(zip(batch["targets"], batch["tokens"], tokens, strict=True)):
            example = Example(Problem(target.cpu().numpy()), program(label.tolist()))
            gained = gains(self.language, example, program(sampled.tolist()))
            rewards[row, : len(gained)] = torch.tensor(gained) - _COST_OF_A_CALL
        rewards = rewards.to(tokens.device)
        return rewards - rewards.sum(0) / (tokens != _PADDING).sum(0)

    @torch.inference_mode()
    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        vector = self.pooling(self.encoder(torch.tensor(self.encoder.planes(problem.target))[None]))

        @cache
        def memory(state: Program) -> tuple[Tensor, Tensor]:
            previous = self.tokens[self.vocabulary.tokens(state[-1:]) or [EOP]]
            return self._step(vector, previous, memory(state[:-1]) if state else None)

        @torch.inference_mode()
        def offers(states: list[Program]) -> list[Offer]:
            return list(map(self._offer, self._logits(torch.cat([memory(state)[0] for state in states])).softmax(1)))

        return OfferEpisode(self.language.grammar, offers)

    def _offer(self, chances: Tensor) -> Offer:
        functions, calls = {}, {}
        for name, span in self.vocabulary.spans.items():
            functions[name] = total = float(chances[span].sum())
            best, places = chances[span].topk(_MOST_PROPOSALS)
            found = self.vocabulary.program((places + span.start).tolist())
            calls[name] = list(zip(found, (best / total).tolist(), strict=True))
        return Offer(Transition(functions, eop=float(chances[EOP])), calls.__getitem__)


def _padded(rows: list[list[int]]) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=_PADDING)
