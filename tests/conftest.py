from tests import namespace  # isort: skip

import os
import shutil
from contextlib import ExitStack
from unittest import mock

import pytest
from hypothesis import settings

from benchmarks.redis_server import RedisServer
from tests.helpers import SMALL, unrender
from unrender.actors.local_ray import ray_session
from unrender.deploy.cluster_file import load_config
from unrender.languages.registry import load_language

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    """CI sets UNRENDER_NO_SKIPS, so that a missing program fails there."""
    give_up = pytest.fail if os.environ.get("UNRENDER_NO_SKIPS") else pytest.skip
    if item.get_closest_marker("ray") and not namespace.ENTERED and not os.environ.get("UNRENDER_HOST_NETWORK"):
        give_up("no network namespace here; set UNRENDER_HOST_NETWORK=1 to start Ray without one")
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                give_up(f"{program} is not installed")


@pytest.fixture(scope="session")
def drawing():
    return load_language("drawing")


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture(scope="session")
def placement(tmp_path_factory):
    """A Ray for this process, which can have only one. It is told of two GPUs, which need not exist."""
    config = load_config("local.yaml", ["learner.device=cuda", "learner.ranks=2", "dashboard.port=0"])
    with ExitStack() as stack:
        with mock.patch.dict(os.environ):  # other tests start their own, from a clean environment
            os.environ.pop("CUDA_VISIBLE_DEVICES", None)
            stack.enter_context(ray_session(config, tmp_path_factory.mktemp("ray"), cores=2))
        from unrender.actors.ray_placement import RayPlacement

        yield RayPlacement()


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory):
    """A serial run, long enough to read circles."""
    folder = tmp_path_factory.mktemp("trained") / "run"
    settings = [*SMALL, "mode=serial", "schedule.steps=300", "explorers.network_share=0.02"]
    unrender("train", "--cluster", "local.yaml", "--run-dir", folder, *(f"--set={each}" for each in settings))
    return folder


@pytest.fixture(scope="session")
def model_file(trained_run):
    path = trained_run.parent / "model.safetensors"
    unrender("export", trained_run, "-o", path)
    return path
