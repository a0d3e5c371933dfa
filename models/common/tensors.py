"""Hands NumPy arrays to torch, and keeps tensors in their own precision."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor

from unrender.arrays import Array


def as_tensors(arrays: Mapping[str, Array]) -> dict[str, Tensor]:
    """CPU tensors that share the arrays' memory."""
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def without_autocast(device: torch.device) -> AbstractContextManager[object]:
    """Turns off the learner's bf16 on that device, if it is of a kind that has autocast."""
    return torch.autocast(device.type, enabled=False) if torch.amp.is_autocast_available(device.type) else nullcontext()
