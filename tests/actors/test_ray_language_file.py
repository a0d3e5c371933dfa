"""A language file on real Ray workers."""

import pytest

from benchmarks.runs import Run, kill
from tests.support.helpers import TINY
from tests.support.language_files import OWN_NETWORK, written

pytestmark = [pytest.mark.ray, pytest.mark.slow]


def test_restarted_workers_run_the_code_of_the_launch(tmp_path):
    ink = tmp_path / "ink.py"
    ink.write_text("FULL = 255")
    from_beside = ("canvas[-height:, x] = 255", "import ink; canvas[-height:, x] = ink.FULL")
    in_batchers = OWN_NETWORK.replace("Tiny(Network):", "Tiny(Network):\n            batch_needs_weights = False\n")
    path = written(tmp_path, from_beside, more=in_batchers, name="colorsys.py")
    settings = [*TINY[1:], "explorers.count=1", "explorers.network_share=0", "schedule.minutes=60"]
    settings.append("learner.batchers=1")
    # A Run takes no --language, so a shell adds it. The file has the name of a module that workers import.
    prefix = ["sh", "-c", 'cd "$0" && exec "$@" --language colorsys.py', str(tmp_path)]
    with Run(tmp_path / "run", "local.yaml", *settings, prefix=prefix) as run:
        run.until(lambda line: "solve_rate" in line, "all to work", 300)
        ink.unlink()
        for role, change in (("explorer", lambda: path.write_text("1 / 0")), ("learner", path.unlink)):
            change()
            kill(run.workers(role))
            lost = run.until(lambda line, role=role: line["restarts_total"][role], f"the {role} to be missed")
            run.until(lambda line, lost=lost: line["step"] > lost["step"] + 20, f"steps after losing the {role}")
        (explorer,) = run.workers("explorer")
        assert not any("libtorch" in mapping.path for mapping in explorer.memory_maps())
        assert sum(run.lines()[-1]["restarts_total"].values()) == 2
    assert not (tmp_path / "__pycache__").exists()
