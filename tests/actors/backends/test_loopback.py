"""A local run makes no attempt to use the network. `test_ray_run.py` has a quicker check, with one rank."""

import pytest

from benchmarks.runs import Run
from tests.support.helpers import TINY
from tests.support.socket_trace import assert_loopback_only, strace_prefix


@pytest.mark.ray
@pytest.mark.slow
@pytest.mark.needs("strace")
def test_a_local_run_binds_and_connects_to_loopback_only(tmp_path):
    """Two ranks bring in gloo's sockets."""
    strace = strace_prefix(tmp_path / "calls")
    with Run(tmp_path / "run", "local.yaml", *TINY, "learner.ranks=2", "schedule.steps=30", prefix=strace) as run:
        assert run.process.wait(300) == 0, run.output
        assert run.lines()[-1]["step"] == 30
    assert_loopback_only(tmp_path / "calls")
