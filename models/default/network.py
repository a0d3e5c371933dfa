"""Function modularization: one encoder, one transition module, and a parameter module for each function."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional
from unrender.models.common.muon import muon_matrices
from unrender.models.default.encoder import StateEncoder, TargetEncoder
from unrender.models.default.layout import OWN_NETWORK, LatticeLayout, layout_of
from unrender.models.default.parameter import ParameterModule, Queries, lattice_module
from unrender.models.default.plain import FieldChain, PlainEncoder, PlainTransition
from unrender.models.default.policy import NetworkEpisode
from unrender.models.default.transition import TransitionModule
from unrender.models.network import Batch, Losses, Network

from unrender.contracts.language import Language
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.errors import UnrenderError
from unrender.program.statements import Loop
from unrender.settings import Settings

_CALLS_PER_STATE = 4
"""The parameter modules learn from this many of a state's good calls. The transition module learns from all."""
_QUERY_MULTIPLE = 8
"""Torch compiles and keeps CPU kernels for each shape that it meets, so with many shapes memory climbs."""


class ModularConfig(Settings):
    width: int = Field(default=64, ge=16, le=1024, multiple_of=8, description="Features at each lattice point.")
    target_blocks: int = Field(default=2, ge=0, le=32, description="Residual blocks that run once for a picture.")
    state_blocks: int = Field(default=1, ge=0, le=32, description="Residual blocks that run for every state.")
    pair_width: int = Field(default=64, ge=8, le=512, multiple_of=8, description="Features of a pair of points.")


class ModularNetwork(Network):
    """Its parts point at places where the language has a lattice, and are the plain ones where it has none."""

    Config = ModularConfig
    target: nn.Module
    state: nn.Module
    transition: nn.Module

    def __init__(self, language: Language, config: ModularConfig) -> None:
        super().__init__(language, config)
        self.layout = layout = layout_of(language)
        self.functions: dict[str, ParameterModule]
        width, (channels, rows, _) = config.width, layout.shape
        if isinstance(layout, LatticeLayout):
            self.target = TargetEncoder(channels, rows // layout.size, width, config.target_blocks)
            self.state = StateEncoder(channels, layout.marks, width, config.state_blocks)
            self.transition = TransitionModule(width, len(layout.functions))
            self.functions = {
                name: lattice_module(each, width, config.pair_width) for name, each in layout.parameters.items()
            }
        else:
            self.target = nn.Identity()
            self.state = encoder = PlainEncoder(layout.shape, layout.marks, width, config.state_blocks)
            self.transition = PlainTransition(width, len(layout.functions))
            self.functions = {name: FieldChain(each, width, encoder.cells) for name, each in layout.fields.items()}
        for name, module in self.functions.items():
            self.add_module(f"function_{name}", module)

    def hidden_matrices(self) -> list[Tensor]:
        return muon_matrices(self)

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return NetworkEpisode(self, problem, reflections)

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        layout, grammar = self.layout, self.language.grammar
        if any(isinstance(statement, Loop) for trace in traces for statement in trace.example.program):
            raise UnrenderError(
                f"the default network predicts no loops; let `sample` give grammar.unroll(program), {OWN_NETWORK}"
            )
        visits = [
            (trace.example.problem, trace.visits[index])
            for trace in traces
            for index in np.resize(rng.permutation(len(trace.visits)), states_per_trace)
        ]
        canvases, marks = layout.pictured([(problem, visit.state) for problem, visit in visits])
        arrays = {
            "targets": np.stack([layout.planes(trace.example.problem.target) for trace in traces]),
            "canvases": canvases,
            "marks": marks,
            "oof": np.array([visit.children is None for _, visit in visits], np.float32),
            "anchors": np.zeros((len(visits), len(layout.functions), layout.anchors), np.float32),
        }
        queries: dict[str, list[tuple[int, ...]]] = defaultdict(list)
        good: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
        for row, (_, visit) in enumerate(visits):
            calls = [each for call in grammar.unroll(visit.children or ()) for each in grammar.spellings(call)]
            numbered = [(call.function, layout.choices(call)) for call in calls]
            for name, choices in numbered:
                arrays["anchors"][row, layout.functions.index(name), choices[0]] = 1
            for index in rng.permutation(len(calls))[:_CALLS_PER_STATE]:
                name, choices = numbered[index]
                # Calls that agree up to a head are all right answers for it.
                for head in range(1, len(choices)):
                    options = {
                        other[head] for each, other in numbered if each == name and other[:head] == choices[:head]
                    }
                    good[name, head] += [(len(queries[name]), option) for option in sorted(options)]
                queries[name].append((row, *choices))
        for name, parameters in layout.heads.items():  # nothing is wanted of the padding
            rows = np.array(queries[name], np.int64).reshape(-1, 1 + len(parameters))
            arrays[f"queries.{name}"] = np.pad(rows, ((0, -len(rows) % _QUERY_MULTIPLE), (0, 0)))
            for head in range(1, len(parameters)):
                arrays[f"good.{name}.{head}"] = np.array(good[name, head], np.int64).reshape(-1, 2)
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def forward(self, batch: Batch) -> Losses:
        states, good_anchors = len(batch["oof"]), batch["anchors"]
        targets = self.target(batch["targets"]).permute(0, 2, 3, 1)
        targets = targets.repeat_interleave(states // len(targets), dim=0).permute(0, 3, 1, 2)
        features = self.state(targets, batch["canvases"], batch["marks"])
        oof, anchors = self.transition(features)
        sound = batch["oof"] == 0
        oof_loss = functional.binary_cross_entropy_with_logits(oof, batch["oof"], reduction="sum")
        heads = {"transition.oof": torch.stack([oof_loss, ((oof < 0) == sound).sum(), oof.new_full((), states)])}
        # Each state also asks about the wrong anchor that it finds likeliest. No option is good there.
        decoys = anchors.detach().masked_fill(good_anchors > 0, -torch.inf).argmax(2)
        fooled = sound[:, None] & (good_anchors == 0).any(2)
        every_state = torch.arange(states, device=decoys.device)
        for index, (name, module) in enumerate(self.functions.items()):
            names = [f"{name}.{each}" for each in self.layout.heads[name]]
            heads[names[0]] = _score(anchors[:, index], good_anchors[:, index], sound)
            rows = batch[f"queries.{name}"]
            queries = Queries(features, torch.cat([rows[:, 0], every_state]), torch.cat([rows[:, 1], decoys[:, index]]))
            for head, logits in enumerate(module(queries, rows[:, 2:]), 1):
                wanted = torch.zeros_like(logits)
                wanted.index_put_(tuple(batch[f"good.{name}.{head}"].T), wanted.new_ones(()))
                counted = torch.cat([wanted[: len(rows)].any(1), fooled[:, index]])[: len(logits)]
                heads[names[head]] = _score(logits, wanted, counted)
        total = sum((score[0] for score in heads.values()), oof.new_zeros(()))
        heads["transition.function"] = _score(anchors.amax(2), good_anchors.amax(2), sound)  # for the record only
        return Losses(total / states, {name: score.detach() for name, score in heads.items()})


def _score(logits: Tensor, wanted: Tensor, counted: Tensor) -> Tensor:
    """A `Score` of the `counted` rows. A row is right if its best option is good, or if it rightly offers none."""
    loss = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none").sum(1)
    best, option = logits.max(1, keepdim=True)
    right = torch.where(wanted.any(1), wanted.gather(1, option)[:, 0] > 0, best[:, 0] < 0)
    return torch.stack([(loss * counted).sum(), (right & counted).sum(), counted.sum()])
