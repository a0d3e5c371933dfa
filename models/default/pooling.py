"""Gathers the probabilities of options that mean nearly the same.

A head that is unsure of a number spreads its probability over neighbouring options. Left so, a call that is surely
there would seem to be many unlikely ones, and the program would end too soon. Each function takes and gives
probabilities [call, option].
"""

import math

import numpy as np

from unrender.arrays import Array


def pooled_levels(probabilities: Array) -> Array:
    """Each hill of a row becomes one option, at its mean. Separate hills stay apart, since they may be two calls."""
    calls, levels = probabilities.shape
    rising = np.diff(probabilities, axis=1) > 0
    starts = np.ones((calls, levels), bool)
    starts[:, 1], starts[:, 2:] = False, rising[:, 1:] & ~rising[:, :-1]
    hills = np.cumsum(starts) - 1
    totals = np.bincount(hills, probabilities.ravel())
    means = np.bincount(hills, (probabilities * np.arange(levels)).ravel()) / np.maximum(totals, 1e-30)
    pooled = np.zeros_like(probabilities)
    np.add.at(pooled, (np.nonzero(starts)[0], means.round().astype(int)), totals)
    return pooled.clip(max=1)


def pooled_places(probabilities: Array) -> Array:
    """The places of a square cell, counted row by row, become one option at their mean."""
    calls, places = probabilities.shape
    side, totals = math.isqrt(places), probabilities.sum(1)
    y, x = (np.divmod(np.arange(places), side) @ probabilities.T / np.maximum(totals, 1e-30)).round().astype(int)
    pooled = np.zeros_like(probabilities)
    pooled[np.arange(calls), y * side + x] = totals.clip(max=1)
    return pooled
