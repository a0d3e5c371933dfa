from tests.support import namespace  # isort: skip

import os
import shutil
from contextlib import ExitStack
from unittest import mock

import pytest
from hypothesis import settings

from benchmarks.redis_server import RedisServer
from unrender.actors.backends.ray.session import ray_session
from unrender.deploy.cluster_file import load_config
from unrender.languages.registry import load_language

# While the other xdist worker is busy, torch's threads would mostly wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One xdist worker takes all the Ray tests, so that two clusters never race for a port."""
    for item in items:
        if item.get_closest_marker("ray"):
            item.add_marker(pytest.mark.xdist_group("ray"))


def pytest_runtest_setup(item):
    """Skips a test that lacks its network namespace or a program. CI sets UNRENDER_NO_SKIPS to make that a failure."""
    give_up = pytest.fail if os.environ.get("UNRENDER_NO_SKIPS") else pytest.skip
    if item.get_closest_marker("ray") and not namespace.ENTERED and not os.environ.get("UNRENDER_HOST_NETWORK"):
        give_up("no network namespace here; set UNRENDER_HOST_NETWORK=1 to start Ray without one")
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                give_up(f"{program} is not installed")


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """Keeps the log of written files out of the developer's home."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def drawing():
    return load_language("drawing")


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture(scope="session")
def ray_backend(tmp_path_factory):
    """The backend on the one Ray that this process can have. It is told of GPUs 4, 6 and 7, which need not exist."""
    config = load_config("local.yaml", ["learner={device: cuda, ranks: 3, batch_size: 3}", "dashboard.port=0"])
    with ExitStack() as stack:
        with mock.patch.dict(os.environ):  # other tests start their own, from a clean environment
            os.environ["CUDA_VISIBLE_DEVICES"] = "4,6,7"
            stack.enter_context(ray_session(config, tmp_path_factory.mktemp("ray"), cores=2))
        from unrender.actors.backends.ray.backend import RayBackend

        yield RayBackend()
