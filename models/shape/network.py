"""The network of `shape`: first a control, then a function, then its parameters one question at a time."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from unrender.models.common.muon import muon_matrices
from unrender.models.network import Batch, Losses, Network
from unrender.models.shape.episode import ShapeEpisode
from unrender.models.shape.evidence import Asked, question_arrays, state_arrays
from unrender.models.shape.modules import Encoder, Parameters, Transitions
from unrender.models.shape.questions import CONTROLS, OPTIONS, answered, can_write

from unrender.contracts.language import Language
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.languages.shape.executor import drawn_bits, voxels_of
from unrender.languages.shape.parts import kind_of, moved
from unrender.program.statements import Program
from unrender.settings import Settings

_SLIP = 0.08
"""The chance that a statement of a state is drawn a cell out of place, as the network's own will be."""
_TRANSITION_WEIGHT = 2


class ShapeConfig(Settings):
    width: int = Field(default=128, ge=32, le=1024, multiple_of=32, description="Features of a token.")
    blocks: int = Field(default=3, ge=0, le=32, description="Attention blocks of the encoder.")


class ShapeNetwork(Network):
    """It learns no OOF: the tuner repairs or drops a part that is wrong."""

    Config = ShapeConfig

    def __init__(self, language: Language, config: ShapeConfig) -> None:
        super().__init__(language, config)
        self._names = list(language.grammar.functions)
        writable = torch.tensor([[can_write(name, control) for name in self._names] for control in CONTROLS])
        self.encoder = Encoder(config.width, config.blocks)
        self.transitions = Transitions(config.width, writable)
        self.arguments = Parameters(config.width, len(self._names))

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self)

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return ShapeEpisode(self.encoder, self.transitions, self.arguments, self._names, problem.target)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        targets, canvases, children = [], [], []
        for example, visits in traces:
            good = [(state, following) for state, following in visits if following is not None]
            for index in rng.permutation(len(good))[:states_per_trace]:
                targets.append(example.problem.target)
                canvases.append(voxels_of(drawn_bits(_slipped(good[index][0], rng))))
                children.append(good[index][1])
        arrays = state_arrays(np.stack(targets), np.stack(canvases))
        slices, kinds = arrays.pop("slices"), np.zeros((len(children), len(CONTROLS), len(self._names)), np.float32)
        asked: dict[tuple[object, ...], Asked] = {}
        shares: dict[tuple[object, ...], list[float]] = defaultdict(lambda: [0.0] * OPTIONS)
        for state, statements in enumerate(children):
            for statement in statements:
                name, control = kind_of(statement)
                kind = state, self._names.index(name), CONTROLS.index(control)
                earlier: tuple[tuple[str, int], ...] = ()
                kinds[state, kind[2], kind[1]] += 1 / len(statements)
                for question, answer in answered(statement):  # statements that begin alike share those questions
                    asked[kind, earlier] = Asked(*kind, question, earlier)
                    shares[kind, earlier][answer] += 1 / len(statements)
                    earlier += ((question.name, answer),)
        if asked:
            arrays |= question_arrays(slices, list(asked.values()))
            arrays["shares"] = np.array(list(shares.values()), np.float32)
        arrays |= {"kinds": kinds, "size": np.array(len(traces) * states_per_trace)}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def forward(self, batch: Batch) -> Losses:
        memory, kinds = self.encoder(batch), batch["kinds"]
        controls, functions = self.transitions(memory)
        ends = kinds.sum((1, 2)) == 0
        heads = {
            "transition.control": _scores(controls, torch.cat([kinds.sum(2), ends[:, None]], dim=1)).sum(0),
            "transition.function": _scores(functions.flatten(0, 1), kinds.flatten(0, 1)).sum(0),
        }
        total = _TRANSITION_WEIGHT * sum(score[0] for score in heads.values())
        if "shares" in batch:
            scores = _scores(self.arguments(memory, batch), batch["shares"])
            total = total + scores[:, 0].sum()
            by_function = scores.new_zeros(len(self._names), 3).index_add_(0, batch["functions"], scores.detach())
            heads |= {f"{name}.parameters": score for name, score in zip(self._names, by_function, strict=True)}
        return Losses(total / batch["size"], {name: score.detach() for name, score in heads.items()})


def _scores(beliefs: Tensor, shares: Tensor) -> Tensor:
    """[row, field of `Score`]. A row's weight is the sum of its shares, and its loss is 0 if the beliefs match them."""
    good, weights = shares > 0, shares.sum(1, keepdim=True)
    losses = (torch.xlogy(shares, shares / weights.clamp(min=1e-9)) - shares * beliefs.masked_fill(~good, 0)).sum(1)
    return torch.stack([losses, good.gather(1, beliefs.argmax(1, keepdim=True))[:, 0], good.any(1)], dim=1)


def _slipped(state: Program, rng: np.random.Generator) -> Program:
    return tuple(
        moved(each, tuple(rng.integers(-1, 2, 3).tolist())) if rng.random() < _SLIP else each for each in state
    )
