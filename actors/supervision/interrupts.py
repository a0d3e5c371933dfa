"""Turns Ctrl-C, `kill` and a closed terminal into a request to save and stop."""

import signal
import time
from typing import Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SAME_KEYPRESS_SECONDS = 1.0


class Interrupts:
    """A second Ctrl-C stops at once. One within a second is taken for the first, passed on by a parent process."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self._first_at = 0.0
        # Under nohup, a closed terminal must stay ignored.
        handlers = {number: signal.getsignal(number) for number in _SIGNALS}
        self._before = {n: each for n, each in handlers.items() if n != signal.SIGHUP or each is not signal.SIG_IGN}

    def __enter__(self) -> Self:
        self.install()
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def install(self) -> None:
        for number in self._before:
            signal.signal(number, self._handle)

    def _handle(self, number: int, _: object) -> None:
        if self.signal is None:
            self.signal, self._first_at = number, time.monotonic()
        elif number == signal.SIGINT and time.monotonic() - self._first_at > _SAME_KEYPRESS_SECONDS:
            raise KeyboardInterrupt
