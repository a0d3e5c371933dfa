"""Hands NumPy arrays to torch."""

from collections.abc import Mapping

import torch
from torch import Tensor

from unrender.arrays import Array


def as_tensors(arrays: Mapping[str, Array]) -> dict[str, Tensor]:
    """CPU tensors that share the arrays' memory."""
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
