"""Sets up the learner's process for its device."""

import ctypes
import platform

import torch

from unrender.learner.config import LearnerConfig

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
"""Parameter numbers of glibc's `mallopt`."""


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
    """Sets torch's threads, and the options of cuDNN or of the memory allocator, for the whole process."""
    torch.set_num_threads(config.threads or 1)
    torch.backends.cudnn.benchmark = config.device == "cuda"  # the convolutions' shapes never change
    if config.device == "cpu" and platform.libc_ver()[0] == "glibc":
        # By default glibc hands each large tensor back to the kernel, and a third of a step goes on page faults.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
