"""Function modularization: one encoder, one transition module, and a parameter module for each function."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from unrender.models.beam import NetworkEpisode
from unrender.models.encoder import Conv, StateEncoder, TargetEncoder
from unrender.models.layout import Layout
from unrender.models.network import Batch, Losses, Network
from unrender.models.parameter import ParameterModule, Queries
from unrender.models.transition import TransitionModule
from unrender.program.language import Language, Problem, Trace
from unrender.program.policy import Episode
from unrender.settings import Settings

_CALLS_PER_STATE = 4
"""The parameter modules learn from this many of a state's good calls. The transition module learns from all."""
_PARAMETER_WEIGHT = 0.4
_QUERY_MULTIPLE = 8
"""Torch compiles and keeps CPU kernels for each shape that it meets, so with many shapes memory climbs."""


class ModularConfig(Settings):
    width: int = Field(default=64, ge=16, le=1024, multiple_of=8, description="Features at each lattice point.")
    target_blocks: int = Field(default=2, ge=0, le=32, description="Residual blocks that run once for a picture.")
    state_blocks: int = Field(default=1, ge=0, le=32, description="Residual blocks that run for every state.")
    pair_width: int = Field(default=64, ge=8, le=512, multiple_of=8, description="Features of a pair of points.")


class ModularNetwork(Network):
    Config = ModularConfig

    def __init__(self, language: Language, config: ModularConfig) -> None:
        super().__init__(language, config)
        self.layout = layout = Layout(language)
        self.target = TargetEncoder(layout.channels, layout.cell, config.width, config.target_blocks)
        self.state = StateEncoder(layout.channels, layout.marks, config.width, config.state_blocks)
        self.transition = TransitionModule(config.width, len(layout.functions))
        self.functions: dict[str, ParameterModule] = {}
        for name, function in language.grammar.functions.items():
            self.functions[name] = ParameterModule(function, config.width, config.pair_width)
            self.add_module(f"function_{name}", self.functions[name])

    def hidden_matrices(self) -> list[Tensor]:
        layers = [module for module in self.modules() if isinstance(module, Conv | nn.Linear)]
        return [layer.weight for layer in layers if min(layer.weight.shape) >= 16]

    def begin(self, problem: Problem) -> Episode:
        return NetworkEpisode(self, problem)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        layout, grammar = self.layout, self.language.grammar
        visits = [
            (trace.example.problem, trace.visits[index])
            for trace in traces
            for index in np.resize(rng.permutation(len(trace.visits)), states_per_trace)
        ]
        canvases, marks = layout.pictured([(problem, visit.state) for problem, visit in visits])
        arrays = {
            "targets": np.stack([self.language.planes(trace.example.problem.target) for trace in traces]),
            "canvases": canvases,
            "marks": marks,
            "next": np.zeros((len(visits), len(layout.functions) * layout.size**2 + 1), np.float32),  # all 0 at OOF
        }
        queries: dict[str, list[tuple[int, ...]]] = defaultdict(list)
        good: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
        for row, (_, visit) in enumerate(visits):
            arrays["next"][row, -1] = visit.children == ()
            calls = [each for call in grammar.unroll(visit.children or ()) for each in grammar.spellings(call)]
            numbered = [(call.function, layout.choices(call)) for call in calls]
            for call, (name, choices) in zip(calls, numbered, strict=True):
                share = 1 / len(grammar.spellings(call)) / len(visit.children or ())
                arrays["next"][row, layout.functions.index(name) * layout.size**2 + choices[0]] += share
            for index in rng.permutation(len(calls))[:_CALLS_PER_STATE]:
                name, choices = numbered[index]
                # Calls that agree up to a head are all right answers for it.
                for head in range(1, len(choices)):
                    options = [
                        other[head] for each, other in numbered if each == name and other[:head] == choices[:head]
                    ]
                    good[name, head] += [(len(queries[name]), option) for option in options]
                queries[name].append((row, *choices))
        for name, rows in queries.items():  # nothing is wanted of the padding
            arrays[f"queries.{name}"] = np.pad(np.array(rows), ((0, -len(rows) % _QUERY_MULTIPLE), (0, 0)))
        arrays |= {f"good.{name}.{head}": np.array(pairs) for (name, head), pairs in good.items()}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def forward(self, batch: Batch) -> Losses:
        states = len(batch["next"])
        targets = self.target(batch["targets"]).permute(0, 2, 3, 1)
        targets = targets.repeat_interleave(states // len(targets), dim=0).permute(0, 3, 1, 2)
        features = self.state(targets, batch["canvases"], batch["marks"])
        oof, log_next = self.transition(features)
        wrong = batch["next"].sum(1) == 0
        oof_loss = functional.binary_cross_entropy_with_logits(oof, wrong.float(), reduction="sum")
        total = oof_loss + functional.kl_div(log_next, batch["next"], reduction="sum")
        heads = self._transition_scores(log_next.detach(), batch["next"])
        heads["transition.oof"] = torch.stack([oof_loss, ((oof > 0) == wrong).sum(), oof.new_full((), states)])
        for name, module in self.functions.items():
            if (rows := batch.get(f"queries.{name}")) is None:
                continue
            for head, log_probabilities in enumerate(module(Queries(features, rows[:, 0], rows[:, 1]), rows[:, 2:]), 1):
                wanted = torch.zeros_like(log_probabilities)
                wanted.index_put_(tuple(batch[f"good.{name}.{head}"].T), wanted.new_ones(()), accumulate=True)
                score = _score(log_probabilities, functional.normalize(wanted, p=1))
                heads[f"{name}.{self.layout.parameters[name][head].name}"] = score
                total = total + _PARAMETER_WEIGHT * score[0]
        return Losses(total / states, {name: score.detach() for name, score in heads.items()})

    def _transition_scores(self, log_next: Tensor, wanted: Tensor) -> dict[str, Tensor]:
        """Splits the one softmax into the choice of a function or EOP, and each function's choice of an anchor."""
        anchors, goals = (each[:, :-1].unflatten(1, (len(self.functions), -1)) for each in (log_next, wanted))
        functions = torch.cat([anchors.logsumexp(2), log_next[:, -1:]], dim=1)
        scores = {"transition.function": _score(functions, torch.cat([goals.sum(2), wanted[:, -1:]], dim=1))}
        for index, (name, parameters) in enumerate(self.layout.parameters.items()):
            goal = functional.normalize(goals[:, index], p=1)
            scores[f"{name}.{parameters[0].name}"] = _score(anchors[:, index].log_softmax(1), goal)
        return scores


def _score(log_probabilities: Tensor, wanted: Tensor) -> Tensor:
    """A `Score`, leaving out rows where nothing is wanted. The loss is a KL divergence, so its floor is 0."""
    right = wanted.gather(1, log_probabilities.argmax(1, keepdim=True)) > 0
    loss = functional.kl_div(log_probabilities, wanted, reduction="sum")
    return torch.stack([loss, right.sum(), wanted.any(1).sum()])
