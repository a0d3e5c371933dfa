"""What a step must be like to keep a GPU busy, checked for every network with no GPU.

The meta device has shapes and no values. So whatever would make the CPU wait for a GPU's values is an error there.
"""

from contextlib import nullcontext
from importlib import import_module

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tests.support.helpers import ROOT, traces
from tests.support.language_files import loaded
from tests.support.networks import seeded_network
from unrender.languages.registry import load_language
from unrender.learner import hardware
from unrender.learner.checkpoint import Checkpoint, Checkpoints, Progress
from unrender.learner.config import LearnerConfig
from unrender.learner.learner import Learner
from unrender.learner.ranks import RankInfo
from unrender.models.model_file import Model, load_model
from unrender.replay.buffer import ReplayBuffer
from unrender.search.traces import candidate_trace

META = torch.device("meta")


class NoCpuTensors(TorchDispatchMode):
    """Refuses an operation that takes or gives a CPU tensor other than a scalar. The meta device lets some pass."""

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        tensors = [leaf for leaf in tree_leaves((args, kwargs, result)) if isinstance(leaf, torch.Tensor)]
        assert all(tensor.is_meta or not tensor.dim() for tensor in tensors), f"{func} uses the CPU"
        return result


class NoUploads(TorchFunctionMode):
    """Refuses to make a tensor from Python's values. A GPU must finish all its work before it can take them."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        assert func not in (torch.tensor, torch.as_tensor, torch.Tensor.new_tensor), f"{func} copies from the CPU"
        if func in (torch.Tensor.__getitem__, torch.Tensor.__setitem__):
            indices = args[1] if isinstance(args[1], tuple) else [args[1]]
            assert not any(isinstance(index, list | np.ndarray) for index in indices), "an index is on the CPU"
        return func(*args, **(kwargs or {}))


class Float32AsOnCuda(TorchFunctionMode):
    """CUDA's autocast runs these in float32 where the CPU's does not, so other types meet in the layers after them."""

    NAMES = ("layer_norm", "softmax", "log_softmax", "logsumexp", "sum", "cumsum", "exp", "log", "pow", "norm")

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func.__name__ in self.NAMES and args[0].dtype == torch.bfloat16:
            args = args[0].float(), *args[1:]
        return func(*args, **(kwargs or {}))


@pytest.fixture(scope="module", params=["drawing", "plain", "grid", "shape", "diagram"])
def case(request, tmp_path_factory):
    """A network, and a batch for all its heads. The diagram's chooser has rows only if the maps are trained."""
    if request.param == "plain":
        network = seeded_network(loaded(tmp_path_factory.mktemp("language")), {})
    else:
        language = load_language(request.param)
        shipped = load_model(ROOT / "models" / "weights" / f"{request.param}.safetensors").network(language)
        keys = {key: value for key, value in shipped.config.model_dump().items() if key not in shipped.training_keys}
        network = seeded_network(language, keys)
        network.load_weights(shipped.weights())
    some_traces, rng = traces(network.language, 2), np.random.default_rng(0)
    if network.guide_share(network.config):
        some_traces = [candidate_trace(network.guide(trace.example, rng), 1) for trace in some_traces]
    batch = network.batch(some_traces, 2, rng)
    assert request.param != "diagram" or {"planes", "patches", "node_targets", "edge_targets"} <= batch.keys()
    return network, batch


def test_a_step_stays_on_the_device_and_never_waits_for_it(case, tmp_path, monkeypatch):
    network, batch = case
    monkeypatch.setattr(hardware, "select_device", lambda *_: META)
    # Fused AdamW runs on the meta device, but does not list it.
    monkeypatch.setattr(import_module("torch.optim.adam"), "_device_dtype_check_for_fused", lambda _: None)
    model = Model(network.language.name, network.config.model_dump(), network.weights(), steps=0)
    Checkpoints(tmp_path).save(Checkpoint(model, optimizer={}, progress=Progress("run")))
    config, rank_info = LearnerConfig(precision="fp32"), RankInfo(0, tmp_path / "rendezvous", 60)
    learner = Learner(network.language, config, Checkpoints(tmp_path), ReplayBuffer([]), rank_info, 0, prefetch=False)
    learner.step(batch, 1.0)  # the first step may copy constant tables to the device
    on_device = {name: tensor.to(META) for name, tensor in batch.items()}
    with NoCpuTensors(), NoUploads():
        losses = learner.step(on_device, 1.0)
    assert all(tensor.is_meta for tensor in (losses.total, *losses.heads.values()))


@torch.no_grad()
@pytest.mark.parametrize("rules", [nullcontext, Float32AsOnCuda])
def test_losses_stay_in_float32_under_autocast(case, rules):
    network, batch = case
    with torch.autocast("cpu", torch.bfloat16), rules():
        losses = network(batch)
    for name, tensor in {"total": losses.total, **losses.heads}.items():
        assert tensor.dtype == torch.float32, name
    assert float(losses.total) == pytest.approx(float(network(batch).total), rel=0.1)
