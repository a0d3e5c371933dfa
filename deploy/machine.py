"""What the launching machine has to offer."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

_CGROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Machine:
    cores: int
    memory_mib: int
    gpus: int
    cuda_build: bool = True
    """Whether the installed torch could use a GPU at all."""

    @classmethod
    def this(cls) -> "Machine":
        """A container's limits count, where they are lower than the host's."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        memory = psutil.virtual_memory().total
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
            cores = min(cores, math.ceil(quota / period))
        with suppress(OSError, ValueError):
            memory = min(memory, int((_CGROUP / "memory.max").read_text()))
        return cls(cores, memory >> 20, torch.cuda.device_count(), torch.version.cuda is not None)
