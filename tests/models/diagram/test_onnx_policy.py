"""ONNX Runtime and torch give the same, on the shipped model and on a user's own."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.support.diagrams import diagram, samples
from tests.support.helpers import ROOT, same_arrays
from unrender.api.loading import load_policy
from unrender.cli import runs
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.matching import compare
from unrender.models import model_file
from unrender.models.diagram.onnx_policy import DiagramOnnxPolicy
from unrender.models.model_file import load_model, save_model
from unrender.models.network import Network
from unrender.search.solver import Solver

SHIPPED = ROOT / "models" / "weights" / "diagram.safetensors"
STALE = f"the graphs are not those of the torch modules; run `unrender export {SHIPPED} -o {SHIPPED}`"


def random_arguments(function, length, rng):
    """Like the function's examples, with about that length along each free axis, and with negative strides."""
    for example in function.examples:
        shape = [length + 32 * axis if axis in function.free_axes else n for axis, n in enumerate(example.shape)]
        if example.dtype == torch.uint8:
            yield rng.integers(0, 256, shape, np.uint8)[::-1]
        else:
            values = rng.standard_normal(shape, np.float32)[::-1]
            yield values > -1 if example.dtype == torch.bool else values


def assert_same_functions(policy, network):
    assert isinstance(policy, DiagramOnnxPolicy), STALE
    rng = np.random.default_rng(0)
    for name, function in network.inference_functions().items():
        for length in (32, 160) if name == "encode" else (0, 1, 50):
            arguments = list(random_arguments(function, length, rng))
            ours, theirs = (getattr(way.inference, name)(*arguments) for way in (policy, network))
            for found, expected in zip(ours, theirs, strict=True) if name == "encode" else [(ours, theirs)]:
                is_probability = ((expected >= 0) & (expected <= 1)).all()  # the small ones count too
                tolerance = 1e-30 if is_probability else 1e-3
                np.testing.assert_allclose(found, expected, 2e-3, tolerance, err_msg=f"{name}: {STALE}", strict=True)


def test_the_shipped_graphs_compute_what_the_modules_do(shipped):
    assert_same_functions(load_policy("diagram", None)[1], shipped)


def test_both_find_the_same_figure(shipped):
    (example,) = samples(1)
    ours, theirs = (
        Solver(diagram.for_scoring(), policy, simulations=2).solve(example.problem)[0]
        for policy in (load_policy("diagram", None)[1], shipped)
    )
    assert len(ours.program) == len(theirs.program) > 3
    assert compare(Figure.of(ours.program), Figure.of(theirs.program)).is_whole
    assert ours.fit == pytest.approx(theirs.fit, abs=1e-3)


def test_the_graphs_hold_neither_the_weights_nor_a_path():
    model = load_model(SHIPPED)
    graphs = b"".join(model.graphs.values())
    assert 0 < len(graphs) < sum(array.nbytes for array in model.weights.values()) / 20
    assert b".py" not in graphs


def test_torch_runs_a_model_with_no_graphs_or_with_those_of_another_version(tmp_path, monkeypatch):
    model = load_model(SHIPPED)
    save_model(tmp_path / "without", replace(model, graphs={}))
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "GRAPHS_VERSION", model_file.GRAPHS_VERSION + 1)
        save_model(tmp_path / "newer", model)
    assert all(isinstance(load_policy(None, tmp_path / name)[1], Network) for name in ("without", "newer"))


@pytest.mark.slow
def test_an_export_adds_graphs_to_a_stored_model_of_another_size(tmp_path):
    path = shutil.copy(ROOT / "tests" / "stored" / "v1" / "diagram.safetensors", tmp_path / "own.safetensors")
    before = load_model(path)
    runs.export(path, path)
    after = load_model(path)
    assert before.config == after.config != load_model(SHIPPED).config
    kept = [name for name, array in before.weights.items() if array.shape == after.weights[name].shape]
    assert kept and same_arrays(*({name: model.weights[name] for name in kept} for model in (before, after)))
    runs.export(path, path)
    assert same_arrays(after.weights, load_model(path).weights)
    assert_same_functions(load_policy(None, path)[1], before.network(diagram).eval())
