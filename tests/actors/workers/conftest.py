from dataclasses import replace

import pytest

from tests.support.helpers import ROOT
from unrender.learner.starting_point import starting_point
from unrender.models.model_file import load_model


@pytest.fixture(scope="package")
def trained_model(drawing):
    """The shipped policy, without its value."""
    path = ROOT / "models" / "weights" / "drawing.safetensors"
    return replace(starting_point(drawing, {"value_width": 0}, 0, None, path).model, steps=load_model(path).steps)


@pytest.fixture(scope="package")
def untrained_model(drawing, trained_model):
    """The same network as `trained_model`, with random weights."""
    return replace(starting_point(drawing, trained_model.config, 0, None, None).model, steps=7)
