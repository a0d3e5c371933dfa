"""The network as a policy. A beam over the answers to its questions gives each request a few statements."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from unrender.models.network import Batch
from unrender.models.shape.evidence import Asked, question_arrays, state_arrays
from unrender.models.shape.modules import Encoder, Parameters, Transitions
from unrender.models.shape.questions import CONTROLS, Question, follow

from unrender.arrays import Array
from unrender.contracts.policy import Proposal, Request, Transition
from unrender.languages.shape.executor import bits_of, drawn_bits, voxels_of
from unrender.program.statements import Program

_BEAM = 4
_LEAST_ODDS = math.log(0.02)


class _Draft(NamedTuple):
    belief: float
    answers: tuple[tuple[str, int], ...]


def _tensors(arrays: Mapping[str, Array]) -> Batch:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


class ShapeEpisode:
    def __init__(
        self, encoder: Encoder, transitions: Transitions, parameters: Parameters, names: list[str], target: Array
    ) -> None:
        self._encoder = encoder
        self._transitions = transitions
        self._parameters = parameters
        self._names = names
        self._target = target
        self._bits = bits_of(target)
        self._seen: dict[Program, tuple[Tensor, Array]] = {}

    @torch.inference_mode()
    def transitions(self, states: Sequence[Program]) -> list[Transition]:
        canvases = np.stack([voxels_of(drawn_bits(state)) for state in states])
        arrays = state_arrays(self._target[None].repeat(len(states), 0), canvases)
        slices = arrays.pop("slices")
        memory = self._encoder(_tensors(arrays))
        self._seen |= zip(states, zip(memory, slices, strict=True), strict=True)
        controls, functions = (each.double().exp().numpy() for each in self._transitions(memory))
        return [
            self._transition(*beliefs) if self._has_gained(state) else Transition(oof=1.0)
            for state, *beliefs in zip(states, controls, functions, strict=True)
        ]

    def _has_gained(self, state: Program) -> bool:
        """A part that draws nothing new leaves the state as it was, and the network would only propose it again."""
        return not state or bool(drawn_bits(state[-1:]) & ~drawn_bits(state[:-1]) & self._bits)

    def _transition(self, controls: Array, functions: Array) -> Transition:
        *going_on, eop = (controls + 1e-12).tolist()
        return Transition(
            dict(zip(self._names, (np.array(going_on)[:, None] * functions).sum(0).tolist(), strict=True)),
            eop,
            controls={control: share / sum(going_on) for control, share in zip(CONTROLS, going_on, strict=True)},
            under={
                control: dict(zip(self._names, shares, strict=True))
                for control, shares in zip(CONTROLS, functions.tolist(), strict=True)
            },
        )

    @torch.inference_mode()
    def proposals(self, requests: Sequence[Request]) -> list[list[Proposal]]:
        memories, slices = zip(*(self._seen[request.state] for request in requests), strict=True)
        memory, stacked = torch.stack(memories), np.stack(slices)
        found: list[list[Proposal]] = [[] for _ in requests]
        beams = [[_Draft(0.0, ())] for _ in requests]
        while True:
            rows, beliefs = [], []
            for index, ((_, function, control), beam) in enumerate(zip(requests, beams, strict=True)):
                for belief, answers in beam:
                    step = follow((function, control), (answer for _, answer in answers))
                    if not isinstance(step, Question):
                        found[index].append(Proposal(step, math.exp(belief)))
                    elif step.allowed:
                        rows.append(Asked(index, self._names.index(function), CONTROLS.index(control), step, answers))
                        beliefs.append(belief)
            if not rows:
                return [sorted(proposals, key=lambda each: -each.probability) for proposals in found]
            best = self._parameters(memory, _tensors(question_arrays(stacked, rows))).topk(_BEAM)
            beams = [[] for _ in requests]
            for row, belief, odds, options in zip(rows, beliefs, *(each.tolist() for each in best), strict=True):
                beams[row.state] += [
                    _Draft(belief + odd, (*row.earlier, (row.question.name, option)))
                    for odd, option in zip(odds, options, strict=True)
                    if odd > odds[0] + _LEAST_ODDS
                ]
            beams = [sorted(beam, reverse=True)[:_BEAM] for beam in beams]
