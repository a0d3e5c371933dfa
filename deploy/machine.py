"""The cores, memory and GPUs of the launching machine."""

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
    cuda_problem: str = ""
    """Why torch can use no GPU, if the cause is its build or the driver."""

    @classmethod
    def this(cls) -> "Machine":
        """Measures this machine. A container's limits count where they are lower than the host's resources."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        memory = psutil.virtual_memory().total
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, (_CGROUP / "cpu.max").read_text().split())
            cores = min(cores, math.ceil(quota / period))
        with suppress(OSError, ValueError):
            memory = min(memory, int((_CGROUP / "memory.max").read_text()))
        if torch.version.cuda is None:
            return cls(cores, memory >> 20, 0, "the installed torch is a CPU build")
        gpus = torch.cuda.device_count()  # it counts cards even where their driver is too old
        if gpus and not torch.cuda.is_available():
            return cls(cores, memory >> 20, 0, f"the NVIDIA driver does not run torch's CUDA {torch.version.cuda}")
        return cls(cores, memory >> 20, gpus)
