"""Confidence intervals for measures, and for the differences between two models on the same problems.

The problem is the unit that is sampled. Its parts succeed or fail together, so an F1's interval does not count them as
independent.
"""

import math
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.evaluation.scoring import Ratio

CONFIDENCE = 0.95
_UPPER_QUANTILE = (1 + CONFIDENCE) / 2


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def estimate(measure: Ratio) -> Estimate:
    """A share gets Clopper and Pearson's interval, and any other measure Student's."""
    from scipy.special import betaincinv  # here, since every command imports this module

    if not measure.is_share:
        return _around(measure.value, _half_width(_influences(measure)), lowest=0)
    passed, failed = measure.numerators.sum(), (1 - measure.numerators).sum()
    low = betaincinv(passed, failed + 1, 1 - _UPPER_QUANTILE) if passed else 0
    high = betaincinv(passed + 1, failed, _UPPER_QUANTILE) if failed else 1
    return Estimate(measure.value, float(low), float(high))


def difference(measure: Ratio, baseline: Ratio) -> Estimate:
    """How much higher a measure is than the baseline's, problem by problem.

    Shares get Bonett and Price's interval, which stays wide when few problems differ, and other measures Student's.
    """
    from scipy.special import ndtri

    value = measure.value - baseline.value
    if not measure.is_share:
        return _around(value, _half_width(_influences(measure) - _influences(baseline)), lowest=-1)
    changes, count = measure.numerators - baseline.numerators, len(measure.numerators) + 2
    gained, lost = ((np.count_nonzero(changes == sign) + 1) / count for sign in (1, -1))
    half_width = ndtri(_UPPER_QUANTILE) * math.sqrt((gained + lost - (gained - lost) ** 2) / count)
    return _around(gained - lost, half_width, lowest=-1)._replace(value=value)


def _influences(measure: Ratio) -> Array:
    """Terms [problem] whose mean varies as the ratio does, by the delta method. Those of a mean are its deviations."""
    return (measure.numerators - measure.value * measure.denominators) / (measure.denominators.mean() or 1)


def _half_width(terms: Array) -> float:
    """Of Student's interval for their mean. One problem says nothing of the others."""
    from scipy.special import stdtrit

    if (count := len(terms)) < 2:
        return math.inf
    return stdtrit(count - 1, _UPPER_QUANTILE) * terms.std(ddof=1) / math.sqrt(count)


def _around(centre: float, half_width: float, lowest: int) -> Estimate:
    return Estimate(centre, float(max(centre - half_width, lowest)), float(min(centre + half_width, 1)))
