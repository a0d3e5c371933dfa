"""The warning for a shape that is not furniture."""

import numpy as np
import pytest

from tests.support.shapes import CHAIR, samples, voxels
from unrender.contracts.answer import Answer
from unrender.contracts.problem import Problem
from unrender.languages.shape.doubting import unfamiliarity
from unrender.languages.shape.language import Shape

X, Y, Z = np.mgrid[:32, :32, :32] - 15.5
BLOCK = (abs(X) < 6) & (abs(Y) < 7) & (abs(Z) < 12)
STRANGERS = {
    "ball": (X**2 + Y**2 + Z**2 < 12**2, "no level top"),
    "cone": ((X > -12) & (np.hypot(Y, Z) < (12 - X) / 2), "no level top"),
    "aeroplane": ((abs(X) < 2) & (abs(Y) < 12) & (abs(Z) < 12) & ((abs(Y) < 2) | (abs(Z) < 2)), "no level top"),
    "tub": (BLOCK & ~((X > -4) & (abs(Y) < 6) & (abs(Z) < 11)), "a basin"),
    "pipe": ((abs(X) < 12) & (abs(np.hypot(Y, Z) - 8) < 2), "a ring"),
    "plate": (BLOCK & (abs(X) < 1), "nearly flat"),
}


@pytest.mark.parametrize(("target", "reason"), STRANGERS.values(), ids=STRANGERS)
def test_other_things_are_doubted_however_well_they_fit(target, reason):
    assert reason in Shape().warning_about(Problem(target), Answer(CHAIR, 1.0, partial=False))


def test_furniture_is_not():
    assert unfamiliarity(voxels(CHAIR)) is unfamiliarity(BLOCK) is None
    tops = [e for e in samples(30) if any("_top" in str(statement) for statement in e.program)]
    assert sum(bool(unfamiliarity(example.problem.target)) for example in tops) <= 1 < len(tops)
