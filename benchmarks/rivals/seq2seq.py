"""Seq2Seq(F): a picture's vector feeds an LSTM that writes a drawing's calls, each as one token. It sees no canvas."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.rivals.encoders import BaselineConfig, FlatProjection
from benchmarks.rivals.network import BaselineNetwork
from benchmarks.rivals.policy import BaselineEpisode, StatePrediction
from benchmarks.rivals.reward import statement_gains
from benchmarks.rivals.vocabulary import EOP, drawing_vocabulary
from unrender.contracts.language import Learning
from unrender.contracts.policy import Episode, Transition
from unrender.contracts.problem import Example, Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.models.common.scores import head_score
from unrender.models.network import Batch, Losses
from unrender.program.statements import Program

_PADDING = -1
_MAX_PROPOSALS = 64
_CALL_COST = 0.02
"""It is taken from each call's reward. If a useless call is free, the policy gradient learns never to stop."""
_INITIAL_EOP_PROBABILITY = 0.1
"""If EOP started out as likely as any other token, the policy gradient would never see a program end."""


class Seq2SeqConfig(BaselineConfig):
    loss: Literal["cross_entropy", "policy_gradient"] = "cross_entropy"
    token_width: int = Field(default=32, ge=4, description="Of a token's embedding, which input and output share.")
    reach: int = Field(default=3, ge=0, description="Slanted lines that span more along an axis have no token.")


class _LstmState(NamedTuple):
    """Both are [program, hidden]."""

    output: Tensor
    cell: Tensor


class Seq2SeqNetwork(BaselineNetwork):
    """It trains on whole programs in canonical order, whatever `states_per_trace` is."""

    Config = Seq2SeqConfig
    training_keys = ("loss",)
    config: Seq2SeqConfig

    def __init__(self, language: Learning, config: Seq2SeqConfig) -> None:
        super().__init__(language, config, pictures=1)
        self.vocabulary = drawing_vocabulary(config.reach)
        self.pooling = FlatProjection(self.encoder.shape, config)
        self.lstm = nn.LSTMCell(config.hidden + config.token_width, config.hidden)
        self.to_embedding = nn.Sequential(nn.LayerNorm(config.hidden), nn.Linear(config.hidden, config.token_width))
        token_count = len(self.vocabulary.calls) + 1
        self.embeddings = nn.Parameter(0.1 * torch.randn(token_count, config.token_width))
        self.bias = nn.Parameter(torch.zeros(token_count))
        self.bias.data[EOP] = math.log(_INITIAL_EOP_PROBABILITY * token_count)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        """Each example's target, its `planes` for the encoder, and its padded `tokens` [example, step], EOP last."""
        targets = [trace.example.problem.target for trace in traces]
        tokens = [torch.tensor([*sorted(self.vocabulary.tokens(trace.example.program)), EOP]) for trace in traces]
        return {
            "targets": torch.from_numpy(np.stack(targets)),
            "planes": torch.from_numpy(np.stack([self.encoder.planes(target) for target in targets])),
            "tokens": nn.utils.rnn.pad_sequence(tokens, batch_first=True, padding_value=_PADDING),
        }

    def forward(self, batch: Batch) -> Losses:
        """The cross-entropy of the true tokens, or else that of sampled ones, weighted by their advantages."""
        vectors = self.pooling(self.encoder(batch["planes"]))
        tokens, weights = batch["tokens"], torch.ones_like(batch["tokens"])
        if self.config.loss == "policy_gradient":
            tokens = self._sample_programs(vectors)
            weights = self._advantages(batch, tokens)
        inputs = self.embeddings[functional.pad(tokens[:, :-1].clamp(min=0), (1, 0), value=EOP)]
        lstm_state, outputs = None, []
        for previous in inputs.unbind(1):
            lstm_state = self._step(vectors, previous, lstm_state)
            outputs.append(lstm_state.output)
        is_token = tokens != _PADDING
        logits = self._logits(torch.stack(outputs, 1)[is_token])
        loss = (weights[is_token] * functional.cross_entropy(logits, tokens[is_token], reduction="none")).sum()
        right = (logits.detach().amax(1) == logits.detach().gather(1, tokens[is_token][:, None])[:, 0]).sum()
        return Losses(loss / len(tokens), {"token.call": head_score(loss.detach(), right, is_token.sum())})

    @torch.inference_mode()
    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        vector = self.pooling(self.encoder(torch.tensor(self.encoder.planes(problem.target))[None]))

        @cache
        def lstm_state_after(state: Program) -> _LstmState:
            previous = self.embeddings[self.vocabulary.tokens(state[-1:]) or [EOP]]
            return self._step(vector, previous, lstm_state_after(state[:-1]) if state else None)

        @torch.inference_mode()
        def predict(states: list[Program]) -> list[StatePrediction]:
            logits = self._logits(torch.cat([lstm_state_after(state).output for state in states]))
            return list(map(self._prediction, logits.softmax(1)))

        return BaselineEpisode(self.language.grammar, predict)

    def _step(self, vectors: Tensor, previous: Tensor, lstm_state: _LstmState | None) -> _LstmState:
        """Reads the picture's vector and the embedding of the `previous` token. EOP stands before the first."""
        inputs = torch.cat([vectors, functional.rms_norm(previous, previous.shape[1:])], dim=1)
        return _LstmState(*self.lstm(inputs, lstm_state))

    def _logits(self, outputs: Tensor) -> Tensor:
        return functional.linear(self.to_embedding(outputs), self.embeddings, self.bias).float()

    @torch.no_grad()
    def _sample_programs(self, vectors: Tensor) -> Tensor:
        """Padded tokens [program, step], with one program for each vector."""
        token, lstm_state = vectors.new_full((len(vectors),), EOP, dtype=torch.long), None
        steps: list[Tensor] = []
        unfinished = torch.ones_like(token, dtype=torch.bool)
        while unfinished.any() and len(steps) < self.language.max_statements:
            lstm_state = self._step(vectors, self.embeddings[token], lstm_state)
            # This is many times quicker than `multinomial`, which draws a number for every token.
            cumulative = self._logits(lstm_state.output[unfinished]).softmax(1).cumsum(1)
            draws = torch.rand_like(cumulative[:, :1]) * cumulative[:, -1:]
            token = torch.full_like(token, _PADDING)
            token[unfinished] = torch.searchsorted(cumulative, draws)[:, 0]
            steps.append(token)
            unfinished = token > EOP
        return torch.stack(steps, 1)

    def _advantages(self, batch: Batch, tokens: Tensor) -> Tensor:
        """[program, step]: each sampled token's reward, less the mean reward at its step. EOP has a reward of 0."""
        rewards, program = torch.zeros(tokens.shape), self.vocabulary.program
        for row, (target, true, sampled) in enumerate(zip(batch["targets"], batch["tokens"], tokens, strict=True)):
            example = Example(Problem(target.cpu().numpy()), program(true.tolist()))
            gains = statement_gains(self.language, example, program(sampled.tolist()))
            rewards[row, : len(gains)] = torch.tensor(gains) - _CALL_COST
        rewards = rewards.to(tokens.device)
        return rewards - rewards.sum(0) / (tokens != _PADDING).sum(0)

    def _prediction(self, probabilities: Tensor) -> StatePrediction:
        """Splits one state's probabilities [token] into those of the functions, and of the calls given a function."""
        functions, calls = {}, {}
        for name, span in self.vocabulary.spans.items():
            functions[name] = total = float(probabilities[span].sum())
            highest, offsets = probabilities[span].topk(_MAX_PROPOSALS)
            likeliest = self.vocabulary.program((offsets + span.start).tolist())
            calls[name] = list(zip(likeliest, (highest / total).tolist(), strict=True))
        return StatePrediction(Transition(functions, eop=float(probabilities[EOP])), calls.__getitem__)
