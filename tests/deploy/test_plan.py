"""Fitting a config to a machine."""

import re

import pytest

from tests.support.helpers import unrender
from unrender.deploy.cluster_file import load_config
from unrender.deploy.machine import Machine
from unrender.deploy.plan import make_plan


def test_a_dry_run_shows_the_parts_and_writes_nothing(tmp_path):
    output = unrender("train", "--cluster", "dual-3090.yaml", "--dry-run", cwd=tmp_path).stdout
    assert re.search(r"explorers +60 +\d+\.\d GiB", output)
    assert re.search(r"learner ranks +2 .*one GPU each", output)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("cores", "threads", "explorers"), [(1, 1, 1), (2, 1, 1), (4, 2, 2), (64, 4, 4)])
def test_a_local_run_is_sized_to_the_cores(cores, threads, explorers):
    config = make_plan(load_config("local.yaml"), Machine(cores, 16_000, 0), 400_000).config
    assert (config.learner.threads, config.explorers.count) == (threads, explorers)


def test_what_is_missing_is_named_with_an_override_that_works():
    def plan(machine, *overrides):
        return make_plan(load_config("dual-3090.yaml", overrides), machine, 7_000_000)

    assert not plan(Machine(8, 64_000, 2)).obstacles
    assert "8 cores" in plan(Machine(8, 64_000, 2)).warnings[0]
    for machine in (Machine(64, 64_000, 1), Machine(64, 64_000, 0), Machine(64, 20_000, 2)):
        (obstacle,) = plan(machine).obstacles
        assert not plan(machine, re.search(r"--set ([\w.=]+)", obstacle)[1]).obstacles
