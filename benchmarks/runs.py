"""Starts `launch.py` as a user would, and watches it from outside. The tests use this too."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil

ROOT = Path(__file__).resolve().parent.parent
_BATCHER_TITLE = "unrender::Batcher"
T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = 180) -> T:
    """Polls until the condition gives a true value, and returns that. `what` names it in the time-out's message."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.2)
    return result


def kill(processes: Sequence[psutil.Process]) -> None:
    """Sends SIGKILL to the processes, and waits until they have ended."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: not any(map(_process_title, processes)), "killed processes to end")


def verdict(checks: dict[str, bool]) -> None:
    """Prints whether each claim holds, and exits with status 1 if any does not."""
    for claim, holds in checks.items():
        print(f"{'ok    ' if holds else 'FAILED'} {claim}")
    if not all(checks.values()):
        raise SystemExit(1)


class Run:
    """One launch, in a process group of its own. `settings` are KEY=VALUE overrides.

    `prefix` is a command to run it under. Leaving the context kills all that the launch has started.
    """

    def __init__(
        self, folder: Path, cluster: str, *settings: str, minutes: float | None = None, prefix: Sequence[str] = ()
    ) -> None:
        self.folder = folder
        self._log = folder.with_name(f"{folder.name}.log")
        self.started = time.time()
        self._known_processes: set[psutil.Process] = set()
        command = [*prefix, sys.executable, str(ROOT / "launch.py"), "--cluster", cluster, "--run-dir", str(folder)]
        command += [part for setting in settings for part in ("--set", setting)]
        command += ["--minutes", str(minutes)] if minutes else []
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, start_new_session=True, preexec_fn=as_in_a_terminal
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def output(self) -> str:
        """All that the launch has printed so far."""
        return self._log.read_text()

    def lines(self) -> list[dict[str, Any]]:
        """Returns this launch's whole lines of `metrics.jsonl`."""
        lines = []
        with suppress(FileNotFoundError):
            for text in (self.folder / "metrics.jsonl").read_text().splitlines():
                with suppress(ValueError):
                    lines.append(json.loads(text))
        return [line for line in lines if line["time"] > self.started]

    def until(self, condition: Callable[[dict[str, Any]], object], what: str, seconds: float = 180) -> dict[str, Any]:
        """Waits for the newest line of metrics to meet the condition, and returns that line."""

        def newest() -> dict[str, Any] | None:
            if self.process.poll() is not None:
                raise RuntimeError(f"the run ended before {what}:\n{self.output}")
            return next((line for line in self.lines()[-1:] if condition(line)), None)

        try:
            return wait_for(newest, what, seconds)
        except TimeoutError as error:
            raise TimeoutError(f"{error}:\n{self.output}\n{self.lines()[-1:]}") from None

    def processes(self) -> list[psutil.Process]:
        """Returns the launcher and its descendants that still run, including known ones whose parent has died."""
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                launcher = psutil.Process(self.process.pid)
                self._known_processes |= {launcher, *launcher.children(recursive=True)}
        self._known_processes = {process for process in self._known_processes if _process_title(process)}
        return sorted(self._known_processes, key=lambda process: process.pid)

    def workers(self, role: str) -> list[psutil.Process]:
        """Returns the processes with this role, such as "explorer"."""
        if role == "batcher":
            return [process for process in self.processes() if _BATCHER_TITLE in _process_title(process)]
        return [process for process in self.processes() if _process_title(process).startswith(f"ray::{role.title()}")]

    def memory_mib(self, processes: Sequence[psutil.Process] | None = None) -> float:
        """Returns their proportional set size, in which shared pages count once. By default it covers all."""
        total = 0
        for process in self.processes() if processes is None else processes:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 2**20

    def interrupt(self, number: int = signal.SIGINT) -> int:
        """Signals the whole process group, as a terminal does on Ctrl-C. Returns the exit status."""
        self.processes()
        os.killpg(self.process.pid, number)
        return self.process.wait(120)

    def kill(self) -> None:
        kill(self.processes())
        self.process.wait()


def as_in_a_terminal() -> None:
    """Lets a child hear a hang-up and Ctrl-C, even if this process runs under nohup or as a background job."""
    for number in (signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)


def _process_title(process: psutil.Process) -> str:
    """Returns the command line, which Ray sets to the actor's class. It is empty once the process has ended."""
    try:
        return " ".join(process.cmdline()) if process.is_running() else ""
    except psutil.Error:
        return ""
