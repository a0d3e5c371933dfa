"""Turns Ctrl-C, `kill` and a closed terminal into a request to save and stop."""

import signal
import time
from typing import Self

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SAME_KEYPRESS_SECONDS = 1.0


class Interrupts:
    """Inside this context, the first signal is only noted in `signal`. A second Ctrl-C stops the process at once.

    A Ctrl-C within a second of the first is taken to be the same keypress, passed on by a parent process.
    """

    def __init__(self) -> None:
        self.signal: int | None = None
        self._first_signal_at = 0.0
        self._previous_handlers = {number: signal.getsignal(number) for number in _SIGNALS}
        if self._previous_handlers[signal.SIGHUP] is signal.SIG_IGN:  # under nohup, a closed terminal stays ignored
            del self._previous_handlers[signal.SIGHUP]

    def __enter__(self) -> Self:
        self.install()
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)

    def install(self) -> None:
        """Installs the handlers. Call it again after a library has put in its own."""
        for number in self._previous_handlers:
            signal.signal(number, self._handle)

    def _handle(self, number: int, _: object) -> None:
        if self.signal is None:
            self.signal, self._first_signal_at = number, time.monotonic()
        elif number == signal.SIGINT and time.monotonic() - self._first_signal_at > _SAME_KEYPRESS_SECONDS:
            raise KeyboardInterrupt
