"""The one place that starts or joins Ray.

Left to its defaults, Ray listens on the machine's routable address, reports its use, and asks cloud metadata
addresses where it is running. The settings here stop all three. They lean on details of Ray, so its version is bounded
and `tests/test_loopback.py` checks them.
"""

import logging
import os
import secrets
import shutil
import signal
import site
import socket
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from unrender.actors.ports import LOOPBACK, choose_port
from unrender.deploy.config import Config

from unrender.errors import UnrenderError
from unrender.files import naming

_MAX_TEMP_CHARACTERS = 35
"""Ray's sockets live in its temporary folder, and a socket's path holds 107 bytes."""
_log = logging.getLogger(__name__)


class RaySession(NamedTuple):
    dashboard: str | None
    token_file: Path | None
    targets_file: Path
    """Where Ray lists its own Prometheus endpoints."""


@contextmanager
def ray_session(config: Config, run_dir: Path, cores: int) -> Iterator[RaySession]:
    """Ray reads some of its settings on import, so this must come first in the process."""
    if sys.modules.get("ray"):
        raise RuntimeError("Ray was imported before its environment was prepared")
    if address := config.ray.address:
        token_file = Path(config.ray.token_file).expanduser() if config.ray.token_file else None
        _check_cluster(address, token_file)
        _prepare_environment(token_file)
        with _connected(token_file, address=address) as session:
            yield session
        return
    port = choose_port("dashboard.port", config.dashboard.port, usual=8265)
    token_file = ensure_token(run_dir / "ray-token")
    _prepare_environment(token_file)
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # despite its name, this keeps Linux on loopback too
    temp_dir = _short_temp_dir()
    try:
        with _connected(
            token_file,
            home=_home_without_cloud(temp_dir),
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


def become_node(arguments: list[str], token_file: Path) -> None:
    """Replaces this process with `ray start`, which runs until it is stopped. It listens on the network."""
    _prepare_environment(token_file)
    temp_dir = _short_temp_dir()
    os.environ["HOME"] = str(_home_without_cloud(temp_dir))
    if "--head" in arguments:
        arguments = [*arguments, f"--temp-dir={temp_dir}", f"--dashboard-host={LOOPBACK}"]
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats", *arguments]
    os.execv(sys.executable, command)


def ensure_token(path: Path) -> Path:
    """Makes a token that only its owner can read, unless there is one."""
    with naming(path):
        if not path.exists() or not path.read_bytes():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            path.write_text(secrets.token_hex(32))
    return path


def _prepare_environment(token_file: Path | None) -> None:
    """Ray's processes and its workers inherit this."""
    os.environ.update(
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",
        RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO="0",
        PYTHONUSERBASE=site.getuserbase(),  # HOME is about to change
        RAY_worker_niceness="0",  # at Ray's 15, any other busy process starves the learner
        OPENCV_FOR_THREADS_NUM="1",
        # These two ports are otherwise fixed, and a second run would find them taken.
        DASHBOARD_METRIC_PORT=str(choose_port("dashboard.port", 0)),
        AUTOSCALER_METRIC_PORT=str(choose_port("dashboard.port", 0)),
    )
    # Its own default is not to rotate a worker's log at all.
    os.environ.setdefault("RAY_ROTATION_MAX_BYTES", str(8 << 20))
    os.environ.setdefault("RAY_ROTATION_BACKUP_COUNT", "1")
    if token_file:
        os.environ.pop("RAY_AUTH_TOKEN", None)
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN_PATH=str(token_file.resolve()))


def _short_temp_dir() -> Path:
    fits = len(os.fsencode(tempfile.gettempdir())) + len("/unrender-12345678") <= _MAX_TEMP_CHARACTERS
    return Path(tempfile.mkdtemp(prefix="unrender-", dir=None if fits else "/tmp"))


def _home_without_cloud(temp_dir: Path) -> Path:
    """Ray asks no metadata address when a file in the home folder already names the provider."""
    home = temp_dir / "home"
    home.mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return home


def _check_cluster(address: str, token_file: Path | None) -> None:
    """Ray itself would retry for many minutes."""
    if token_file and not token_file.is_file():
        raise UnrenderError(f"ray.token_file: {token_file} does not exist; copy it from the head node")
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, OverflowError) as error:
        raise UnrenderError(f"ray.address: no Ray cluster answers at {address} ({error})") from None


@contextmanager
def _connected(token_file: Path | None, home: Path | None = None, **options: Any) -> Iterator[RaySession]:
    try:
        import ray
    except ImportError:
        raise UnrenderError("Ray is not installed; install ray[default], or use --set mode=serial") from None
    real_home = str(Path.home())
    # Ray's processes inherit this mask. They must outlive a closed terminal, or the run cannot save.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    try:
        try:
            os.environ["HOME"] = str(home or real_home)
            namespace = f"unrender-{uuid.uuid4().hex[:8]}"  # two runs on one cluster name their actors alike
            # Workers import from the current folder first, where a language file may have the name of a library.
            with chdir(Path.cwd() if Path.cwd() in [Path(each).resolve() for each in sys.path] else sys.prefix):
                context: Any = ray.init(
                    namespace=namespace, log_to_driver=False, logging_level=logging.ERROR, **options
                )
        except Exception as error:
            raise UnrenderError(f"Ray did not {'start' if home else 'let this run join'}: {error}") from None
        finally:
            os.environ["HOME"] = real_home
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        targets_file = Path(context.address_info["session_dir"]).parent / "prom_metrics_service_discovery.json"
        yield RaySession(context.dashboard_url and f"http://{context.dashboard_url}", token_file, targets_file)
    finally:
        ray.shutdown()


def _keep_logs(temp_dir: Path, destination: Path) -> None:
    previous = destination.with_suffix(".previous")  # after a crash and a restart, the cause is there
    try:
        if destination.exists():
            shutil.rmtree(previous, ignore_errors=True)
            destination.rename(previous)
        shutil.copytree(temp_dir / "session_latest" / "logs", destination)
    except OSError as error:
        _log.debug("Ray's logs were not kept: %s", error)
    shutil.rmtree(temp_dir, ignore_errors=True)
