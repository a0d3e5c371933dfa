"""The parts of a network that batch workers and an install without torch rely on."""

import subprocess
import sys

SCRIPT = """
import pkgutil, sys
import numpy as np
from unrender.languages.registry import load_language
from unrender.search.traces import guided_trace

for name, folder, prefix in [("drawing", "default", "Modular"), ("grid", "grid", "Grid"), ("shape", "shape", "Shape")]:
    config, maker, _ = (
        pkgutil.resolve_name(f"unrender.models.{folder}.{module}:{prefix}{kind}")
        for module, kind in [("config", "Config"), ("batches", "Batches"), ("policy", "Episode")]
    )
    language, rng = load_language(name), np.random.default_rng(0)
    batch = maker(language, config()).batch([guided_trace(language, language.sample(rng), 1, rng)], 2, rng)
    assert batch and all(isinstance(array, np.ndarray) for array in batch.values()), name
    assert "torch" not in sys.modules, name
"""


def test_batches_are_made_and_policies_are_imported_without_torch():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=300)
