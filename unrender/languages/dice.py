"""Random choices for samplers. One at a time, they are many times quicker than NumPy's."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

_Option = TypeVar("_Option")


class Dice:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def between(self, low: int, high: int) -> int:
        """Both included. If `high` is the lower, `low`."""
        return self._random.randint(low, max(low, high))

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def one_of(self, *options: _Option) -> _Option:
        return self._random.choice(options)

    def weighted(self, weights: Mapping[_Option, float]) -> _Option:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def real(self, low: float, high: float) -> float:
        return self._random.uniform(low, high)

    def ratio(self, low: float, high: float) -> float:
        """Even in its logarithm."""
        return math.exp(self.real(math.log(low), math.log(high)))

    def miss(self, spread: float) -> complex:
        """A point near 0."""
        return complex(self._random.gauss(0, spread), self._random.gauss(0, spread))
