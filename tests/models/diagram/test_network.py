"""That each of the four modules learns, and the two stages of training."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.support.diagram_maps import FLOWCHART, flowchart_picture
from tests.support.diagrams import diagram, figure
from tests.support.helpers import ROOT
from unrender.actors.launch import Launch
from unrender.contracts.problem import Example, Problem
from unrender.deploy.cluster_file import load_config
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.matching import compare
from unrender.languages.diagram.outlines import border_point
from unrender.languages.diagram.sampling.redrawing import redrawn
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer
from unrender.models.model_file import Model, load_model, save_model
from unrender.models.network import Score, build_network
from unrender.replay import snapshot
from unrender.replay.codec import decode
from unrender.search.traces import candidate_trace, guided_trace, has_wrong_statement, mistake_trace


def new_network(weights=None, **config):
    torch.manual_seed(0)
    network = build_network(diagram, config)
    if weights:
        network.load_weights(weights)
    return network


def traces_of(examples):
    return [guided_trace(diagram, example, 1, np.random.default_rng(0)) for example in examples]


def explored(network, examples):
    """The traces of an explorer that holds this network."""
    return [candidate_trace(network.guide(example, np.random.default_rng(0)), 1) for example in examples]


def train(network, traces, steps, batch_size, states_per_trace):
    """Takes steps with the learner's optimizer at its default rates, which fall to 0."""
    optimizer, rng = Optimizer(network, LearnerConfig(), torch.float32), np.random.default_rng(0)
    for step in range(steps):
        drawn = [traces[index] for index in rng.integers(len(traces), size=batch_size)]
        network(network.batch(drawn, states_per_trace, rng)).total.backward()
        optimizer.step(min(1, 2 * (1 - step / steps)))
        network.zero_grad()


@torch.no_grad()
def head_scores(network, batch):
    return {name: Score(*score.tolist()) for name, score in network(batch).heads.items()}


def accuracy(score):
    return score.right / score.choices


def simple_example(seed):
    """Four nodes of random kinds, joined in a ring by plain lines. A few seconds are enough to learn such pictures."""
    rng, nodes = np.random.default_rng(seed), []
    for index, corner in enumerate((0, 1, 1 + 1j, 1j)):
        box = Box.at(40 + 40j + 90 * corner + complex(*rng.uniform(-8, 8, 2)), *rng.uniform(34, 46, 2))
        shape, style = str(rng.choice(["ellipse", "box", "diamond"])), str(rng.choice(["plain", "double"]))
        nodes.append(Node(index, shape, box, style, rounded=bool(rng.integers(2)) if shape == "box" else None))
    edges = [
        Edge(
            a.id,
            b.id,
            arrow=False,
            points=(complex(border_point(a, b.box.centre)), complex(border_point(b, a.box.centre))),
        )
        for a, b in zip(nodes, [*nodes[1:], nodes[0]], strict=True)
    ]
    program = figure(*nodes, *edges).calls()
    return Example(Problem(diagram.execute(program)), program)


@pytest.fixture(scope="module")
def map_stage_scores():
    """The heads' scores on unseen pictures, before and after the stage that trains the maps."""
    network, traces = new_network(trains="maps", width=16, crop=64), traces_of(map(simple_example, range(60)))
    unseen = network.batch(traces[40:], 2, np.random.default_rng(1))
    before = head_scores(network, unseen)
    train(network, traces[:40], steps=100, batch_size=4, states_per_trace=1)
    return before, head_scores(network, unseen)


@pytest.mark.parametrize(("head", "min_recall"), [("node.centre", 0.6), ("edge.ink", 0.6), ("edge.ends", 0.25)])
def test_the_maps_learn(map_stage_scores, head, min_recall):
    before, after = (scores[head] for scores in map_stage_scores)
    assert after.loss < before.loss / 2.5
    assert accuracy(before) < 0.1 and accuracy(after) > min_recall


@pytest.mark.parametrize("head", ["look.shape", "look.style", "look.rounded"])
def test_the_node_classifier_learns(map_stage_scores, head):
    before, after = (scores[head] for scores in map_stage_scores)
    assert after.loss < before.loss / 3
    assert accuracy(before) < 0.7 and accuracy(after) > 0.9


def test_the_end_classifier_learns(map_stage_scores):
    before, after = (scores["look.end"] for scores in map_stage_scores)
    assert after.loss < before.loss / 5 and accuracy(after) > 0.95


def with_new_chooser(shipped):
    maps = {name: array for name, array in shipped.weights().items() if not name.startswith("chooser.")}
    return new_network(maps, trains="choices", blocks=shipped.config.blocks)


def chooser_scores(shipped, training, unseen, steps):
    """The scores on the unseen traces, before and after a new chooser learns on top of the shipped maps."""
    network = with_new_chooser(shipped)
    batch = network.batch(unseen, 1, np.random.default_rng(1))
    before = head_scores(network, batch)
    train(network, training, steps, batch_size=2, states_per_trace=1)
    return before, head_scores(network, batch)


def ring_of_arrows(seed):
    """A few such pictures are enough to learn from. The sampler's own are too varied for that."""
    rng, ring = np.random.default_rng(seed), Figure.of(simple_example(seed).program)
    turned = (edge._replace(source=edge.target, target=edge.source, points=edge.points[::-1]) for edge in ring.edges)
    edges = [pair[rng.integers(2)]._replace(arrow=True) for pair in zip(ring.edges, turned, strict=True)]
    return redrawn(ring._replace(edges=edges), rng)


@pytest.fixture(scope="module")
def sample_traces(shipped):
    """Those to train on, which follow an untrained chooser, and unseen ones, which follow the shipped one."""
    examples = list(map(ring_of_arrows, range(24)))
    return explored(with_new_chooser(shipped), examples[:18]), explored(shipped, examples[18:])


def assert_learns_edges(shipped, training, unseen):
    before, after = (scores["transition.edge"] for scores in chooser_scores(shipped, training, unseen, 100))
    assert after.loss < before.loss / 2.5
    assert accuracy(after) > max(0.75, accuracy(before) + 0.2)  # the commonest class has over half of the rows


def test_the_chooser_learns_which_edges_to_take(shipped, sample_traces):
    assert_learns_edges(shipped, *sample_traces)


def test_it_does_not_if_the_visits_good_children_are_shuffled(shipped, sample_traces):
    def shuffled(trace):
        order = np.random.default_rng(0).permutation(len(trace.visits))
        pairs = zip(trace.visits, order, strict=True)
        return replace(trace, visits=[visit._replace(children=trace.visits[other].children) for visit, other in pairs])

    training, unseen = sample_traces
    with pytest.raises(AssertionError):
        assert_learns_edges(shipped, list(map(shuffled, training)), unseen)


def test_the_chooser_learns_which_nodes_to_take(shipped):
    """On samples nearly every candidate node is true. So here the ground truth leaves out the diamonds."""

    def without_diamonds(example):
        nodes = Figure.of(example.program).nodes.values()
        return example._replace(program=tuple(node.call() for node in nodes if node.shape != "diamond"))

    examples = [without_diamonds(simple_example(seed)) for seed in range(18)]
    training, unseen = explored(with_new_chooser(shipped), examples[:12]), explored(shipped, examples[12:])
    before, after = (scores["transition.node"] for scores in chooser_scores(shipped, training, unseen, 200))
    assert after.loss < before.loss / 3
    assert accuracy(before) < 0.7 and accuracy(after) > 0.95


def test_the_chooser_learns_from_a_trace_of_the_networks_own_mistake(shipped):
    """The ground truth takes the arrows for plain lines, so to read them as they are drawn is a mistake."""
    truth = FLOWCHART._replace(edges=[edge._replace(arrow=False) for edge in FLOWCHART.edges])
    example = Example(Problem(np.asarray(flowchart_picture())), truth.calls())
    network = new_network(shipped.weights(), trains="choices", blocks=shipped.config.blocks)
    visits = mistake_trace(diagram, example, network).visits
    longest_wrong = max((visit.state for visit in visits if visit.children is None), key=len)
    assert compare(Figure.of(longest_wrong), FLOWCHART).is_whole

    (trace,) = explored(network, [example])
    assert has_wrong_statement(trace)
    network(network.batch([trace], 3, np.random.default_rng(0))).total.backward()
    learning = {name.partition(".")[0] for name, weight in network.named_parameters() if weight.grad is not None}
    assert learning == {"chooser"}
    train(network, [trace], steps=30, batch_size=1, states_per_trace=3)
    train(network, [trace, *explored(network, [example])], steps=30, batch_size=2, states_per_trace=3)
    assert mistake_trace(diagram, example, network) is None


def test_a_batch_needs_no_weights(shipped, sample_traces):
    other = new_network(width=8).to("meta")
    ours, theirs = (network.batch(sample_traces[1], 1, np.random.default_rng(0)) for network in (shipped, other))
    assert not other.batch_needs_weights and "edge_targets" in ours
    assert all(torch.equal(tensor, theirs[name]) for name, tensor in ours.items())


@pytest.mark.parametrize(("trains", "heads"), [("all", {"edge.ink", "transition.edge"}), ("maps", {"edge.ink"})])
def test_traces_with_no_picture_train_only_the_chooser(shipped, sample_traces, trains, heads):
    """A run that has trained only the choices may be resumed to train the maps."""
    assert not sample_traces[0][0].example.problem.target.size
    network = new_network(trains=trains, width=8, crop=64)
    batch = network.batch([sample_traces[0][0], *traces_of([simple_example(0)])], 2, np.random.default_rng(0))
    assert len(batch["planes"]) == 2
    assert network(batch).heads.keys() & {"edge.ink", "transition.edge"} == heads


def test_a_batch_with_no_candidate_still_has_a_gradient():
    network = new_network(trains="choices", width=8)
    losses = network(network.batch(explored(network, [simple_example(0)]), 1, np.random.default_rng(0)))
    assert not losses.heads and losses.total == 0
    losses.total.backward()


def launch(cluster_file, run_dir, *settings, **options):
    """Runs two steps of a recipe, and returns the model."""
    quick = ["mode=serial", "schedule={minutes: null, steps: 2}", "learner.batch_size=2", "replay.min_traces=2"]
    config = load_config(cluster_file, [*quick, "explorers.traces_per_call=2", "metrics.port=0", *settings])
    Launch(diagram, config, run_dir, **options).run()
    return Checkpoints(run_dir).latest().model


def test_the_second_stage_adds_a_chooser_to_the_maps_of_the_first(tmp_path):
    maps = launch("diagram-maps.yaml", tmp_path / "maps", "model={trains: maps, width: 8, crop: 64}")
    assert {name.partition(".")[0] for name in maps.weights} == {"mapper", "looker", "end_classifier"}
    save_model(tmp_path / "maps.safetensors", maps)
    whole = launch("diagram.yaml", tmp_path / "choices", init=tmp_path / "maps.safetensors")
    assert whole.config == {"width": 8, "blocks": 2, "crop": 224, "trains": "choices"}
    assert all(np.array_equal(whole.weights[name], array) for name, array in maps.weights.items())
    assert any(name.startswith("chooser.") for name in whole.weights)


@pytest.mark.parametrize(
    ("cluster_file", "network_share", "modules"),
    [
        ("diagram-maps-more.yaml", 0, {"mapper", "looker", "end_classifier"}),
        ("diagram.yaml", 0, {"chooser"}),
        ("diagram-all.yaml", 1, {"mapper", "looker", "end_classifier", "chooser"}),
    ],
)
def test_a_stage_changes_every_weight_of_its_own_modules_and_no_other(
    tmp_path, shipped, cluster_file, network_share, modules
):
    start = Model(diagram.name, shipped.config.model_dump(), shipped.weights(), steps=0)
    save_model(tmp_path / "start.safetensors", start)
    settings = "model.crop=64", f"explorers.network_share={network_share}"
    trained = launch(cluster_file, tmp_path / "run", *settings, init=tmp_path / "start.safetensors")
    traces = [decode(record.data) for record in snapshot.read(tmp_path / "run" / "replay" / "shard-0.msgpack")]
    assert {trace.weights_step for trace in traces} == {0 if "chooser" in modules else None}
    changed = {name for name, array in trained.weights.items() if not np.array_equal(array, start.weights[name])}
    assert changed == {name for name in start.weights if name.partition(".")[0] in modules}


def test_a_run_of_the_maps_grows_older_weights_and_keeps_their_chooser(tmp_path):
    stored = ROOT / "tests" / "stored" / "v1" / "diagram.safetensors"
    trained = launch("diagram-maps.yaml", tmp_path / "run", "model.blocks=2", "model.crop=64", init=stored)
    before = load_model(stored)
    assert (before.config["blocks"], trained.config["blocks"]) == (1, 2)
    assert np.array_equal(*(model.weights["chooser.edge.4.bias"] for model in (before, trained)))
