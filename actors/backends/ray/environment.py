"""The environment variables, token and folders that Ray's processes start with.

Left to its defaults, Ray listens on the machine's routable address, reports its use, and asks cloud metadata
addresses where it is running. The settings here stop all three. They rely on details of Ray, so its version is bounded
and `tests/actors/backends/test_loopback.py` checks them.
"""

import os
import secrets
import site
import tempfile
from pathlib import Path

from unrender.actors.ports import choose_port
from unrender.files import naming

_MAX_TEMP_DIR_BYTES = 35
"""Ray's sockets live in its temporary folder, and a socket's whole path may hold only 107 bytes."""


def prepare_environment(token_file: Path | None) -> None:
    """Sets the variables that Ray reads on import, and that its processes and workers inherit."""
    os.environ.update(
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",
        RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO="0",
        PYTHONUSERBASE=site.getuserbase(),  # keeps `pip --user` packages visible once HOME has changed
        RAY_worker_niceness="0",  # at Ray's default of 15, any other busy process starves the learner
        OPENCV_FOR_THREADS_NUM="1",
        # These two ports are otherwise fixed, and a second run would find them taken.
        DASHBOARD_METRIC_PORT=str(choose_port("dashboard.port", 0)),
        AUTOSCALER_METRIC_PORT=str(choose_port("dashboard.port", 0)),
    )
    # By default Ray never rotates a worker's log.
    os.environ.setdefault("RAY_ROTATION_MAX_BYTES", str(8 << 20))
    os.environ.setdefault("RAY_ROTATION_BACKUP_COUNT", "1")
    if token_file:
        os.environ.pop("RAY_AUTH_TOKEN", None)
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN_PATH=str(token_file.resolve()))


def keep_on_loopback() -> None:
    """Makes a Ray that this process starts listen on loopback only. Despite its name, the variable works on Linux."""
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


def ensure_token(path: Path) -> Path:
    """Writes a new token that only its owner can read, unless the file already holds one. Returns `path`."""
    with naming(path):
        if not path.exists() or not path.read_bytes():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            path.write_text(secrets.token_hex(32))
    return path


def make_short_temp_dir() -> Path:
    """Makes a temporary folder whose path is short enough for Ray's sockets."""
    fits = len(os.fsencode(tempfile.gettempdir())) + len("/unrender-12345678") <= _MAX_TEMP_DIR_BYTES
    return Path(tempfile.mkdtemp(prefix="unrender-", dir=None if fits else "/tmp"))


def make_home_without_cloud(temp_dir: Path) -> Path:
    """Makes a home folder with a file that names the provider as local, so that Ray asks no metadata address."""
    home = temp_dir / "home"
    home.mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return home
