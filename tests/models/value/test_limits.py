"""What a value cannot do, and how a user is told."""

import numpy as np
import pytest

from tests.support.language_files import OWN_NETWORK, loaded
from unrender.actors.launch import Launch
from unrender.actors.workers.explorer import Explorer
from unrender.deploy.config import Config, ExplorersConfig
from unrender.errors import UnrenderError
from unrender.learner.starting_point import starting_point
from unrender.models.model_file import save_model
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode
from unrender.replay.memory import MemoryShard


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    return loaded(tmp_path_factory.mktemp("language"), more=OWN_NETWORK)


def test_value_only_is_refused_for_weights_with_no_value(bars, tmp_path):
    save_model(path := tmp_path / "plain.safetensors", starting_point(bars, {}, 0, None, None).model)
    with pytest.raises(UnrenderError, match=r"plain\.safetensors: it has no value .* model\.value_width"):
        starting_point(bars, {"value_only": True}, 0, None, path)
    assert starting_point(bars, {"value_only": True, "value_width": 8}, 0, None, path).model.config["value_only"]


def test_a_canvas_of_another_size_than_the_target_is_refused_at_the_start(tmp_path):
    larger = "Problem(self.execute(program))", "Problem(np.pad(self.execute(program), 1))"
    with pytest.raises(UnrenderError, match=r"draws \(3, 5\) for a target of \(5, 7\); define its `planes_to_judge`"):
        starting_point(loaded(tmp_path, larger, more=OWN_NETWORK), {"value_width": 8}, 0, None, None)


@pytest.mark.parametrize("supervised", [True, False])
def test_it_learns_from_no_program_that_an_explorer_discovered(bars, tmp_path, supervised):
    model, rng = starting_point(bars, {"value_width": 8}, 0, None, None).model, np.random.default_rng(0)
    replay = ReplayBuffer([MemoryShard(10**6, tmp_path / "shard")])
    config = ExplorersConfig(supervised=supervised, network_share=0, search_simulations=1, search_depth=2)
    Explorer(bars, config, replay, seed=0).explore(range(4), model)
    batch = model.network(bars).batch([decode(data) for data in replay.sample(4, rng)], 1, rng)
    assert ("value_layers.windows" in batch) == supervised


def test_a_run_in_which_nothing_would_learn_is_refused(bars, tmp_path):
    config = Config(model={"value_width": 8, "value_only": True}, explorers={"supervised": False})
    with pytest.raises(UnrenderError, match=r"model\.value_only needs explorers\.supervised=true"):
        Launch(bars, config, tmp_path).plan()
