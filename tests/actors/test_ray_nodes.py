"""Joining a cluster, and a job scheduler's SIGTERM to every process."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from benchmarks.runs import Run, kill, wait_for
from tests.support.helpers import TINY, unrender
from tests.support.runs import newest_checkpoint
from unrender.actors.backends.ray.joining import require_ray_at
from unrender.actors.ports import choose_port
from unrender.errors import UnrenderError

pytestmark = pytest.mark.ray
SETTINGS = (*TINY, "evaluator.problems=0", "explorers.network_share=0", "replay.shards=1")
OTHER_PYTHON = """
import collections, sys
Version = collections.namedtuple("Version", "major minor micro releaselevel serial")
sys.version_info = Version(*sys.version_info[:2], 99, "final", 0)
"""


def node_arguments(folder, *more):
    return ["node", "--ip=127.0.0.1", f"--token-file={folder / 'token'}", "--cpus=2", "--object-store-mib=128", *more]


@contextmanager
def started_head(folder):
    """Yields its process, and its address."""
    port, log = choose_port("port", 0), folder / "head.log"
    command = [sys.executable, "-m", "unrender", *node_arguments(folder, f"--port={port}")]
    with log.open("w") as file:
        head = psutil.Popen(command, stdout=file, stderr=file, env={**os.environ, "PYTHONUNBUFFERED": "1"})
    try:
        wait_for(lambda: "Ray runtime started" in log.read_text() or head.poll() is not None, "the head")
        assert head.poll() is None, log.read_text()
        yield head, f"127.0.0.1:{port}"
    finally:
        with suppress(psutil.NoSuchProcess):
            kill([*head.children(recursive=True), head])
        head.wait()


def assert_sigterm_loses_nothing(run, other_processes=list):
    last = run.until(lambda line: line["step"] > 10, "training")
    processes = [*other_processes(), *reversed(run.processes())]  # the launcher hears of it last
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    assert run.process.wait(120) == 143, run.output
    assert "lost" not in run.output
    assert newest_checkpoint(run.folder).progress.step >= max(last["step"], run.lines()[-1]["step"])
    assert (run.folder / "replay" / "shard-0.msgpack").exists()
    wait_for(lambda: not any(map(is_running, processes)), "all its processes to end")


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_sigterm_to_every_process_loses_no_step(tmp_path):
    with Run(tmp_path / "run", "local.yaml", *SETTINGS, "learner.batchers=1") as run:
        assert_sigterm_loses_nothing(run)


@pytest.mark.slow
def test_a_cluster_names_another_python_and_outlives_sigterm_until_the_run_has_saved(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(OTHER_PYTHON)
    ours = ".".join(map(str, sys.version_info[:3]))
    with started_head(tmp_path) as (head, address):
        joining = f"ray={{address: '{address}', token_file: '{tmp_path / 'token'}'}}"
        path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
        launch = ["train", "--cluster=local.yaml", f"--run-dir={tmp_path / 'refused'}", f"--set={joining}"]
        for arguments in (node_arguments(tmp_path, f"--join={address}"), launch):
            command, environment = [sys.executable, "-m", "unrender", *arguments], os.environ | {"PYTHONPATH": path}
            refused = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=180)
            assert f".99 here, but {ours} on the head" in " ".join(refused.stderr.split())
            assert refused.returncode and "Traceback" not in refused.stderr
        with Run(tmp_path / "run", "local.yaml", *SETTINGS, joining) as run:
            assert_sigterm_loses_nothing(run, lambda: [head, *head.children(recursive=True)])


@pytest.mark.needs("redis-server")
def test_redis_does_not_pass_for_ray(tmp_path, redis_server):
    address = f"127.0.0.1:{redis_server.port}"
    with pytest.raises(UnrenderError, match="does not answer as a Ray head"):
        require_ray_at(address)
    assert (
        "Redis or another head" in unrender(*node_arguments(tmp_path, f"--port={redis_server.port}"), status=1).stderr
    )
    assert "as a Ray head" in unrender(*node_arguments(tmp_path, f"--join={address}"), status=1).stderr


def test_neither_does_a_silent_listener_or_none(monkeypatch):
    monkeypatch.setattr("unrender.actors.backends.ray.joining._TIMEOUT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(UnrenderError, match="does not answer as a Ray head"):
            require_ray_at(address)
    with pytest.raises(UnrenderError, match="no Ray cluster answers"):
        require_ray_at(address)
