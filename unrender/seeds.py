"""Independent random streams, all from a run's one seed."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    TRAINING = 0
    EVALUATION = 1
    LEARNER = 2


def random_state(seed: int, stream: Stream, *numbers: int) -> np.random.Generator:
    """The same for the same arguments, in any process. So example n of a run does not depend on who makes it."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(int(stream), *numbers)))
