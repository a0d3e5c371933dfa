"""The shared memory through which a batcher process hands a batch to its rank."""

import mmap
import os
import tempfile
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from unrender.arrays import Array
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
    offset = 0
    for tensor in batch.values():
        remaining = _bytes_of(tensor.detach().contiguous())
        while remaining.size:
            written = os.pwrite(descriptor, remaining.data, offset)
            offset, remaining = offset + written, remaining[written:]
    return {name: (tensor.dtype, tuple(tensor.shape)) for name, tensor in batch.items()}


class BatchReader:
    """It keeps the file mapped, since copying from a mapping takes less CPU time than reading the file."""

    def __init__(self, descriptor: int, pin_memory: bool) -> None:
        self._descriptor = descriptor
        self._pin_memory = pin_memory
        self._mapped: Array = np.zeros(0, np.uint8)

    def read(self, layout: Layout) -> Batch:
        """Returns a copy, so that the batcher may go on. For a GPU it is the copy into pinned memory that it needs."""
        batch, offset = {}, 0
        for name, (dtype, shape) in layout.items():
            batch[name] = tensor = torch.empty(shape, dtype=dtype, pin_memory=self._pin_memory)
            if (end := offset + tensor.nbytes) > self._mapped.size:
                self._mapped = np.frombuffer(mmap.mmap(self._descriptor, 0, access=mmap.ACCESS_READ), np.uint8)
            _bytes_of(tensor)[:] = self._mapped[offset:end]  # NumPy releases the GIL for this
            offset = end
        return batch


def _bytes_of(contiguous: Tensor) -> Array:
    return contiguous.as_strided((contiguous.numel(),), (1,)).view(torch.uint8).numpy()
