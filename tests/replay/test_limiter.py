import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from unrender.replay.limiter import RateLimiter


@given(st.sampled_from([0.25, 1, 2, 8]), st.floats(0.02, 0.98))
def test_the_limiter_holds_back_whichever_side_is_ahead(ratio, explorers_speed):
    limiter, rng = RateLimiter(ratio, lead=64), np.random.default_rng(0)
    inserted = sampled = 0
    for explorers_turn in rng.random(2000) < explorers_speed:
        assert limiter.may_insert(0) or limiter.may_sample(8)
        if explorers_turn and limiter.may_insert(0):
            limiter.inserted(4)
            inserted += 4
        elif not explorers_turn and limiter.may_sample(8):
            limiter.sampled(8)
            sampled += 8
        assert 0 <= inserted - sampled / ratio <= 64 + 4
    assert sampled
