import pytest

from unrender.api.loading import load_policy


@pytest.fixture(scope="session")
def shipped():
    """The network with the shipped weights. Tests must not train it."""
    return load_policy("diagram", None)[1]
