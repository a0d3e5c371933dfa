"""A launch's hold on its run directory: the lock, the log file, and the record of the config."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.files import naming, write_atomically
from unrender.replay.redis_shard import without_password

_MAX_LOG_BYTES = 8 << 20


@contextmanager
def locked(run_dir: Path) -> Iterator[None]:
    """Makes the directory and keeps other launches out. The system drops the lock however this process ends."""
    with naming(run_dir):
        run_dir.mkdir(parents=True, exist_ok=True)
        lock = FileLock(run_dir / ".lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise UnrenderError("another launch is training there; stop it, or choose another --run-dir") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def logging_into(run_dir: Path) -> Iterator[None]:
    """Copies the package's log to `train.log`."""
    with naming(run_dir):
        handler = RotatingFileHandler(run_dir / "train.log", maxBytes=_MAX_LOG_BYTES, backupCount=1, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger("unrender").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("unrender").removeHandler(handler)
        with suppress(OSError):  # a full disk has been reported already
            handler.close()


def recorded_options(run_dir: Path) -> object:
    """The language's options in `config.yaml`, or None if that file does not say."""
    try:
        values = yaml.safe_load((run_dir / "config.yaml").read_bytes())
    except (OSError, yaml.YAMLError):
        return None
    return values.get("options") if isinstance(values, dict) else None


def write_config(run_dir: Path, config: Config) -> None:
    """Writes `config.yaml`, with the value of every key but without the Redis password."""
    values = config.model_dump()
    if config.replay.url:
        values["replay"]["url"] = without_password(config.replay.url)
    write_atomically(run_dir / "config.yaml", yaml.safe_dump(values, sort_keys=False).encode())
