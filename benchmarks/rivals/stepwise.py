"""What the paper preset and the STN share.

Both see the canvas. They choose a function, EOP or OOF, and then a value for each field of the function.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.rivals.encoders import BaselineConfig
from benchmarks.rivals.network import BaselineNetwork
from benchmarks.rivals.policy import BaselineEpisode, StatePrediction
from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.contracts.policy import Episode, Transition
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace, Visit
from unrender.errors import UnrenderError
from unrender.models.common.scores import head_score
from unrender.models.common.tensors import as_tensors
from unrender.models.network import Batch, Losses
from unrender.program.grammar import Function
from unrender.program.parameters import Category, Integer
from unrender.program.statements import Call, Program, Value

_EOP, _OOF = -2, -1
"""Their indices among the transition logits, counted from the end. The functions come first."""
_CONTINUES = 0


def options_by_field(function: Function) -> list[Sequence[Value]]:
    """The values that each field of the function can take."""
    options = [field.options for field in function.fields.values() if isinstance(field, Integer | Category)]
    if len(options) < len(function.fields):
        raise UnrenderError(f"{function.name}: the baseline networks take only points, integers and categories")
    return list(options)


class _GoodMoves(NamedTuple):
    """Good calls, or right endings, of the states in a batch. Each tensor is [move]."""

    rows: Tensor
    """The state that the move belongs to."""
    log_probabilities: Tensor
    is_likeliest: Tensor
    """Whether every head put its part of the move first."""


class StepwiseNetwork(BaselineNetwork):
    """Its loss raises the summed probability of a state's good calls, so among aliases it may settle on any one.

    A call's `choices` are the indices of its values among the options of their fields.
    """

    def __init__(self, language: Learning, config: BaselineConfig) -> None:
        super().__init__(language, config, pictures=2)
        self.field_options = {name: options_by_field(function) for name, function in language.grammar.functions.items()}
        self.transition_count = len(self.field_options) + len((_EOP, _OOF))

    @abstractmethod
    def encode(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Each state's features, and the transition logits [state, transition]."""

    @abstractmethod
    def field_logits(self, function: str, features: Tensor, choices: Tensor) -> list[Tensor]:
        """Logits [call, option] for each field, from the features of each call's state and `choices` [call, field]."""

    @abstractmethod
    def likeliest_choices(self, function: str, features: Tensor) -> Iterable[tuple[Sequence[int], float]]:
        """The choices of calls with their probabilities, the likeliest first, from the features of one state."""

    def state_planes(self, problem: Problem, states: Sequence[Program]) -> Array:
        """uint8 [state, channel, row, column], with the target's channels before the canvas's."""
        language, planes = self.language, self.encoder.planes
        target = planes(problem.target)
        canvases = (language.execute(language.grammar.unroll(state), problem.start) for state in states)
        return np.stack([np.concatenate([target, planes(canvas)]) for canvas in canvases])

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        """The states' `planes`, and their `endings` [state], which are `_EOP`, `_OOF` or `_CONTINUES`.

        The good calls of each function have their states in `rows.NAME` [call], and `choices.NAME` [call, field].
        """
        planes, visits = [], []
        for trace in traces:
            chosen = [trace.visits[index] for index in np.resize(rng.permutation(len(trace.visits)), states_per_trace)]
            planes.append(self.state_planes(trace.example.problem, [visit.state for visit in chosen]))
            visits += chosen
        arrays = {"planes": np.concatenate(planes), "endings": np.array([_ending(visit) for visit in visits])}
        unroll = self.language.grammar.unroll
        good_calls = [(row, call) for row, visit in enumerate(visits) for call in unroll(visit.children or ())]
        for name, fields in self.field_options.items():
            own = [(row, call) for row, call in good_calls if call.function == name]
            choices = [
                [options.index(value) for options, value in zip(fields, call.values, strict=True)] for _, call in own
            ]
            arrays[f"rows.{name}"] = np.array([row for row, _ in own], np.int64)
            arrays[f"choices.{name}"] = np.array(choices, np.int64).reshape(len(own), len(fields))
        return as_tensors(arrays)

    def forward(self, batch: Batch) -> Losses:
        features, logits = self.encode(batch["planes"])
        transitions = logits.float().log_softmax(1)
        groups = [_right_endings(transitions, batch["endings"]), *self._good_calls(batch, features, transitions)]
        moves = _GoodMoves(*map(torch.cat, zip(*groups, strict=True)))
        belongs = moves.rows == torch.arange(len(logits), device=logits.device)[:, None]  # [state, move]
        loss = -torch.where(belongs, moves.log_probabilities, -torch.inf).logsumexp(1).sum()
        score = head_score(loss.detach(), (belongs & moves.is_likeliest).any(1).sum(), len(logits))
        return Losses(loss / len(logits), {"transition.call": score})

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return BaselineEpisode(self.language.grammar, partial(self._predict, problem))

    def _good_calls(self, batch: Batch, features: Tensor, transitions: Tensor) -> Iterable[_GoodMoves]:
        """One group for each function that has a good call in the batch."""
        for index, name in enumerate(self.field_options):
            rows, choices = batch[f"rows.{name}"], batch[f"choices.{name}"]
            if len(rows):
                logits = [transitions[rows], *self.field_logits(name, features[rows], choices)]
                heads = list(zip(logits, [torch.full_like(rows, index), *choices.T], strict=True))
                losses = [functional.cross_entropy(head, wanted, reduction="none") for head, wanted in heads]
                is_likeliest = torch.stack([head.argmax(1) == wanted for head, wanted in heads]).all(0)
                yield _GoodMoves(rows, -torch.stack(losses).sum(0), is_likeliest)

    @torch.inference_mode()
    def _predict(self, problem: Problem, states: list[Program]) -> list[StatePrediction]:
        features, logits = self.encode(torch.from_numpy(self.state_planes(problem, states)))
        predictions = []
        for state_features, (*functions, eop, oof) in zip(features, logits.double().softmax(1).tolist(), strict=True):
            transition = Transition(dict(zip(self.field_options, functions, strict=True)), eop, oof)
            predictions.append(StatePrediction(transition, partial(self._likeliest_calls, state_features)))
        return predictions

    def _likeliest_calls(self, features: Tensor, function: str) -> Iterable[tuple[Call, float]]:
        with torch.inference_mode():
            likeliest = self.likeliest_choices(function, features)
        for choices, probability in likeliest:
            values = (options[choice] for options, choice in zip(self.field_options[function], choices, strict=True))
            yield Call(function, tuple(values)), probability


def _ending(visit: Visit) -> int:
    if visit.children is None:
        return _OOF
    return _CONTINUES if visit.children else _EOP


def _right_endings(transitions: Tensor, endings: Tensor) -> _GoodMoves:
    """`transitions` holds log-probabilities [state, transition]."""
    (rows,) = torch.where(endings != _CONTINUES)
    is_likeliest = transitions[rows].argmax(1) == endings[rows] + transitions.shape[1]
    return _GoodMoves(rows, transitions[rows, endings[rows]], is_likeliest)
