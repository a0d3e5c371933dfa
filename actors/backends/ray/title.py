"""An actor's process title, which `ps` and the Cluster page of Ray's dashboard show."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_MIN_SECONDS = 3
_SHARE_OF_UPTIME = 0.02


class ProcessTitle:
    """Ray keeps several metrics for each title that it has ever seen, so the number of titles must stay small.

    A status is therefore kept for a share of the process's uptime, which makes a few hundred titles in a week. A worker
    of which there are many shows no status, but only the method that it is in.
    """

    def __init__(self, name: str, one_of_many: bool, write: Callable[[str], None]) -> None:
        self._write = write
        self._prefix = f"ray::{name.title()}"
        self._one_of_many = one_of_many
        self._started_at = self._next_status_at = time.monotonic()
        self.set("starting")

    def set(self, text: str) -> None:
        self._write(f"{self._prefix} {text}")

    def offer_status(self, status: str) -> None:
        if not self._one_of_many and (now := time.monotonic()) >= self._next_status_at:
            self._next_status_at = now + max(_MIN_SECONDS, _SHARE_OF_UPTIME * (now - self._started_at))
            self.set(status)

    @contextmanager
    def calling(self, method: str) -> Iterator[None]:
        if self._one_of_many:
            self.set(f"working ({method})")
        try:
            yield
        finally:
            if self._one_of_many:
                self.set("waiting")
