"""Reading cluster files, and refusing wrong ones."""

import re

import pytest

from tests.support.helpers import ROOT, unrender
from tests.support.language_files import loaded
from unrender.deploy.cluster_file import load_config, named_language
from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.languages.registry import BUILT_IN, DEFAULT_LANGUAGE, load_language
from unrender.models.network import network_config
from unrender.settings import Settings

BUILT_IN_FILES = sorted((ROOT / "deploy").glob("*.yaml"))


def language_of(path):
    """Returns the language that the file's comment tells the user to give, or else the one that the file names."""
    named = re.search(r"--language (\w+)", path.read_text())
    return load_language(named[1] if named else named_language(str(path)))


@pytest.mark.parametrize("path", BUILT_IN_FILES, ids=lambda path: path.name)
def test_built_in_files_are_found_by_name_and_by_path(path):
    assert load_config(path.name) == load_config(str(path)) == load_config(path.stem)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("path", BUILT_IN_FILES, ids=lambda path: path.name)
def test_built_in_files_suit_the_network_of_their_own_language(path, device):
    """The file is loaded with no language, so that no key is dropped before it is checked."""
    language, prefix = language_of(path), path.stem.partition("-")[0]
    assert language.name == (prefix if prefix in BUILT_IN else DEFAULT_LANGUAGE)
    config = load_config(str(path), [f"learner.device={device}"])
    assert network_config(language, config.model).width >= network_config(language, {}).width


def test_another_network_drops_the_files_keys_for_the_default_one(drawing, tmp_path):
    (path := tmp_path / "c.yaml").write_text("model: {width: 192, pair_width: 128}\nlearner: {batch_size: 64}")
    assert load_config(str(path), language=drawing) == load_config(str(path))
    config = load_config(str(path), language=load_language("grid"))
    assert config.model == {"width": 192}
    assert config.learner == load_config(str(path)).learner


@pytest.mark.parametrize(
    ("text", "overrides", "key"),
    [("model: {pair_width: 8}", ["model.pair_width=8"], "pair_width"), ("model: {widht: 8}", [], "widht")],
)
def test_an_overridden_or_misspelt_model_key_is_not_dropped_but_refused(tmp_path, text, overrides, key):
    (tmp_path / "c.yaml").write_text(text)
    grid = load_language("grid")
    config = load_config(str(tmp_path / "c.yaml"), overrides, grid)
    with pytest.raises(UnrenderError, match=rf"model\.{key}: unknown key"):
        network_config(grid, config.model)


def test_the_cpu_keeps_the_topology_and_gets_the_small_network(drawing):
    config = load_config("dual-3090.yaml", ["learner.device=cpu"])
    assert (config.explorers.count, config.learner.ranks, config.replay.shards) == (60, 2, 4)
    assert network_config(drawing, config.model) == network_config(drawing, {})
    assert load_config("dual-3090.yaml", ["model.width=96", "learner.device=cpu"]).model["width"] == 96


LAYERS = """
learner: {device: cuda, batch_size: 1, states_per_trace: 1, steps_per_call: 1, threads: 1, max_gradient_norm: 1}
on_cpu: {learner: {batch_size: 3, states_per_trace: 3, steps_per_call: 3}}
languages:
  grid:
    learner: {batch_size: 2, states_per_trace: 2, steps_per_call: 2, threads: 2}
    on_cpu: {learner: {batch_size: 4, states_per_trace: 4}}
"""


@pytest.mark.parametrize(
    ("name", "device", "expected"),
    [
        ("grid", "cpu", [5, 4, 3, 2, 1]),
        ("grid", "cuda", [5, 2, 2, 2, 1]),
        ("drawing", "cpu", [5, 3, 3, 1, 1]),
        ("drawing", "cuda", [5, 1, 1, 1, 1]),
    ],
)
def test_the_order_in_which_groups_win(tmp_path, name, device, expected):
    (path := tmp_path / "c.yaml").write_text(LAYERS)
    learner = load_config(str(path), [f"learner={{device: {device}, batch_size: 5}}"], load_language(name)).learner
    keys = ("batch_size", "states_per_trace", "steps_per_call", "threads", "max_gradient_norm")
    assert [getattr(learner, key) for key in keys] == expected


def test_a_language_file_has_the_group_of_its_name_and_a_near_miss_is_pointed_out(tmp_path, caplog):
    (path := tmp_path / "c.yaml").write_text("languages: {bars: {seed: 7}, gird: {seed: 8}, garden: {seed: 9}}")
    assert load_config(str(path), language=loaded(tmp_path)).seed == 7
    assert caplog.messages == ["The group languages.gird is not used; did you mean grid?"]


def test_keys_of_two_groups_must_agree_only_where_both_are_used(tmp_path):
    (path := tmp_path / "c.yaml").write_text(
        "learner: {device: cuda, ranks: 3, batch_size: 30}\non_cpu: {learner: {batch_size: 16}}\n"
        "languages: {grid: {learner: {ranks: 5}}}"
    )
    assert load_config(str(path)).learner.ranks == 3
    with pytest.raises(UnrenderError, match="multiple of ranks"):
        load_config(str(path), ["learner.device=cpu"])


def test_a_file_as_people_save_it(tmp_path):
    (tmp_path / "c.yaml").write_bytes(b"\xef\xbb\xbf---\r\nlearner:\r\n  learning_rate: 3e-4  # low\r\nreplay:\r\n")
    assert load_config(str(tmp_path / "c.yaml")).learner.learning_rate == 0.0003


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("explorers: {cuont: 3}", r"explorers.cuont: unknown key; did you mean explorers.count\?"),
        ("explorers: {count: many}", "explorers.count: .*'many'"),
        ("explorers: {count: 0}\nlearner: {device: tpu}", "(?s)explorers.count: .*learner.device: .*'tpu'"),
        ("learner: 2", "learner: must be a group"),
        ("learner: {ranks: 3}", r"batch_size \(16\) must be a multiple of ranks \(3\)"),
        ("mode: serial\nlearner: {ranks: 2}", "needs learner.ranks=1"),
        ("seed: 1\nseed: 2", "line 2, column 1: seed is given twice"),
        ("learner:\n\tranks: 2", "line 2, column 1"),
        ("- seed", "group of keys"),
        ("# nothing", "it is empty"),
        ("seed: " + "[" * 5000, "nested deeper"),
        ("a: &a [1]\nb: [*a, *a]", "aliases"),
        ("seed: !!python/name:os.getcwd", "constructor"),
        ("learner: {device: cuda}\non_cpu: {sed: 1}", "sed: unknown key"),
        ("language: mine.py", "language: must be a language's name, not 'mine.py'; only --language"),
        ("on_cpu: {language: grid}", "on_cpu.language: .* top level only"),
        ("languages: {grid: {language: shape}}", "languages.grid.language: .* top level only"),
        ("languages: [grid]", "languages: must be a group"),
        ("languages: {grid: 3}", "languages.grid: must be a group"),
        ("languages: {mine.py: {}}", "'mine.py' is not a language's `name`"),
        ("languages: {mine: {sed: 1}}", r"languages.mine.sed: unknown key; did you mean languages.mine.seed\?"),
        ("languages: {grid: {on_cpu: {seed: -1}}}", "languages.grid.on_cpu.seed: "),
        ("languages: {grid: {model: {pair_width: 8}}}", "languages.grid: model.pair_width: unknown key"),
        ("languages: {grid: {on_cpu: {model: {width: 3}}}}", "languages.grid.on_cpu: model.width: "),
        ("languages: {shape: {options: {up: w}}}", "languages.shape.options.up: must be one of"),
        ("replay: {url: 'redis://:sec/ret@host'}", "replay.url: percent-encode[^@]*$"),
        ("replay: {url: 'http://:secret@host'}", "replay.url: must start with redis://[^@]*$"),
    ],
)
def test_a_wrong_file_is_refused_with_the_key(tmp_path, text, cause):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UnrenderError, match=cause):
        load_config(str(tmp_path / "c.yaml"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cluster", "local.yaml", "--set", "learner.rank=2"], "learner.rank: unknown key"),
        (["--cluster", "local.yaml", "--set", "model.widht=2"], "did you mean model.width"),
        (["--cluster", "local.yaml", "--set", "seed"], "KEY=VALUE"),
        (["--cluster", "local.yaml", "--language", "latin"], "the languages are: drawing"),
        (["--cluster", "quad.yaml"], "diagram.yaml, drawing-value.yaml, drawing.yaml, dual-3090.yaml"),
        (["--cluster", "dual-3090.yaml", "--set", "learner.ranks=64"], "--set learner.device=cpu"),
    ],
)
def test_a_wrong_launch_is_refused_before_anything_starts(tmp_path, arguments, cause):
    result = unrender("train", *arguments, status=1, cwd=tmp_path)
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_every_key_is_in_the_manual(drawing):
    manual = (ROOT / "docs" / "configuration.md").read_text()
    groups = {name: field.default for name, field in Config.model_fields.items()} | {
        "model": network_config(drawing, {})
    }
    for name, group in groups.items():
        for key in [f"{name}.{key}" for key in type(group).model_fields] if isinstance(group, Settings) else [name]:
            assert f"| `{key}` |" in manual


@pytest.mark.parametrize(
    "inner",
    ["on_cpu:\n  {}:\n", "languages:\n  drawing:\n    {}:\n", "languages:\n  drawing:\n    on_cpu:\n      {}:\n"],
)
@pytest.mark.parametrize("group", ["learner", "model"])
def test_a_group_whose_keys_are_all_commented_out_changes_nothing(tmp_path, inner, group):
    path = tmp_path / "c.yaml"
    path.write_text("learner: {batch_size: 64}\nmodel: {width: 48}\n" + inner.format(group) + "        # key: 1\n")
    config = load_config(str(path))
    assert (config.learner.batch_size, config.model) == (64, {"width": 48})
    assert load_config(str(path), ["learner=null"]).learner.batch_size == 16


@pytest.mark.parametrize(
    ("keys", "overrides", "rates"),
    [
        ("", [], (0.00003, 0.0001)),
        ("", ["explorers.data=labelled"], (0.00045, 0.0015)),
        ("", ["adapt.folder=inputs"], (0.00045, 0.0015)),
        ("fine_tuning_share: 1", ["adapt.folder=inputs"], (0.003, 0.01)),
        ("learning_rate: 0.002", [], (0.002, 0.0001)),
        ("learning_rate: 0.002, fine_tuning_share: 0.5", [], (0.001, 0.005)),
        ("learning_rate: 0.002", ["learner.fine_tuning_share=0.5"], (0.001, 0.005)),
        ("fine_tuning_share: 0.5", ["learner.matrix_learning_rate=0.004"], (0.0015, 0.004)),
    ],
)
def test_fine_tuning_lowers_the_rates_unless_they_are_given_alone(tmp_path, keys, overrides, rates):
    (path := tmp_path / "c.yaml").write_text(f"learner: {{{keys}}}")
    learner = load_config(str(path), overrides).for_fine_tuning().learner
    assert (learner.learning_rate, learner.matrix_learning_rate) == rates


@pytest.mark.parametrize("path", sorted((ROOT / "deploy").glob("*.yaml")), ids=lambda path: path.name)
def test_a_built_in_file_lowers_its_rates_for_init_unless_it_is_written_for_that(path):
    config = load_config(str(path))
    share = 1 if "`--init`" in path.read_text() else 0.01
    rates = [(c.learner.learning_rate, c.learner.matrix_learning_rate) for c in (config, config.for_fine_tuning())]
    assert rates[1] == pytest.approx([share * rate for rate in rates[0]])
