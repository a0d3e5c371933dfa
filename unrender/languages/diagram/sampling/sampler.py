"""Makes a synthetic example: lays out a figure, adds clutter, inks it, and photographs it or takes a screenshot."""

import numpy as np

from unrender.contracts.problem import Example, Problem
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.sampling import camera
from unrender.languages.diagram.sampling.clutter import add_clutter
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.inking import inked
from unrender.languages.diagram.sampling.kinds import random_draft
from unrender.languages.diagram.scale import NODE_SIZE, reading_size

MAX_SIDE = 1200
"""Pixels along the longer side of an example."""


def sample(rng: np.random.Generator) -> Example:
    random = RandomSource(int(rng.integers(2**63)))
    draft = random_draft(random)
    add_clutter(draft)
    return example_of(draft, rng)


def example_of(draft: Draft, rng: np.random.Generator) -> Example:
    """Inks the draft, and takes its picture."""
    random = draft.random
    ink, figure = inked(draft, _random_scale(draft))
    if random.chance(0.85 if draft.by_hand else 0.1):
        greys = camera.photographed(ink, figure.bounds, random, rng)
    else:
        greys = camera.screenshot(ink, random, rng)
    return Example(Problem(greys), figure.calls())


def random_node_size(random: RandomSource) -> float:
    """The usual node size of a training picture, in pixels.

    It is mostly near the size at which the network reads. Now and then it is far off, since the network must also tell
    how to scale a picture.
    """
    if random.chance(0.15):
        return NODE_SIZE * random.log_uniform(0.33, 4)
    return NODE_SIZE * (random.log_uniform(0.85, 1.18) * random.log_uniform(0.85, 1.18))


def _random_scale(draft: Draft) -> float:
    """Pixels of the picture for each unit of length in the draft."""
    frame = draft.figure.bounds.grown(50)
    return min(random_node_size(draft.random) / reading_size(draft.figure), MAX_SIDE / max(frame.width, frame.height))
