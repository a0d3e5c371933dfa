"""Confidence intervals, against SciPy's tests and against how often they hold the truth."""

import numpy as np
import pytest
from scipy import stats

from unrender.contracts.language import Tally
from unrender.evaluation.intervals import difference, estimate
from unrender.evaluation.scoring import Ratio


def mean(values):
    return Ratio(np.array(values), np.ones(len(values)))


@pytest.mark.parametrize("passed", [0, 47, 50])
def test_a_share_has_the_exact_binomial_interval(passed):
    found = estimate(Ratio.share(np.arange(50) < passed))
    assert found == pytest.approx((passed / 50, *stats.binomtest(passed, 50).proportion_ci()))


def test_means_have_the_intervals_of_the_t_tests():
    rng = np.random.default_rng(0)
    before = rng.uniform(0.2, 0.8, 12)
    after = before + rng.normal(0.02, 0.01, 12)
    assert estimate(mean(after))[1:] == pytest.approx(stats.ttest_1samp(after, 0).confidence_interval())
    paired = difference(mean(after), mean(before))
    assert paired[1:] == pytest.approx(stats.ttest_rel(after, before).confidence_interval())
    assert paired.low > 0 and estimate(mean(after)).low < before.mean()


def test_few_problems_prove_little():
    assert estimate(mean([0.4])) == (0.4, 0, 1)
    same = difference(Ratio.share([True] * 5), Ratio.share([True] * 5))
    assert same.value == 0 and same.low < -0.3 and same.high > 0.3


def test_intervals_hold_the_truth_19_times_in_20_though_the_parts_of_a_problem_fail_together():
    def measures(rng, count):
        """For two models: the F1, and the share of problems that went well."""
        parts, ease = rng.integers(2, 40, count), rng.beta(2, 1, count)
        found = [rng.binomial(parts, ease**power) for power in (1, 1.5)]
        f1s = [Ratio.f1(list(map(Tally, right, (parts - right) // 2, parts - right))) for right in found]
        return f1s, [Ratio.share(right > 0.6 * parts) for right in found]

    def estimates(f1s, shares):
        return estimate(f1s[0]), difference(*f1s), difference(*shares)

    rng = np.random.default_rng(0)
    truths = [found.value for found in estimates(*measures(rng, 40_000))]
    _, lows, highs = np.array([estimates(*measures(rng, 50)) for _ in range(400)]).transpose(2, 0, 1)
    assert np.mean((lows <= truths) & (truths <= highs), axis=0) == pytest.approx([0.95] * 3, abs=0.035)
