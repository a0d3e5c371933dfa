"""Starts a local Ray for a run, or joins a cluster. `environment.py` keeps a local one off the network."""

import logging
import os
import shutil
import signal
import sys
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, chdir, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from unrender.actors.backends.ray import environment
from unrender.actors.backends.ray.joining import require_ray_at, version_mismatch
from unrender.actors.ports import LOOPBACK, choose_port
from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.files import naming

_DEFAULT_DASHBOARD_PORT = 8265
_log = logging.getLogger(__name__)


class RaySession(NamedTuple):
    dashboard_url: str | None
    token_file: Path | None
    targets_file: Path
    """The file in which Ray lists its own Prometheus endpoints."""


@contextmanager
def ray_session(config: Config, run_dir: Path, cores: int) -> Iterator[RaySession]:
    """Connects this process to Ray. Ray reads some of its settings on import, so it must not have been imported yet."""
    if sys.modules.get("ray"):
        raise RuntimeError("Ray was imported before its environment was prepared")
    address = config.ray.address
    with _joined(address, config.ray.token_file) if address else _started(config, run_dir, cores) as session:
        yield session


def _joined(address: str, token_path: str | None) -> AbstractContextManager[RaySession]:
    token_file = Path(token_path).expanduser() if token_path else None
    _check_cluster(address, token_file)
    environment.prepare_environment(token_file)
    return _connected(token_file, address=address)


@contextmanager
def _started(config: Config, run_dir: Path, cores: int) -> Iterator[RaySession]:
    """Starts a Ray of the run's own, and moves its logs to the run directory when it has stopped."""
    port = choose_port("dashboard.port", config.dashboard.port, default=_DEFAULT_DASHBOARD_PORT)
    token_file = environment.ensure_token(run_dir / "ray-token")
    environment.prepare_environment(token_file)
    environment.keep_on_loopback()
    temp_dir = environment.make_short_temp_dir()
    try:
        with _connected(
            token_file,
            home=environment.make_home_without_cloud(temp_dir),
            address="local",
            num_cpus=cores,
            num_gpus=config.learner.ranks if config.learner.device == "cuda" else 0,
            dashboard_host=LOOPBACK,
            dashboard_port=port,
            object_store_memory=config.ray.object_store_mib << 20,
            _temp_dir=str(temp_dir),
        ) as session:
            yield session
    finally:
        _keep_logs(temp_dir, run_dir / "ray-logs")
        shutil.rmtree(temp_dir, ignore_errors=True)


def _check_cluster(address: str, token_file: Path | None) -> None:
    """Fails at once if the cluster cannot be joined, where Ray itself would retry for many minutes."""
    if token_file and not token_file.is_file():
        raise UnrenderError(f"ray.token_file: {token_file} does not exist; copy it from the head node")
    with naming("ray.address"):
        require_ray_at(address)


@contextmanager
def _connected(token_file: Path | None, home: Path | None = None, **init_options: Any) -> Iterator[RaySession]:
    """Calls `ray.init`, and `ray.shutdown` at the end. `home` is given only when Ray is to be started."""
    try:
        import ray
    except ImportError:
        raise UnrenderError("Ray is not installed; install ray[default], or use --set mode=serial") from None
    namespace = f"unrender-{uuid.uuid4().hex[:8]}"  # two runs on one cluster give their actors the same names
    try:
        try:
            with _inherited_by_ray(home), _agent_on_a_free_port():
                context: Any = ray.init(
                    namespace=namespace, log_to_driver=False, logging_level=logging.ERROR, **init_options
                )
        except Exception as error:
            cause = version_mismatch(error) or error
            raise UnrenderError(f"Ray did not {'start' if home else 'let this run join'}: {cause}") from None
        targets_file = Path(context.address_info["session_dir"]).parent / "prom_metrics_service_discovery.json"
        yield RaySession(context.dashboard_url and f"http://{context.dashboard_url}", token_file, targets_file)
    finally:
        ray.shutdown()


@contextmanager
def _inherited_by_ray(home: Path | None) -> Iterator[None]:
    """Sets, for a while, the home folder, signal mask and working folder that Ray's processes will inherit."""
    real_home = str(Path.home())
    # Workers import from the working folder first, where a language file may have the name of a library.
    is_import_root = Path.cwd() in [Path(entry).resolve() for entry in sys.path]
    # Ray's processes must outlive a closed terminal and a job scheduler's SIGTERM, or the run could not save.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP, signal.SIGTERM})
    try:
        os.environ["HOME"] = str(home or real_home)
        with chdir(Path.cwd() if is_import_root else sys.prefix):
            yield
    finally:
        os.environ["HOME"] = real_home
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def _agent_on_a_free_port() -> Iterator[None]:
    """`ray.init` has no argument for the port of the agent that serves the logs, and a second run finds it taken."""
    from ray._private import parameter

    original = parameter.RayParams
    try:
        vars(parameter)["RayParams"] = partial(original, dashboard_agent_listen_port=0)
        yield
    finally:
        vars(parameter)["RayParams"] = original


def _keep_logs(temp_dir: Path, destination: Path) -> None:
    """Copies Ray's logs. Those of the launch before are kept too, since after a crash they hold its cause."""
    previous = destination.with_suffix(".previous")
    try:
        if destination.exists():
            shutil.rmtree(previous, ignore_errors=True)
            destination.rename(previous)
        shutil.copytree(temp_dir / "session_latest" / "logs", destination)
    except OSError as error:
        _log.debug("Ray's logs were not kept: %s", error)
