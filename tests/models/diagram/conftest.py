import pytest

from tests.support.diagrams import diagram
from tests.support.helpers import ROOT
from unrender.models.model_file import load_model


@pytest.fixture(scope="session")
def shipped():
    """The torch network with the shipped weights. Tests must not train it."""
    return load_model(ROOT / "models" / "weights" / "diagram.safetensors").network(diagram).eval()
