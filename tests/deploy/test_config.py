"""Cluster files, and fitting them to a machine."""

import re

import pytest
from unrender.deploy.cluster_file import load_config
from unrender.deploy.config import Config
from unrender.deploy.machine import Machine
from unrender.deploy.plan import make_plan
from unrender.models.default.config import ModularConfig
from unrender.models.network import network_config

from tests.support.helpers import ROOT, unrender
from unrender.errors import UnrenderError
from unrender.languages.registry import load_language
from unrender.settings import Settings


@pytest.mark.parametrize("path", sorted((ROOT / "deploy").glob("*.yaml")), ids=lambda path: path.name)
def test_built_in_files_are_valid_by_name_and_by_path(drawing, path):
    config = load_config(path.name)
    assert config == load_config(str(path)) == load_config(path.stem)
    language = load_language("diagram") if path.stem.startswith("diagram") else drawing
    assert network_config(language, config.model).width >= 64


def test_the_cpu_keeps_the_topology_and_gets_the_small_network(drawing):
    config = load_config("dual-3090.yaml", ["learner.device=cpu"])
    assert (config.explorers.count, config.learner.ranks, config.replay.shards) == (60, 2, 4)
    assert network_config(drawing, config.model) == ModularConfig()
    assert load_config("dual-3090.yaml", ["model.width=96", "learner.device=cpu"]).model["width"] == 96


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
        (["--cluster", "quad.yaml"], "diagram.yaml, drawing.yaml, dual-3090.yaml"),
        (["--cluster", "dual-3090.yaml", "--set", "learner.ranks=64"], "--set learner.device=cpu"),
    ],
)
def test_a_wrong_launch_is_refused_before_anything_starts(tmp_path, arguments, cause):
    result = unrender("train", *arguments, status=1, cwd=tmp_path)
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_dry_run_shows_the_parts_and_writes_nothing(tmp_path):
    output = unrender("train", "--cluster", "dual-3090.yaml", "--dry-run", cwd=tmp_path).stdout
    assert re.search(r"explorers +60 +\d+\.\d GiB", output)
    assert re.search(r"learner ranks +2 .*one GPU each", output)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("cores", "threads", "explorers"), [(1, 1, 1), (2, 1, 1), (4, 2, 2), (64, 4, 4)])
def test_a_local_run_is_sized_to_the_cores(cores, threads, explorers):
    config = make_plan(load_config("local.yaml"), Machine(cores, 16_000, 0), 400_000).config
    assert (config.learner.threads, config.explorers.count) == (threads, explorers)


def test_what_is_missing_is_named_with_an_override_that_works():
    def plan(machine, *overrides):
        return make_plan(load_config("dual-3090.yaml", overrides), machine, 7_000_000)

    assert not plan(Machine(8, 64_000, 2)).obstacles
    assert "8 cores" in plan(Machine(8, 64_000, 2)).warnings[0]
    for machine in (Machine(64, 64_000, 1), Machine(64, 64_000, 0), Machine(64, 20_000, 2)):
        (obstacle,) = plan(machine).obstacles
        assert not plan(machine, re.search(r"--set ([\w.=]+)", obstacle)[1]).obstacles


def test_every_key_is_in_the_manual():
    manual = (ROOT / "docs" / "configuration.md").read_text()
    groups = {name: field.default for name, field in Config.model_fields.items()} | {"model": ModularConfig()}
    for name, group in groups.items():
        for key in [f"{name}.{each}" for each in type(group).model_fields] if isinstance(group, Settings) else [name]:
            assert f"| `{key}` |" in manual
