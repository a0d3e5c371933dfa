"""The learned value: its pairs, its training, and how it joins a network and a run."""

from dataclasses import replace
from random import Random
from unittest import mock

import numpy as np
import pytest
import torch

import unrender
from tests.support.drawing_examples import WRONG, A, B, C, D, example
from tests.support.helpers import sketch
from tests.support.networks import losses_on, seeded_network, train
from unrender.actors.workers.explorer import Explorer
from unrender.cli.main import main
from unrender.contracts.policy import value_of
from unrender.contracts.trace import INPUTS_TABLE, Trace
from unrender.deploy.config import ExplorersConfig
from unrender.errors import UnrenderError
from unrender.languages.drawing.grammar import line
from unrender.languages.registry import load_language
from unrender.learner.starting_point import starting_point
from unrender.models.model_file import Model, save_model
from unrender.models.network import build_network
from unrender.models.value.edits import Editor
from unrender.models.value.judge import LearnedValue
from unrender.models.value.representation import ValueRepresentation
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode, encode
from unrender.replay.memory import MemoryShard
from unrender.search.guided import GuidedPolicy
from unrender.search.traces import guided_trace, wrong_attempts

POLICY = {"width": 16, "target_blocks": 0, "state_blocks": 0, "pair_width": 8}
VALUED = POLICY | {"value_width": 8}
ARROW = line((5, 4), (9, 4), arrow=True)


def trace_of(*program, **details):
    return Trace(example(*program), (), **details)


def value_batch(drawing, traces, pairs=4):
    network = build_network(drawing, VALUED | {"value_only": True, "value_pairs": pairs})
    return network.batch(traces, 1, np.random.default_rng(0))


def test_edits_drop_add_and_change_calls_within_the_grammar(drawing):
    editor, random, program = Editor(drawing.grammar), Random(0), (A, line((0, 1), (15, 15)))
    edits = [edit for _ in range(300) if (edit := editor.edited(program, [D], random))]
    assert {len(edit) for edit in edits} == {1, 2, 3}
    assert (A, line((15, 15), (0, 1), arrow=True)) in edits
    assert all(0 <= value <= 15 for edit in edits for call in edit for value in call.values)


def test_a_window_shows_the_same_place_in_the_target_and_both_renderings_where_they_differ(drawing):
    right, wrong = value_batch(drawing, [trace_of(A, D)], pairs=16)["value_layers.windows"].unbind(1)
    assert right[:, 0].equal(right[:, 1])  # the target, and the solid strokes
    assert right[:, 0].equal(wrong[:, 0])
    assert (right != wrong).flatten(1).any(1).all()


def test_an_attempt_becomes_a_pair(drawing):
    attempt = (A, *[WRONG] * 5)
    batch = value_batch(drawing, [decode(encode(trace_of(A, attempts=(attempt,))))])
    right, wrong = batch["value_layers.windows"][0]
    assert wrong.any()
    assert not right.any()
    assert batch["value_layers.counts"].max() <= 2


def test_a_program_that_a_search_found_is_not_taken_for_right(drawing):
    assert value_batch(drawing, [trace_of(A, table=INPUTS_TABLE)]) == {}


def test_it_learns_to_see_an_arrowhead_and_leaves_the_policy_alone(drawing):
    network = seeded_network(drawing, VALUED | {"value_only": True, "value_pairs": 12})
    before, rng = network.weights(), np.random.default_rng(0)
    train(network, lambda _: network.batch([trace_of(B), trace_of(ARROW)], 1, rng), 80, learning_rate=0.005)
    plain, arrow = ((line((9, 12), (13, 12), arrow),) for arrow in (False, True))
    for right, wrong in ((plain, arrow), (arrow, plain)):
        better, worse = value_of(network).begin(example(*right).problem)([right, wrong])
        assert better > worse
    changed = {name.split(".")[0] for name, array in network.weights().items() if (array != before[name]).any()}
    assert changed == {"value_layers"}


def test_an_arrowhead_and_a_dash_each_change_a_plane_of_their_own(drawing):
    def changed(call):
        plain, other = (drawing.planes_to_judge(example(A).problem, (A, row)) for row in (line((9, 4), (5, 7)), call))
        return (plain != other).any((1, 2)).tolist()

    assert changed(line((5, 7), (9, 4), arrow=True)) == [False, False, True]
    assert changed(line((5, 7), (9, 4), solid=False)) == [True, True, False]


def test_it_learns_that_lines_share_a_style_and_has_no_liking_for_more_calls(drawing):
    def lines(*arrows):
        return tuple(line((2, row), (9, row), arrow) for row, arrow in enumerate(arrows))

    network = seeded_network(drawing, VALUED | {"value_only": True})
    styles, counts = network.value_layers.styles, ValueRepresentation(drawing).counts
    pairs = torch.tensor(np.array([[counts(lines(*[arrow] * 5))] * 2 for arrow in (False, True)]))
    optimizer = torch.optim.Adam(styles.parameters(), 0.01)
    for _ in range(100):
        optimizer.zero_grad()
        styles.head(pairs)[0].backward()
        optimizer.step()
    programs = lines(True, True, True), lines(True, False, True), lines(True), (A,), ()
    alike, mixed, *others = styles(torch.tensor(np.array([counts(program) for program in programs]))).tolist()
    assert alike == pytest.approx(np.log(4), abs=0.1)
    assert mixed < -1
    assert others == pytest.approx([0, 0, 0], abs=0.1)


@pytest.mark.parametrize(("name", "keys"), [("drawing", POLICY), ("shape", {"width": 32, "blocks": 0})])
def test_a_network_trains_its_value_beside_its_unchanged_policy(name, keys):
    language, rng = load_language(name), np.random.default_rng(0)
    traces = [guided_trace(language, language.sample(rng), 1, rng) for _ in range(2)]
    plain, valued = (losses_on(seeded_network(language, keys | more), traces) for more in ({}, {"value_width": 8}))
    assert valued.heads.keys() - plain.heads.keys() == {"value.picture", "value.style"}
    pairs = len(traces) * 2
    assert valued.total.item() == pytest.approx(plain.total + np.log(2) + valued.heads["value.style"][0] / pairs)


def test_an_untrained_value_guesses_at_each_pair_and_each_option(drawing):
    """The picture's loss is one coin's, and the style's is two: with styles and without."""
    network = seeded_network(drawing, VALUED | {"value_only": True})
    with torch.no_grad():
        network.value_layers.styles.options.zero_()
    assert losses_on(network, [trace_of(A, B)]).total.item() == pytest.approx(3 * np.log(2))


def test_a_width_of_0_gives_the_network_and_the_config_of_one_with_no_value(drawing):
    network = build_network(drawing, POLICY | {"value_width": 0, "value_pairs": 3})
    assert value_of(network) is None
    assert network.config == build_network(drawing, POLICY).config


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("drawing", {"value_only": True}, "the network has no value; set model.value_width"),
        ("drawing", {"value_width": 3}, "model.value_width: input should be a multiple of 8"),
        ("grid", {"value_width": 8}, "must be 0 for grid: it is exact"),
    ],
)
def test_bad_keys_are_named(name, keys, message):
    with pytest.raises(UnrenderError, match=message):
        build_network(load_language(name), keys)


def model_of(language, keys):
    network = seeded_network(language, keys)
    return Model(language.name, network.config.model_dump(), network.weights(), steps=1)


@pytest.mark.parametrize(
    ("stored", "asked", "has_value"),
    [
        (POLICY, {"value_width": 8}, True),
        (VALUED | {"value_only": True}, {}, True),
        (VALUED, {"value_width": 0}, False),
    ],
)
def test_init_adds_keeps_or_drops_the_value(drawing, tmp_path, stored, asked, has_value):
    save_model(path := tmp_path / "model.safetensors", model := model_of(drawing, stored))
    start = starting_point(drawing, asked, 1, None, path).model
    assert (value_of(start.network(drawing)) is not None) == has_value
    assert not start.config.get("value_only")
    assert all((start.weights[name] == model.weights[name]).all() for name in start.weights.keys() & model.weights)


def test_a_resumed_run_cannot_gain_a_value(drawing):
    saved = starting_point(drawing, POLICY, 0, None, None)
    saved = replace(saved, progress=replace(saved.progress, step=1))
    with pytest.raises(UnrenderError, match=r"model\.value_width is 0, not 8"):
        starting_point(drawing, VALUED, 0, saved, None)


def test_attempts_are_the_wrong_programs_that_the_search_finishes(drawing):
    assert wrong_attempts(drawing, example(A, B), GuidedPolicy(drawing, (B, A)), 4) == ()
    assert [set(program) for program in wrong_attempts(drawing, example(A, B), GuidedPolicy(drawing, (A, C)), 4)] == [
        {A, C}
    ]


@pytest.mark.parametrize(("keys", "attempts"), [(VALUED, ((WRONG,),)), (POLICY, ())])
def test_an_explorer_records_attempts_if_the_network_has_a_value(drawing, tmp_path, monkeypatch, keys, attempts):
    monkeypatch.setattr(type(build_network(drawing, keys)), "begin", GuidedPolicy(drawing, (WRONG,)).begin)
    replay = ReplayBuffer([MemoryShard(10**6, tmp_path / "shard")])
    Explorer(drawing, ExplorersConfig(network_share=1), replay, seed=0).explore(range(1), model_of(drawing, keys))
    assert decode(replay.sample(1, np.random.default_rng(0))[0]).attempts == attempts


@pytest.mark.filterwarnings("ignore:.*nothing was found")  # the model is untrained
@pytest.mark.parametrize("value", [True, False])
def test_the_api_and_the_command_can_turn_it_off(drawing, tmp_path, monkeypatch, value):
    monkeypatch.setattr("unrender.cli.messages.show_log", lambda: None)  # it would hide the log from later tests
    path, model = sketch(tmp_path / "a.png"), tmp_path / "model.safetensors"
    save_model(model, model_of(drawing, VALUED))
    with mock.patch.object(LearnedValue, "begin", autospec=True, side_effect=LearnedValue.begin) as begin:
        unrender.solve(path, model=model, simulations=1, value=value)
        flags = [f"--model={model}", "--simulations=1", *([] if value else ["--no-value"])]
        with mock.patch("sys.argv", ["unrender", "solve", str(path), *flags]), pytest.raises(SystemExit, match="0"):
            main()
    assert begin.call_count == 2 * value
