"""The shared memory through which a batcher process hands a batch to its rank."""

import os
import tempfile
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor

from unrender.models.network import Batch

Layout: TypeAlias = dict[str, tuple[torch.dtype, tuple[int, ...]]]
"""The type and shape of each tensor of a batch, in the order in which their bytes lie in the file."""


def create_batch_file() -> int:
    """Returns the descriptor of a file with no name, which goes away with the last process that has it open.

    On Linux it is memory that does not count against the size of /dev/shm, which is 64 MB in a Docker container.
    """
    if hasattr(os, "memfd_create"):
        return os.memfd_create("unrender-batch")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def write_batch(descriptor: int, batch: Batch) -> Layout:
    """Overwrites the last batch, so the file never grows beyond the largest one."""
    _transfer(os.pwritev, descriptor, [tensor.detach().contiguous() for tensor in batch.values()])
    return {name: (tensor.dtype, tuple(tensor.shape)) for name, tensor in batch.items()}


def read_batch(descriptor: int, layout: Layout, pin_memory: bool) -> Batch:
    """Returns a copy, so that the batcher may go on. For a GPU this is the copy into pinned memory that it needs."""
    batch = {name: torch.empty(shape, dtype=dtype, pin_memory=pin_memory) for name, (dtype, shape) in layout.items()}
    _transfer(os.preadv, descriptor, list(batch.values()))
    return batch


def _transfer(move: Callable[[int, list[Any], int], int], descriptor: int, tensors: list[Tensor]) -> None:
    """Reads or writes the contiguous tensors end to end. The system calls release the GIL."""
    offset = 0
    for tensor in tensors:
        remaining = tensor.as_strided((tensor.numel(),), (1,)).view(torch.uint8).numpy()
        while remaining.size:
            if not (moved := move(descriptor, [remaining], offset)):
                raise EOFError("the batch is shorter than its layout")
            offset, remaining = offset + moved, remaining[moved:]
