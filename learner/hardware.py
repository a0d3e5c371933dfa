"""Sets up the learner's process for its device."""

import ctypes
import platform

import torch
from unrender.learner.config import LearnerConfig

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def compute_dtype(config: LearnerConfig) -> torch.dtype:
    """Emulated bf16 is slower than fp32, so `auto` asks for the real thing. bf16 needs no loss scaling."""
    if config.precision != "auto":
        wanted = config.precision == "bf16"
    elif config.device == "cuda":
        wanted = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        wanted = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if wanted else torch.float32


def tune_process(config: LearnerConfig) -> None:
    torch.set_num_threads(config.threads or 1)
    torch.backends.cudnn.benchmark = config.device == "cuda"  # the convolutions' shapes never change
    if config.device == "cpu" and platform.libc_ver()[0] == "glibc":
        # By default glibc hands each large tensor back to the kernel, and a third of a step goes on page faults.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)
