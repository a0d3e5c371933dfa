"""A rank's end of one batcher process, which runs `batcher_main.py`.

The rank samples the replay buffer and passes the encoded traces on, since only a Ray worker can call a shard's actor.
The process is started afresh, since a fork of a rank would inherit the locks of Ray's, gRPC's and CUDA's threads.

Torch's `DataLoader` is not used. When one of its workers dies, it raises from a signal handler, which may be in the
middle of a step, and it cannot replace that worker. It also needs room for every waiting batch in /dev/shm.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from unrender.errors import UnrenderError
from unrender.learner.batch_file import BatchReader, create_batch_file
from unrender.learner.batcher import BatchSampler
from unrender.learner.config import LearnerConfig
from unrender.models.network import Batch, Network

PROCESS_TITLE = "unrender::Batcher"
"""It is in the command line of every batcher process."""
_EXIT_SECONDS = 1
"""How long a process that has closed its socket is given to end, so that its own exit status can be reported."""
_ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    # By default glibc hands each large array back to the kernel, and the next batch pays for it in page faults.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


class BatcherProcess:
    """It makes one batch at a time. A process that dies, or is silent for `timeout_seconds`, is replaced."""

    def __init__(
        self,
        network: Network,
        sampler: BatchSampler,
        config: LearnerConfig,
        rng: np.random.Generator,
        timeout_seconds: float,
    ) -> None:
        self._setup = network.language, network.config.model_dump(), config.states_per_trace
        self._sampler = sampler
        self._rng = rng
        self._timeout_seconds = timeout_seconds
        self._batch_file = create_batch_file()
        self._reader = BatchReader(self._batch_file, pin_memory=config.device == "cuda")
        self._crashes = 0
        self._is_set_up = False
        self._start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def next_batch(self) -> Batch | None:
        """Returns one rank's share of a batch, or None if the buffer has nothing to give or the process was lost."""
        try:
            return self._request_batch()
        except TimeoutError:
            self._replace(f"no answer in {self._timeout_seconds:.0f} s")
        except (ConnectionError, EOFError, pickle.UnpicklingError):
            self._replace(self._cause_of_death())
        return None

    def close(self) -> None:
        """Ends the process for good. No call of `next_batch` may be under way."""
        self._stop()
        os.close(self._batch_file)

    def _request_batch(self) -> Batch | None:
        if not self._is_set_up:
            self._ask(self._setup)
            self._is_set_up = True
        if not (records := self._sampler.sample(self._rng)):
            return None
        with self._sampler.batching(len(records)):
            # Each batch gets a random stream of its own, so a new process never repeats the noise of an old one.
            layout = self._ask((records, self._rng.spawn(1)[0]))
            self._crashes = 0
            return self._reader.read(layout) or None

    def _ask(self, request: object) -> Any:
        self._socket.sendall(pickle.dumps(request))
        if isinstance(answer := pickle.load(self._answers), UnrenderError):
            raise answer
        return answer

    def _start(self) -> None:
        self._socket, far_end = socket.socketpair()
        self._socket.settimeout(self._timeout_seconds)
        self._answers = self._socket.makefile("rb")
        with far_end:
            descriptors = far_end.fileno(), self._batch_file
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.batcher_main", PROCESS_TITLE, *map(str, descriptors)],
                stdin=subprocess.PIPE,
                pass_fds=descriptors,
                env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C must not end it, since the rank still finishes its call
            )

    def _stop(self) -> None:
        with self._process, self._socket, self._answers:
            self._process.kill()

    def _replace(self, cause: str) -> None:
        self._stop()
        self._crashes += 1
        self._is_set_up = False
        self._sampler.record_failure(cause, self._crashes)
        self._start()

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            if (status := self._process.wait(_EXIT_SECONDS)) < 0:
                return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
            return f"its process exited with status {status}; see the rank's log"
        return "its process closed the connection"
