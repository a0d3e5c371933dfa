"""Sets up the learner's process for its device."""

import ctypes
import platform

import torch

from unrender.learner.config import LearnerConfig
from unrender.models.network import Batch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
"""Parameter numbers of glibc's `mallopt`."""


def select_device(config: LearnerConfig, rank: int, fixed_shapes: bool) -> torch.device:
    """Returns the rank's device, and makes it this thread's current one. All ranks must see the same list of GPUs.

    Call it before anything else uses CUDA, which would take memory on the first GPU.
    """
    if config.device == "cpu":
        return torch.device("cpu")
    device = torch.device("cuda", rank)
    torch.cuda.set_device(device)
    torch.backends.cudnn.benchmark = fixed_shapes  # it times every algorithm anew for each shape that it meets
    return device


def pinned(batch: Batch, device: torch.device) -> Batch:
    """Returns the batch in memory from which the device can copy it while the CPU goes on."""
    if device.type != "cuda":
        return batch
    # Pinning uses the thread's current GPU, and in a new thread that is the first one, which may be another rank's.
    torch.cuda.set_device(device)
    return {name: tensor.pin_memory() for name, tensor in batch.items()}


def compute_dtype(config: LearnerConfig) -> torch.dtype:
    """Returns bf16 or fp32. `auto` needs hardware support for bf16, since emulating it is slower than fp32.

    Neither type needs loss scaling.
    """
    if config.precision != "auto":
        use_bf16 = config.precision == "bf16"
    elif config.device == "cuda":
        use_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        use_bf16 = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if use_bf16 else torch.float32


def tune_process(config: LearnerConfig) -> None:
    """Sets torch's threads, and the options of the memory allocator, for the whole process."""
    torch.set_num_threads(config.threads or 1)
    if config.device == "cpu" and platform.libc_ver()[0] == "glibc":
        # By default glibc hands each large tensor back to the kernel, and a third of a step goes on page faults.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
