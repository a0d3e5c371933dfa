"""Lets the policy finish a few programs for a training example, and labels their nodes for the value."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.policy import Request
from unrender.languages.diagram.figure import Figure
from unrender.models.diagram.candidates.ground_truth import MatchedCandidates
from unrender.models.diagram.inference import DiagramInference
from unrender.models.diagram.policy import DiagramEpisode
from unrender.program.statements import Program

_ALTERNATIVES = 2
_MIN_ODDS = 0.01
"""A step that is less likely than the best one by this factor leads to no alternative."""


class _Step(NamedTuple):
    probability: float
    state: Program
    ends: bool


def value_rows(inference: DiagramInference, candidates: MatchedCandidates, max_statements: int) -> dict[str, Array]:
    """Returns `value_features`, `value_targets` and `value_weights`, with a row for each node that differs."""
    episode = DiagramEpisode(inference, candidates.picture)
    features: list[Array] = []
    targets: list[bool] = []
    for program in attempts(episode, max_statements + len(candidates.nodes.texts)):
        found = Figure.of(program)
        faultless = candidates.faultless_nodes(found)
        features += list(episode.value_features(program)[[node_id in faultless for node_id in found.nodes]])
        targets += faultless.values()
    if not features:
        return {}
    rows = np.unique(np.column_stack([features, targets]).astype(np.float16), axis=0)
    return {
        "value_features": rows[:, :-1],
        "value_targets": rows[:, -1].astype(np.int64),
        "value_weights": np.ones(len(rows), np.float16),
    }


def attempts(episode: DiagramEpisode, max_statements: int) -> list[Program]:
    """The program that always takes the likeliest step, and those that take the second at its closest decisions."""
    best, others = _completed(episode, _Step(1, (), False), max_statements)
    closest = sorted(others, key=lambda step: -step.probability)[:_ALTERNATIVES]
    return [best, *(_completed(episode, step, max_statements)[0] for step in closest if step.probability > _MIN_ODDS)]


def _completed(episode: DiagramEpisode, step: _Step, max_statements: int) -> tuple[Program, list[_Step]]:
    """Returns the program, and the second-likeliest steps on the way, each with its odds against the likeliest."""
    others = []
    while not step.ends and len(step.state) < max_statements:
        (transition,) = episode.transitions([step.state])
        steps = [_Step(transition.eop, step.state, True)]
        for function, share in transition.functions.items():
            proposals = islice(episode.proposals([Request(step.state, function)])[0], 2)
            steps += [_Step(share * probability, (*step.state, call), False) for call, probability in proposals]
        step, *rest = sorted(steps, key=lambda step: -step.probability)
        others += [other._replace(probability=other.probability / step.probability) for other in rest[:1]]
    return step.state, others
