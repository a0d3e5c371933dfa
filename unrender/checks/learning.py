"""Checks that a language's network can be built, can learn, and can guide a search."""

import math

import numpy as np
import torch

from unrender.arrays import Array
from unrender.checks.samples import Samples, trace_of
from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.learner import hardware
from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer
from unrender.models.default.layout import LatticeLayout
from unrender.models.default.network import ModularNetwork
from unrender.models.network import Batch, Losses, Network, build_network
from unrender.program.statements import Call
from unrender.search.solver import Solver

_TRACES, _STATES = 4, 2
_WARMUP_STEPS, _MAX_STEPS = 10, 300
_STEADY_STEPS = 20
"""Some losses have a floor. It then passes if every head is right for this long."""


def overfits(samples: Samples) -> str:
    """With the learner's default settings."""
    config, language = LearnerConfig(), samples.language
    hardware.tune_process(config)
    torch.manual_seed(0)
    network = build_network(language, {})
    batch_of(network, samples)
    if isinstance(network, ModularNetwork) and isinstance(network.layout, LatticeLayout):
        _check_lattice(samples, network.layout)
    batch = batch_of(network, Samples(language, samples.examples[:_TRACES]))
    optimizer, history, steady = Optimizer(network, config, torch.float32), [], 0
    for step in range(_MAX_STEPS):
        losses = network(batch)
        history.append(float(losses.total.detach()))
        if not math.isfinite(history[-1]):
            raise UnrenderError(f"the loss is {history[-1]} at step {step}; look for log(0) or 0/0 in `forward`")
        progress = f"loss {history[0]:.3g} to {history[-1]:.3g} in {step} steps"
        steady = 0 if _wrong_heads(losses) else steady + 1
        floor = history[0] / (2 if losses.heads else 10)
        if history[-1] < history[0] / 100 or (history[-1] < floor and steady >= _STEADY_STEPS):
            Solver(language, network.eval(), simulations=1).solve(samples.examples[0].problem)
            return progress
        losses.total.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), config.max_gradient_norm)
        optimizer.step(min((step + 1) / _WARMUP_STEPS, 1 - step / _MAX_STEPS))
        network.zero_grad()
    raise UnrenderError(
        f"{progress}; still wrong: {', '.join(_wrong_heads(losses)) or 'the loss'}. "
        "See that every argument shows in the target, and that `planes` and the network's `batch` keep it"
    )


def batch_of(network: Network, samples: Samples) -> Batch:
    traces = [trace_of(samples.language, example) for example in samples.examples]
    return network.batch(traces, _STATES, np.random.default_rng(0))


def _wrong_heads(losses: Losses) -> list[str]:
    return [name for name, (_, right, choices) in losses.heads.items() if right < choices]


def _check_lattice(samples: Samples, layout: LatticeLayout) -> None:
    """One batch can be learned by heart even if points lie far from what they draw, but nothing more can."""
    language, near = samples.language, []
    blank = _planes(language, [])
    for call in language.grammar.unroll(each for example in samples.examples for each in example.program[:2]):
        cells = np.argwhere((_planes(language, [call]) != blank).any(0)) * layout.size // blank.shape[1]
        if len(cells):
            anchor = np.array(divmod(layout.choices(call)[0], layout.size))
            near.append(bool(np.all((cells.min(0) - 1 <= anchor) & (anchor <= cells.max(0) + 1))))
    if sum(near) < 0.75 * len(near):
        raise UnrenderError(
            "calls draw far from their first Point. Point (x, y) must be in cell [y, x] of the canvas, from the top "
            "left; flip or shift the canvas in `planes`, or declare x and y as Integers"
        )


def _planes(language: Language, calls: list[Call]) -> Array:
    return language.planes(language.execute(calls))
