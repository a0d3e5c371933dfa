"""Older and smaller weights in today's network."""

import json

import numpy as np
import pytest
import torch

from tests.support.diagrams import diagram
from tests.support.helpers import ROOT
from unrender.models.diagram import channels, patches
from unrender.models.diagram.candidates.features import END_FEATURES, FIRST_SHAPES, VALUE_FEATURES
from unrender.models.model_file import load_model
from unrender.models.network import build_network

V1 = ROOT / "tests" / "stored" / "v1"
PLANES = (torch.arange(64 * 64 * 2) % 251).to(torch.uint8).reshape(1, 64, 64, 2)
FIRST_SOLID_SHAPES = len(FIRST_SHAPES) - 1


@pytest.fixture(scope="module")
def migrated():
    return load_model(V1 / "diagram.safetensors").network(diagram).eval().requires_grad_(False)


def with_noise_in_new_columns(width, old_columns):
    features = torch.randn(width)
    features[old_columns] = torch.linspace(-1, 1, len(old_columns))
    return features


def test_a_stored_model_gives_the_same_outputs_whatever_its_new_inputs(migrated):
    fine, coarse = (level.mean((0, 1, 2)) for level in migrated.mapper(PLANES))
    (looks,) = migrated.looker(PLANES[:, :48, :48], torch.tensor([[3.0, 4.0]]))
    node, edge, width = migrated.chooser.node, migrated.chooser.edge, END_FEATURES.width
    outputs = [
        fine[: channels.DIVIDER],
        coarse[: channels.SHAPE.start + FIRST_SOLID_SHAPES],
        coarse[channels.STYLE],
        looks[:FIRST_SOLID_SHAPES],
        looks[patches.STYLE_LOGITS.start : patches.ROUNDED_LOGITS.stop],
        node(with_noise_in_new_columns(node[0].in_features, np.r_[:50])),
        edge(
            with_noise_in_new_columns(edge[0].in_features, np.r_[:38, width : width + 38, 2 * width : 2 * width + 43])
        ),
    ]
    assert torch.cat(outputs).tolist() == pytest.approx(json.loads((V1 / "diagram-outputs.json").read_text()), abs=1e-3)


def test_it_sees_none_of_what_it_never_learned(migrated):
    fine, coarse = migrated.mapper(PLANES)
    (looks,) = migrated.looker(PLANES[:, :48, :48], torch.tensor([[3.0, 4.0]]))
    assert fine[..., channels.DIVIDER :].sigmoid().max() < 0.01
    assert coarse[..., channels.SHAPE].argmax(-1).max() < FIRST_SOLID_SHAPES
    assert not coarse[..., channels.SIZE_FACTOR].any() and not looks[patches.SIDE_SHIFTS].any()
    assert migrated.inference.node_values(np.ones((3, VALUE_FEATURES.width), np.float32)).min() > -1e-3


def test_a_network_that_grows_computes_the_same_and_its_new_blocks_can_learn(migrated):
    larger = build_network(diagram, {**migrated.config.model_dump(), "blocks": migrated.config.blocks + 1})
    larger.grow_from(migrated)
    outputs = larger.mapper(PLANES)
    assert all(map(torch.allclose, outputs, migrated.mapper(PLANES)))
    outputs[0].sum().backward()
    assert larger.mapper.fine[-1][-1].weight.grad.any()
