"""Data-parallel training over several ranks. All ranks run on one machine and talk over loopback."""

import os
import sys
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

from unrender.learner.config import LearnerConfig


@dataclass(frozen=True)
class RankInfo:
    """What one rank needs in order to find the others."""

    rank: int
    rendezvous_file: Path
    """A file that does not exist yet. It is the same for all ranks, and new each time that they start."""
    timeout_seconds: float
    """The longest that a rank waits for the others."""


def data_parallel(network: nn.Module, config: LearnerConfig, rank_info: RankInfo) -> nn.Module:
    """Waits for the other ranks, and returns the network wrapped so that its gradients are averaged over all."""
    if config.ranks == 1 and not config.force_ddp:
        return network
    for library in ("GLOO", "NCCL"):
        os.environ.setdefault(f"{library}_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    # With NCCL's own default, two RTX 3090s that lack peer access can fail with CUDA error 217
    # (https://github.com/NVIDIA/nccl/issues/1838). At 0, they exchange gradients through /dev/shm.
    os.environ.setdefault("NCCL_CUMEM_HOST_ENABLE", "0")
    if distributed.is_initialized():  # a serial run builds each of its learners in the same process
        distributed.destroy_process_group()
    distributed.init_process_group(
        "cpu:gloo,cuda:nccl" if config.device == "cuda" else "gloo",
        store=distributed.FileStore(str(rank_info.rendezvous_file), config.ranks),  # type: ignore[attr-defined]
        rank=rank_info.rank,
        world_size=config.ranks,
        timeout=timedelta(seconds=rank_info.timeout_seconds),
    )
    # A batch may hold no call of some function. Its module then gets the other ranks' gradient, or none.
    return DistributedDataParallel(network, find_unused_parameters=True, forward_sync_buffers=False)


def all_ranks_ready(ready: bool, config: LearnerConfig) -> bool:
    """Whether every rank is ready. One that stepped alone would wait for the others until it timed out."""
    if config.ranks == 1:
        return ready
    flag = torch.tensor(int(ready))
    distributed.all_reduce(flag, distributed.ReduceOp.MIN)
    return bool(flag)
