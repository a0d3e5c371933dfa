"""How `unrender train` finds its language, the language's options, and the network's size."""

import pytest
import yaml

from tests.support.helpers import ROOT, TINY, unrender
from tests.support.language_files import WITH_DATA, written
from tests.support.runs import newest_checkpoint
from unrender.actors.launch import Launch
from unrender.deploy.cluster_file import load_config
from unrender.errors import UnrenderError
from unrender.languages.registry import BUILT_IN, load_language
from unrender.learner.starting_point import starting_point
from unrender.models.model_file import load_model

QUICK = [*TINY[1:], "mode=serial", "learner={device: cpu, ranks: 1}", "evaluator.problems=0", "explorers.count=1"]


def train(folder, cluster, *arguments, steps=2, status=0):
    settings = [f"--set={setting}" for setting in (*QUICK, f"schedule={{minutes: null, steps: {steps}}}")]
    return unrender("train", "--cluster", cluster, *settings, *arguments, cwd=folder, status=status)


def test_a_recipe_trains_its_own_language_and_so_does_the_config_of_its_run(tmp_path):
    train(tmp_path, "grid.yaml", "--set=model={width: 16, blocks: 0}")
    assert newest_checkpoint(tmp_path / "runs" / "grid").model.language == "grid"
    unrender("train", "--cluster", "runs/grid/config.yaml", "--set=schedule.steps=4", cwd=tmp_path)
    assert newest_checkpoint(tmp_path / "runs" / "grid").progress.step == 4


def test_the_flag_wins_over_the_recipe_and_the_run_records_the_options(tmp_path):
    language = ["--language", written(tmp_path, more=WITH_DATA.format(result="self"))]
    train(tmp_path, "grid.yaml", *language, "--tall")
    recorded = tmp_path / "runs" / "bars" / "config.yaml"
    assert yaml.safe_load(recorded.read_text()).items() >= {"language": "bars", "options": {"tall": True}}.items()
    assert "--language FILE.py" in train(tmp_path, recorded, status=1).stderr
    assert "options" not in train(tmp_path, recorded, *language, steps=4).stderr.replace(str(tmp_path), "")
    changed = train(tmp_path, "grid.yaml", *language, steps=6).stderr
    assert "options.tall was true and is now unset" in " ".join(changed.split())


@pytest.mark.parametrize("name", ["bars.py", "bars"])
def test_a_cluster_file_cannot_have_a_file_run(tmp_path, name):
    written(tmp_path, more="\nopen('ran', 'w')\n")
    (tmp_path / "c.yaml").write_text(f"language: {name}")
    assert "--language" in train(tmp_path, "c.yaml", status=1).stderr
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_gives_the_size_in_place_of_the_file(tmp_path):
    train(tmp_path, "dual-3090.yaml", "--language=grid", "--set=model={width: 24, blocks: 0}")
    resumed = train(tmp_path, "dual-3090.yaml", "--language=grid", steps=4)
    assert "model.width=24" in resumed.stderr
    checkpoint = newest_checkpoint(tmp_path / "runs" / "grid")
    assert (checkpoint.progress.step, checkpoint.model.config) == (4, {"width": 24, "blocks": 0})


@pytest.mark.parametrize("name", BUILT_IN)
def test_shipped_weights_give_the_size_unless_an_override_contradicts_them(tmp_path, name):
    language, shipped = load_language(name), ROOT / "models" / "weights" / f"{name}.safetensors"
    config, size = load_config("dual-3090.yaml", [], language), load_model(shipped).config
    assert config.model["width"] != size["width"]
    start = starting_point(language, config.model, 0, None, shipped, config.model_keys_from_file)
    assert start.model.config["width"] == size["width"]
    Launch(language, config, tmp_path, init=shipped).plan()
    overridden = load_config("dual-3090.yaml", [f"model.width={config.model['width']}"], language)
    with pytest.raises(UnrenderError, match=rf"its model\.width is {size['width']}, not"):
        Launch(language, overridden, tmp_path, init=shipped).plan()
