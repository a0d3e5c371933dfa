"""Seeded random scalars for samplers. Drawn one at a time, they are many times faster than NumPy's."""

import math
import random
from collections.abc import Mapping
from typing import TypeVar

_Option = TypeVar("_Option")


class RandomSource:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def integer(self, low: int, high: int) -> int:
        """An integer from `low` to `high`, both included. It is `low` if `high` is smaller."""
        return self._random.randint(low, max(low, high))

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def choice(self, *options: _Option) -> _Option:
        return self._random.choice(options)

    def weighted(self, weights: Mapping[_Option, float]) -> _Option:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def uniform(self, low: float, high: float) -> float:
        return self._random.uniform(low, high)

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def normal_point(self, deviation: float) -> complex:
        """A point x + y * 1j whose coordinates are normally distributed around 0."""
        return complex(self._random.gauss(0, deviation), self._random.gauss(0, deviation))
