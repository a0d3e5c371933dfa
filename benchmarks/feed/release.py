"""Times the batches of the release a5940b9, in a process that runs `release_main.py` against a clone of it."""

import os
import subprocess
import sys
from pathlib import Path

from unrender.learner.config import LearnerConfig

RELEASE = "a5940b9"


def require_release(clone: Path) -> None:
    if not (clone / "learner" / "origin.py").is_file():
        raise SystemExit(f"--release: {clone} is not a clone of {RELEASE}; check that commit out in a second clone")


class ReleaseBatcher:
    """It draws from that many traces of its own explorer, which sees the same examples. Its batches are as large."""

    def __init__(self, clone: Path, language: str, traces: int, config: LearnerConfig) -> None:
        sizes = f"learner={{ranks: 1, batch_size: {config.batch_size}, states_per_trace: {config.states_per_trace}}}"
        self._process = subprocess.Popen(
            [sys.executable, "-BP", Path(__file__).with_name("release_main.py"), language, str(traces), sizes],
            cwd=clone,
            env=os.environ | {"PYTHONPATH": str(clone.resolve()), "OMP_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def time_batch(self) -> float:
        """Makes one batch, and returns its CPU seconds."""
        assert self._process.stdout is not None
        print(file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise SystemExit(f"the batcher of {RELEASE} failed")
        return float(answer)

    def close(self) -> None:
        with self._process:
            self._process.kill()
