"""A launch's hold on its run directory: the lock, the log file, and what an earlier run left."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from filelock import FileLock, Timeout

from unrender.errors import UnrenderError
from unrender.files import naming

_log = logging.getLogger(__name__)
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


def set_aside_metrics(run_dir: Path) -> None:
    """Moves the metrics of an earlier run to `earlier-N/`, so that a new run does not continue its curves."""
    with naming(run_dir):
        if paths := [path for name in ("metrics.jsonl", "tensorboard") if (path := run_dir / name).exists()]:
            aside = next(path for n in itertools.count(1) if not (path := run_dir / f"earlier-{n}").exists())
            aside.mkdir()
            for path in paths:
                path.rename(aside / path.name)
            _log.warning("The metrics of an earlier run, which has no checkpoint, were moved to %s.", aside)
