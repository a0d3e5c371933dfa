"""Checks that a language's network can be built, can learn, and can guide a search."""

import math
import statistics

import numpy as np
import torch

from unrender.arrays import Array
from unrender.checks.samples import Samples, trace_of
from unrender.contracts.blame import shown
from unrender.contracts.language import Learning
from unrender.errors import UnrenderError
from unrender.learner import hardware
from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer
from unrender.models.default.network import ModularNetwork
from unrender.models.default.representation import LatticeRepresentation, Representation
from unrender.models.network import Batch, Losses, Network, build_network
from unrender.program.statements import Call
from unrender.search.solver import Solver
from unrender.search.traces import candidate_trace

_TRACES, _STATES_PER_TRACE = 4, 2
_WARMUP_STEPS, _MAX_STEPS = 10, 300
_STEADY_STEPS = 20
"""Some losses cannot reach 0. Such a network passes once every head has been right for this many steps."""
_MIN_NEAR_SHARE = 0.75
"""On a lattice, at least this share of the calls must draw near their first point."""
_MIN_ROUNDED_FIT = 0.5
"""A program keeps at least this share of its fit when each `Real` goes to its nearest level."""


def overfits(samples: Samples) -> str:
    """Trains a new network on one batch, with the learner's default settings, and then solves a problem with it.

    Returns a line that says how far the loss fell. Raises `UnrenderError` if it did not fall far enough.
    """
    config, language = LearnerConfig(), samples.language
    hardware.tune_process(config)
    torch.manual_seed(0)
    network = build_network(language, {})
    batch_of(network, samples)  # every example must make a batch, though only a few are trained on
    if isinstance(network, ModularNetwork):
        _check_levels(samples, network.representation)
        if isinstance(network.representation, LatticeRepresentation):
            _check_lattice(samples, network.representation)
    summary = _overfit(network, batch_of(network, Samples(language, samples.examples[:_TRACES])), config)
    Solver(language, network.eval(), simulations=1).solve(samples.examples[0].problem)
    return summary


def batch_of(network: Network, samples: Samples) -> Batch:
    """A seeded batch with one guided trace of each example. A network's `guide` makes its share of them."""
    count, rng = math.ceil(network.guide_share(network.config) * len(samples.examples)), np.random.default_rng(0)
    traces = [candidate_trace(network.guide(example, rng), 1) for example in samples.examples[:count]]
    traces += [trace_of(samples.language, example) for example in samples.examples[count:]]
    return network.batch(traces, _STATES_PER_TRACE, np.random.default_rng(0))


def _overfit(network: Network, batch: Batch, config: LearnerConfig) -> str:
    optimizer, history, steady_steps = Optimizer(network, config, torch.float32), [], 0
    for step in range(_MAX_STEPS):
        losses = network(batch)
        history.append(loss := float(losses.total.detach()))
        if not math.isfinite(loss):
            raise UnrenderError(f"the loss is {loss} at step {step}; look for log(0) or 0/0 in `forward`")
        summary = f"loss {history[0]:.3g} to {loss:.3g} in {step} steps"
        steady_steps = 0 if _wrong_heads(losses) else steady_steps + 1
        low_enough = history[0] / (2 if losses.heads else 10)  # with no heads to be right, the loss must show more
        if loss < history[0] / 100 or (loss < low_enough and steady_steps >= _STEADY_STEPS):
            return summary
        losses.total.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), config.max_gradient_norm)
        optimizer.step(min((step + 1) / _WARMUP_STEPS, 1 - step / _MAX_STEPS))
        network.zero_grad()
    raise UnrenderError(
        f"{summary}; still wrong: {', '.join(_wrong_heads(losses)) or 'the loss'}. "
        "See that every argument shows in the target, and that `planes` and the network's `batch` keep it"
    )


def _wrong_heads(losses: Losses) -> list[str]:
    return [name for name, (_, right, choices) in losses.heads.items() if right < choices]


def _check_levels(samples: Samples, representation: Representation) -> None:
    """Checks that the values which the network can write come near enough to the samples'."""
    language = samples.language
    if not language.grammar.has_tolerances:
        return
    for call in language.grammar.unroll(statement for example in samples.examples for statement in example.program):
        if representation.at_levels(call) is None:
            raise UnrenderError(
                f"the network cannot write {shown(language, (call,))}, since the constraints refuse all the levels "
                "around it; give its Reals more `levels`, or sample them further apart"
            )
    fits = [
        language.fits(problem, [program, representation.as_written(program)]) for problem, program in samples.examples
    ]
    own, rounded = zip(*fits, strict=True)
    if language.exact and min(rounded) < 1:
        raise UnrenderError(
            "the language is `exact`, but a sample no longer fits when each Real goes to its nearest level, so no "
            "search can end; sample from the Real's `options`, or unset `exact`"
        )
    if statistics.median(rounded) < _MIN_ROUNDED_FIT * statistics.median(own):
        raise UnrenderError(
            f"samples fit only {statistics.median(rounded):.2f} (median) when each Real goes to its nearest level; "
            "give it more `levels`, or a narrower range"
        )


def _check_lattice(samples: Samples, lattice: LatticeRepresentation) -> None:
    """Checks that calls draw near their first point. If they do not, one batch can be memorised, but nothing more."""
    language, near = samples.language, []
    blank = _planes(language, [])
    statements = (statement for example in samples.examples for statement in example.program[:2])
    for call in language.grammar.unroll(statements):
        cells = np.argwhere((_planes(language, [call]) != blank).any(0)) * lattice.size // blank.shape[1]
        if len(cells):
            anchor = np.array(divmod(lattice.choices(call)[0], lattice.size))
            near.append(bool(np.all((cells.min(0) - 1 <= anchor) & (anchor <= cells.max(0) + 1))))
    if sum(near) < _MIN_NEAR_SHARE * len(near):
        raise UnrenderError(
            "calls draw far from their first Point. Point (x, y) must be in cell [y, x] of the canvas, from the top "
            "left; flip or shift the canvas in `planes`, or declare x and y as Integers"
        )


def _planes(language: Learning, calls: list[Call]) -> Array:
    return language.planes(language.execute(calls))
