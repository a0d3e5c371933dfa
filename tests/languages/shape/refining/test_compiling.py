"""The cache of machine code only saves time, so none of its faults may stop a solve."""

import errno
import runpy

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from unrender.languages.shape.refining.compiling import compiled


@pytest.fixture
def adder(tmp_path, monkeypatch):
    """Makes a compiled function that adds a constant, anew each time, as a new process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def make(amount):
        (tmp_path / "source.py").write_text(f"def add(x):\n    return x + {amount}\n")
        return compiled(runpy.run_path(str(tmp_path / "source.py"), run_name=__name__)["add"])

    return make


def test_a_full_disk_stops_nothing_and_leaves_no_stale_code(adder, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert adder(1)(1) == 2
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", full)
        assert adder(20)(1) == 21
    assert adder(20)(1) == 21


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_cache_that_was_cut_short_is_made_again(adder, tmp_path, pattern):
    adder(1)(1)
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:9])
    assert adder(1)(1) == 2
    assert (add := adder(1))(1) == 2 and add.stats.cache_hits
