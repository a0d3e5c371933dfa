"""Makes this machine a node of a Ray cluster, for `unrender node`."""

import _thread
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from unrender.actors.backends.ray.environment import make_home_without_cloud, make_short_temp_dir, prepare_environment
from unrender.actors.backends.ray.joining import version_mismatch
from unrender.actors.ports import LOOPBACK

_GRACE_SECONDS = 60
"""How long a node that is told to end waits for a run to save."""
_SAVING_ACTORS = ("ray::Learner", "ray::Shard")


def become_node(arguments: list[str], token_file: Path) -> NoReturn:
    """Replaces this process with one that runs `ray start ARGUMENTS`, and listens on the network until it is stopped.

    A signal mask outlives that, so SIGTERM is blocked in all its threads and in all the processes of Ray.
    """
    prepare_environment(token_file)
    temp_dir = make_short_temp_dir()
    os.environ["HOME"] = str(make_home_without_cloud(temp_dir))
    if "--head" in arguments:
        arguments = [*arguments, f"--temp-dir={temp_dir}", f"--dashboard-host={LOOPBACK}"]
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    os.execv(sys.executable, [sys.executable, "-m", __name__, "start", "--block", "--disable-usage-stats", *arguments])


def _run_ray() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # until Ray has started, and puts in its own handler
    threading.Thread(target=_end_after_sigterm, daemon=True).start()
    from ray.scripts.scripts import main

    try:
        main()
    except RuntimeError as error:
        if cause := version_mismatch(error):
            sys.exit(f"This node cannot join: {cause}")
        raise


def _end_after_sigterm() -> None:
    """A job scheduler signals the launcher and the node together, and the run needs the node in order to save."""
    signal.sigwait({signal.SIGTERM})
    deadline = time.monotonic() + _GRACE_SECONDS
    while any(map(_may_have_to_save, psutil.Process().children(recursive=True))) and time.monotonic() < deadline:
        time.sleep(0.2)
    _thread.interrupt_main(signal.SIGTERM)


def _may_have_to_save(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return " ".join(process.cmdline()).startswith(_SAVING_ACTORS)
    return False


if __name__ == "__main__":
    _run_ray()
