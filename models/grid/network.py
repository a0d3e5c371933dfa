"""One softmax over a state's useful calls. Its marginals are the transition, and the rest is each function's module."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from unrender.models.common.muon import muon_matrices
from unrender.models.grid.scorer import Scorer
from unrender.models.grid.sheet import State, sheet
from unrender.models.network import Batch, Losses, Network

from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.policy import Episode, Proposal, Request, Transition
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.languages.grid.executor import paint, start_of
from unrender.languages.grid.grammar import Box
from unrender.program.statements import Call, Program
from unrender.settings import Settings

_SPREAD = 0.05
"""The weight of a loss that wants every good call to be likely. The main loss is content with any one."""


class GridConfig(Settings):
    width: int = Field(default=48, ge=16, le=1024, multiple_of=8, description="Features of a cell, for each colour.")
    blocks: int = Field(default=4, ge=0, le=32, description="Rounds in which cells hear from one another.")


class GridNetwork(Network):
    """It needs no EOP or OOF: a grid is finished when it equals its target, and can always be repaired."""

    Config = GridConfig

    def __init__(self, language: Language, config: GridConfig) -> None:
        super().__init__(language, config)
        self.scorer = Scorer(config.width, config.blocks, len(language.grammar.functions))

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self)

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return _Episode(self, problem)

    def state(self, problem: Problem, program: Program) -> State:
        return State.of(paint(self.language.grammar.unroll(program), start_of(problem)), problem.target)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        states, good = [], []
        for example, visits in traces:
            unfinished = [visit for visit in visits if visit.children]
            # A short trace has fewer states to give. To repeat them would teach nothing more.
            for index in rng.permutation(len(unfinished))[:states_per_trace]:
                program, children = unfinished[index]
                states.append(self.state(example.problem, program))
                good += _as_good(states[-1], self.language.grammar.unroll(children or ()))
        if not states:
            return {}
        arrays = sheet(states) | {"good": np.concatenate(good), "size": np.array(len(traces) * states_per_trace)}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def forward(self, batch: Batch) -> Losses:
        with torch.autocast(batch["good"].device.type, enabled=False):  # it is too small to gain from bf16
            beliefs = self.scorer(batch).log_softmax(1)
        slots = tuple(batch["slots"])
        good = torch.zeros_like(beliefs, dtype=torch.bool).index_put_(slots, batch["good"])
        functions = torch.full_like(beliefs, -1, dtype=torch.long).index_put_(slots, batch["functions"])
        # On a large grid, the cap on useful calls can leave out all the good ones.
        beliefs, functions, good = (each[good.any(1)] for each in (beliefs, functions, good))
        losses = -beliefs.masked_fill(~good, -torch.inf).logsumexp(1)
        losses = losses - _SPREAD * beliefs.masked_fill(~good, 0).sum(1) / good.sum(1)
        best = beliefs.argmax(1, keepdim=True)
        chosen = functions.gather(1, best)
        right = good.gather(1, best)[:, 0]
        scores = torch.stack([losses.detach(), right, torch.ones_like(losses)], dim=1)
        heads = {
            f"{name}.parameters": scores[chosen[:, 0] == index].sum(0)
            for index, name in enumerate(self.language.grammar.functions)
        }
        scores[:, 1] = (good & (functions == chosen)).any(1)
        return Losses(losses.sum() / batch["size"], {"transition.function": scores.sum(0), **heads})


def _as_good(state: State, children: Iterable[Call]) -> list[Array]:
    """For each layer, which calls leave right every cell that one of the children does."""
    right = (state.canvas == state.target).ravel()
    wanted = np.array([(paint([call], state.canvas) == state.target).ravel() for call in children])
    wrong_after = (np.where(covers, state.target.ravel() != color, ~right) for color, _, covers in state.layers)
    return [~(wrong[:, None] & wanted).any(2).all(1) for wrong in wrong_after]


class _Offer(NamedTuple):
    """Arrays with a row for each call. A box is a `Box`."""

    boxes: Array
    functions: Array
    beliefs: Array


class _Episode:
    def __init__(self, network: GridNetwork, problem: Problem) -> None:
        self._network = network
        self._problem = problem
        self._names = list(network.language.grammar.functions)
        self._offers: dict[Program, _Offer] = {}

    @torch.inference_mode()
    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        seen = {program: self._network.state(self._problem, program) for program in states}
        if unfinished := {program: state for program, state in seen.items() if state.layers}:
            arrays = sheet(list(unfinished.values()))
            logits = self._network.scorer({name: torch.from_numpy(array) for name, array in arrays.items()})
            for row, (program, state) in enumerate(unfinished.items()):
                boxes = np.concatenate([np.insert(boxes, 5, color, axis=1) for color, boxes, _ in state.layers])
                beliefs = logits[row, : len(boxes)].double().softmax(0).numpy()
                self._offers[program] = _Offer(boxes, arrays["functions"][arrays["slots"][0] == row], beliefs)
        return [self._transition(self._offers[each]) if each in unfinished else Transition(eop=1.0) for each in states]

    def _transition(self, offer: _Offer) -> Transition:
        shares = np.bincount(offer.functions, offer.beliefs, len(self._names))
        return Transition(dict(zip(self._names, shares.tolist(), strict=True)))

    def proposals(self, requests: Sequence[Request]) -> list[Iterable[Proposal]]:
        return list(map(self._proposals, requests))

    def _proposals(self, request: Request) -> Iterable[Proposal]:
        offer = self._offers[request.state]
        own = np.flatnonzero(offer.functions == self._names.index(request.function))
        total = offer.beliefs[own].sum()
        for index in own[np.argsort(-offer.beliefs[own], kind="stable")]:
            yield Proposal(Box(*offer.boxes[index].tolist()).call(), float(offer.beliefs[index] / total))
