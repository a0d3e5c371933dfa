"""The choice of a GPU, with the calls that need one replaced."""

from concurrent.futures import ThreadPoolExecutor
from threading import local

import pytest
import torch

from unrender.learner import hardware
from unrender.learner.config import LearnerConfig

TWO_GPUS = LearnerConfig(device="cuda", ranks=2)


@pytest.fixture
def current(monkeypatch):
    """Its `device` is the current GPU, which CUDA keeps for each thread."""
    current = local()
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: setattr(current, "device", device))
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", False)
    return current


@pytest.mark.parametrize("rank", [0, 1])
def test_each_rank_selects_its_own_gpu(current, rank):
    assert hardware.select_device(TWO_GPUS, rank, fixed_shapes=False) == current.device == torch.device("cuda", rank)


def test_cudnn_times_its_algorithms_only_for_fixed_shapes(current):
    for fixed_shapes in (True, False):
        hardware.select_device(TWO_GPUS, 0, fixed_shapes)
        assert torch.backends.cudnn.benchmark == fixed_shapes


def test_another_thread_pins_memory_for_the_gpu_of_the_rank(current, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda _: getattr(current, "device", torch.device("cuda", 0)))
    device = hardware.select_device(TWO_GPUS, 1, fixed_shapes=False)
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(hardware.pinned, {"size": torch.ones(1)}, device).result() == {"size": device}
