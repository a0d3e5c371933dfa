import pytest

from tests.support.adapting import BARS_WITH_REFINER
from tests.support.language_files import loaded


@pytest.fixture(scope="package")
def bars(tmp_path_factory):
    return loaded(tmp_path_factory.mktemp("language"), more=BARS_WITH_REFINER)
