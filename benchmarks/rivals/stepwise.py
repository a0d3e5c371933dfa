"""What the rivals that see the canvas share: they choose a function, EOP or OOF, and then a value for each field."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from unrender.models.network import Batch, Losses, Network

from benchmarks.rivals.encoders import Encoder, EncoderConfig, hidden_matrices
from benchmarks.rivals.episode import Offer, OfferEpisode
from unrender.arrays import Array
from unrender.contracts.language import Language
from unrender.contracts.policy import Episode, Transition
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.errors import UnrenderError
from unrender.program.grammar import Function
from unrender.program.parameters import Category, Integer
from unrender.program.statements import Call, Program, Value

_EOP, _OOF = -2, -1
"""Places among the transition's logits, after the functions."""


def field_options(function: Function) -> list[Sequence[Value]]:
    options = [each.options for each in function.fields.values() if isinstance(each, Integer | Category)]
    if len(options) < len(function.fields):
        raise UnrenderError(f"{function.name}: the rival networks take only points, integers and categories")
    return list(options)


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs))


class StepwiseNetwork(Network):
    """It raises the summed probability of a state's good calls, so among aliases it may settle on any one.

    A call's choices are the places of its values among their fields' options.
    """

    def __init__(self, language: Language, config: EncoderConfig) -> None:
        super().__init__(language, config)
        self.options = {name: field_options(function) for name, function in language.grammar.functions.items()}
        self.encoder = Encoder(language, config, pictures=2)

    @abstractmethod
    def read(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Each state's features, and its logits for the functions, EOP and OOF."""

    @abstractmethod
    def field_logits(self, function: str, features: Tensor, choices: Tensor) -> list[Tensor]:
        """[call, option] for each field, from the features of each call's state."""

    @abstractmethod
    def likeliest(self, function: str, features: Tensor) -> Iterable[tuple[Sequence[int], float]]:
        """Choices with their probabilities in falling order, from the features of one state."""

    def hidden_matrices(self) -> list[Tensor]:
        return hidden_matrices(self)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        pictures, visits = [], []
        for (problem, _), all_visits in traces:
            taken = [all_visits[index] for index in np.resize(rng.permutation(len(all_visits)), states_per_trace)]
            pictures.append(self._pictures(problem, [visit.state for visit in taken]))
            visits += taken
        endings = [_OOF if visit.children is None else 0 if visit.children else _EOP for visit in visits]
        arrays = {"pictures": np.concatenate(pictures), "endings": np.array(endings)}
        unroll = self.language.grammar.unroll
        good = [(row, call) for row, visit in enumerate(visits) for call in unroll(visit.children or ())]
        for name, fields in self.options.items():
            rows = [
                [row, *(options.index(value) for options, value in zip(fields, call.values, strict=True))]
                for row, call in good
                if call.function == name
            ]
            arrays[f"calls.{name}"] = np.array(rows, np.int64).reshape(-1, 1 + len(fields))
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def forward(self, batch: Batch) -> Losses:
        features, logits = self.read(batch["pictures"])
        transitions, endings = logits.float().log_softmax(1), batch["endings"]
        ended = endings.nonzero()[:, 0]
        # Every good move of every state: its row, its log-probability, and whether each head put it first.
        rows, chances = [ended], [transitions[ended, endings[ended]]]
        firsts = [transitions[ended].argmax(1) == endings[ended] + logits.shape[1]]
        for index, name in enumerate(self.options):
            row, choices = batch[f"calls.{name}"][:, 0], batch[f"calls.{name}"][:, 1:]
            if len(row):
                heads = [transitions[row], *self.field_logits(name, features[row], choices)]
                wanted = list(zip(heads, [torch.full_like(row, index), *choices.T], strict=True))
                rows.append(row)
                losses = [functional.cross_entropy(head, choice, reduction="none") for head, choice in wanted]
                chances.append(-torch.stack(losses).sum(0))
                firsts.append(torch.stack([head.argmax(1) == choice for head, choice in wanted]).all(0))
        own = torch.cat(rows) == torch.arange(len(endings), device=endings.device)[:, None]
        loss = -torch.where(own, torch.cat(chances), -torch.inf).logsumexp(1).sum()
        score = torch.stack([loss.detach(), (own & torch.cat(firsts)).any(1).sum(), loss.new_full((), len(own))])
        return Losses(loss / len(own), {"transition.call": score})

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return OfferEpisode(self.language.grammar, partial(self._offers, problem))

    @torch.inference_mode()
    def _offers(self, problem: Problem, states: list[Program]) -> list[Offer]:
        features, logits = self.read(torch.from_numpy(self._pictures(problem, states)))
        offers = []
        for row, (*functions, eop, oof) in zip(features, logits.double().softmax(1).tolist(), strict=True):
            transition = Transition(dict(zip(self.options, functions, strict=True)), eop, oof)
            offers.append(Offer(transition, partial(self._calls, row)))
        return offers

    def _calls(self, features: Tensor, function: str) -> Iterable[tuple[Call, float]]:
        with torch.inference_mode():
            found = self.likeliest(function, features)
        for choices, probability in found:
            values = (options[choice] for options, choice in zip(self.options[function], choices, strict=True))
            yield Call(function, tuple(values)), probability

    def _pictures(self, problem: Problem, states: Sequence[Program]) -> Array:
        """[state, channel, row, column], with the target's channels before the canvas's."""
        language, planes = self.language, self.encoder.planes
        target = planes(problem.target)
        canvases = (language.execute(language.grammar.unroll(state), problem.start) for state in states)
        return np.stack([np.concatenate([target, planes(canvas)]) for canvas in canvases])
