import pytest

from benchmarks.paper import table3
from tests.support.helpers import ROOT, sketch
from unrender.languages.drawing.language import Drawing

ONE_STEP = [
    "schedule={minutes: null, steps: 1}",
    "replay.min_traces=2",
    "learner.batch_size=2",
    "explorers.traces_per_call=2",
]


@pytest.mark.slow
def test_the_command_writes_every_row(tmp_path, monkeypatch):
    models = [model._replace(stages=[[*stage, *ONE_STEP] for stage in model.stages]) for model in table3.MODELS]
    monkeypatch.setattr(Drawing, "max_statements", 3)
    monkeypatch.setattr(table3, "MODELS", models)
    (data := tmp_path / "data").mkdir()
    sketch(data / "a.png")
    (data / "a.json").write_text((ROOT / "examples/sketch.json").read_text())
    table3.main(["--out", str(tmp_path), "--data", str(data), "--scenes=1", "--simulations=1"])
    header, _, *lines = (tmp_path / "table3.md").read_text().split("\n\n")[0].splitlines()
    assert "hand top-100" in header
    assert [line.split(" | ")[0] for line in lines] == [f"| {model.name}" for model in models]
    assert "| 4 programs |" in lines[2]
    assert (tmp_path / "table3.png").read_bytes().startswith(b"\x89PNG")
