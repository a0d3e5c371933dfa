"""Fitting a config to a machine."""

import re

import numpy as np
import pytest

from tests.support.helpers import traces, unrender
from tests.support.language_files import GARDEN, OWN_NETWORK, loaded
from unrender.deploy.cluster_file import load_config
from unrender.deploy.machine import Machine
from unrender.deploy.plan import MEMORY_SHARE, make_plan
from unrender.languages.registry import BUILT_IN, load_language
from unrender.models.network import build_network
from unrender.replay.codec import encode

WORKSTATION = Machine(cores=32, memory_mib=31_000, gpus=2)
"""What dual-3090.yaml asks for. Linux reports a little less than the 32 GiB that are installed."""


def plan(cluster, machine, *overrides, language=None):
    language = language or load_language("drawing")
    config = load_config(cluster, overrides, language)
    return make_plan(config, machine, build_network(language, config.model))


def memory_of(plan, name):
    return next(part.memory_mib for part in plan.parts if part.name == name)


def test_a_dry_run_shows_the_parts_and_writes_nothing(tmp_path):
    output = unrender("train", "--cluster", "dual-3090.yaml", "--dry-run", cwd=tmp_path).stdout
    assert re.search(r"explorers +60 +\d+\.\d GiB", output)
    assert re.search(r"learner ranks +2 .*one GPU each", output)
    assert re.search(r"batchers +\d+ +[1-9]\.\d GiB .* for each rank", output)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("cores", "device", "sizes"),
    [
        (1, "cpu", (1, 0, 1)),
        (2, "cpu", (1, 0, 1)),
        (4, "cpu", (2, 0, 2)),
        (64, "cpu", (4, 1, 4)),
        (1, "cuda", (1, 0, 1)),
        (8, "cuda", (1, 3, 4)),
        (64, "cuda", (1, 8, 55)),
    ],
)
def test_a_local_run_is_sized_to_the_cores(cores, device, sizes):
    config = plan("local.yaml", Machine(cores, 16_000, 1), f"learner.device={device}").config
    assert (config.learner.threads, config.learner.batchers, config.explorers.count) == sizes


def test_there_are_no_batchers_in_serial_mode_or_where_batches_need_weights(tmp_path):
    assert plan("local.yaml", WORKSTATION, "mode=serial", "learner.batchers=2").config.learner.batchers == 0
    own = plan("dual-3090.yaml", WORKSTATION, language=loaded(tmp_path, more=OWN_NETWORK))
    assert own.config.learner.batchers == memory_of(own, "batchers") == 0
    assert "batch_needs_weights" in own.warnings[0]


def test_what_is_missing_is_named_with_overrides_that_work():
    assert not plan("dual-3090.yaml", Machine(8, 64_000, 2)).obstacles
    assert "8 cores" in plan("dual-3090.yaml", Machine(8, 64_000, 2)).warnings[0]
    needed_mib = plan("dual-3090.yaml", WORKSTATION).memory_mib
    # The last machine would hold the run, but Ray would kill its workers.
    nearly_enough = Machine(64, int(needed_mib / MEMORY_SHARE) - 200, 2), Machine(64, int(needed_mib / 0.95), 2)
    for machine in (Machine(64, 64_000, 1), Machine(64, 64_000, 0), Machine(64, 20_000, 2), *nearly_enough):
        (obstacle,) = plan("dual-3090.yaml", machine).obstacles
        assert (remedies := re.findall(r"--set ([\w.=]+)", obstacle))
        assert not any(plan("dual-3090.yaml", machine, remedy).obstacles for remedy in remedies)


def test_batchers_are_planned_with_their_waiting_batches():
    small, large = (plan("dual-3090.yaml", WORKSTATION, f"learner.batch_size={size}") for size in (2, 4096))
    assert memory_of(large, "batchers") > 2 * memory_of(small, "batchers")
    assert memory_of(large, "learner ranks") > memory_of(small, "learner ranks") + 1000


def test_explorers_that_search_with_the_network_are_planned_with_it():
    def explorers_mib(*overrides):
        return memory_of(
            plan("dual-3090.yaml", WORKSTATION, *overrides, language=load_language("diagram")), "explorers"
        )

    assert explorers_mib("explorers.data=pictures") > explorers_mib() > 1.5 * explorers_mib("model.trains=maps")


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize("name", [*BUILT_IN, GARDEN], ids=[*BUILT_IN, "file"])
def test_the_workstation_holds_every_language(name, device):
    language = load_language(name)
    fitted = plan("dual-3090.yaml", WORKSTATION, f"learner.device={device}", language=language)
    config = fitted.config
    assert not fitted.obstacles
    assert (config.explorers.count, config.replay.shards, config.learner.ranks) == (60, 4, 2)
    assert config.learner.batchers >= 1
    trace_bytes = sum(len(encode(trace)) for trace in traces(language, 4)) / 4
    assert 1.5 * config.replay.min_traces * trace_bytes < config.replay.capacity_mib * 2**20


def test_the_full_topology_fits_a_small_machine_with_batchers():
    fitted = plan("dual-3090.yaml", Machine(2, 24_000, 0), "learner.device=cpu")
    assert not fitted.obstacles
    assert fitted.config.learner.batchers == 1


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_network_declares_the_size_of_its_batches(name):
    language = load_language(name)
    network = build_network(language, {})
    batch = network.batch(traces(language, 8), 2, np.random.default_rng(0))
    measured_mib = sum(tensor.nbytes for tensor in batch.values()) / 2**20 / 16
    assert measured_mib < network.footprint().batch_mib_per_state < 3 * measured_mib


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize("cluster", ["dual-3090.yaml", "multi-node.yaml", "local.yaml"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_general_file_clips_gradients_as_the_recipe_does(name, cluster, device):
    recipe = load_config({"diagram": "diagram-maps"}.get(name, name))
    config = load_config(cluster, [f"learner.device={device}"], load_language(name))
    assert config.learner.max_gradient_norm == recipe.learner.max_gradient_norm
