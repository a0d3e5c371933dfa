"""How `unrender export` asks a live run to save: it makes a file in the run directory, which the run then deletes."""

import time
from pathlib import Path

from filelock import FileLock, Timeout

from unrender.errors import UnrenderError
from unrender.files import naming

_POLL_SECONDS = 0.2


class SaveRequest:
    def __init__(self, run_dir: Path) -> None:
        self._path = run_dir / ".save-request"
        self._lock_path = run_dir / ".lock"

    @property
    def pending(self) -> bool:
        return self._path.exists()

    @property
    def run_is_live(self) -> bool:
        """Whether a launch holds the run directory's lock. A directory that cannot be written counts as not live."""
        if not self._lock_path.exists():
            return False
        try:
            with FileLock(self._lock_path, blocking=False):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def clear(self) -> None:
        with naming(self._path):
            self._path.unlink(missing_ok=True)

    def make_and_wait(self, timeout_seconds: float) -> None:
        """Returns once the run has saved its present step, or has ended. Raises `UnrenderError` if it does neither."""
        deadline = time.monotonic() + timeout_seconds
        with naming(self._path):
            self._path.touch()
        try:
            while self.pending and self.run_is_live:
                if time.monotonic() > deadline:
                    raise UnrenderError(f"the run did not save within {timeout_seconds:.0f} s")
                time.sleep(_POLL_SECONDS)
        finally:
            self.clear()
