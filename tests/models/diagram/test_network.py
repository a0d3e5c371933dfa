"""That each of the three modules learns, and the two stages of training."""

import numpy as np
import pytest
import torch

from tests.support.diagram_maps import FLOWCHART, flowchart_picture
from tests.support.diagrams import diagram, figure, samples
from unrender.actors.launch import Launch
from unrender.contracts.problem import Example, Problem
from unrender.deploy.cluster_file import load_config
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.matching import compare
from unrender.languages.diagram.outlines import border_point
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer
from unrender.models.model_file import Model, save_model
from unrender.models.network import Score, build_network
from unrender.search.traces import guided_trace, mistake_trace


def new_network(weights=None, **config):
    torch.manual_seed(0)
    network = build_network(diagram, config)
    if weights:
        network.load_weights(weights)
    return network


def traces_of(examples):
    return [guided_trace(diagram, example, 1, np.random.default_rng(0)) for example in examples]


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


def chooser_scores(shipped, training, unseen):
    """The scores on the unseen examples, before and after a new chooser learns on top of the shipped maps."""
    maps = {name: array for name, array in shipped.weights().items() if not name.startswith("chooser.")}
    network = new_network(maps, trains="choices")
    batch = new_network(shipped.weights(), trains="choices").batch(traces_of(unseen), 1, np.random.default_rng(1))
    before = head_scores(network, batch)
    train(network, traces_of(training), steps=80, batch_size=2, states_per_trace=1)
    return before, head_scores(network, batch)


def test_the_chooser_learns_which_edges_to_take(shipped):
    before, after = (scores["transition.edge"] for scores in chooser_scores(shipped, samples(8), samples(4, first=8)))
    assert after.loss < before.loss / 2.5
    assert accuracy(before) < 0.6 and accuracy(after) > 0.75  # the commonest class has half of the rows


def test_the_chooser_learns_which_nodes_to_take(shipped):
    """On samples nearly every candidate node is true. So here the ground truth leaves out the diamonds."""

    def without_diamonds(example):
        nodes = Figure.of(example.program).nodes.values()
        return example._replace(program=tuple(node.call() for node in nodes if node.shape != "diamond"))

    examples = [without_diamonds(simple_example(seed)) for seed in range(18)]
    before, after = (scores["transition.node"] for scores in chooser_scores(shipped, examples[:12], examples[12:]))
    assert after.loss < before.loss / 3
    assert accuracy(before) < 0.7 and accuracy(after) > 0.95


def test_the_chooser_learns_from_a_trace_of_the_networks_own_mistake(shipped):
    """The ground truth takes the arrows for plain lines, so to read them as they are drawn is a mistake."""
    truth = FLOWCHART._replace(edges=[edge._replace(arrow=False) for edge in FLOWCHART.edges])
    example = Example(Problem(np.asarray(flowchart_picture())), truth.calls())
    network = new_network(shipped.weights(), trains="choices")
    trace = mistake_trace(diagram, example, network)
    longest_wrong = max((visit.state for visit in trace.visits if visit.children is None), key=len)
    assert compare(Figure.of(longest_wrong), FLOWCHART).is_whole

    network(network.batch([trace], 3, np.random.default_rng(0))).total.backward()
    learning = {name.partition(".")[0] for name, weight in network.named_parameters() if weight.grad is not None}
    assert learning == {"chooser"}
    train(network, [trace], steps=60, batch_size=1, states_per_trace=3)
    assert mistake_trace(diagram, example, network) is None


def test_a_batch_with_no_candidate_still_has_a_gradient():
    network = new_network(trains="choices", width=8)
    losses = network(network.batch(traces_of([simple_example(0)]), 1, np.random.default_rng(0)))
    assert not losses.heads and losses.total == 0
    losses.total.backward()


def launch(cluster_file, run_dir, *settings, **options):
    """Runs two steps of a recipe, and returns the model."""
    quick = ["schedule={minutes: null, steps: 2}", "learner.batch_size=2", "replay.min_traces=2"]
    config = load_config(cluster_file, [*quick, "explorers.traces_per_call=2", "metrics.port=0", *settings])
    Launch(diagram, config, run_dir, **options).run()
    return Checkpoints(run_dir).latest().model


def test_the_second_stage_adds_a_chooser_to_the_maps_of_the_first(tmp_path):
    maps = launch("diagram-maps.yaml", tmp_path / "maps", "model={trains: maps, width: 8, crop: 64}")
    assert {name.partition(".")[0] for name in maps.weights} == {"mapper", "looker"}
    save_model(tmp_path / "maps.safetensors", maps)
    whole = launch("diagram.yaml", tmp_path / "choices", init=tmp_path / "maps.safetensors")
    assert whole.config == {"width": 8, "blocks": 1, "crop": 224, "trains": "choices"}
    assert all(np.array_equal(whole.weights[name], array) for name, array in maps.weights.items())
    assert any(name.startswith("chooser.") for name in whole.weights)


@pytest.mark.parametrize(
    ("cluster_file", "modules"), [("diagram-maps-more.yaml", {"mapper", "looker"}), ("diagram.yaml", {"chooser"})]
)
def test_a_stage_changes_every_weight_of_its_own_modules_and_no_other(tmp_path, shipped, cluster_file, modules):
    start = Model(diagram.name, shipped.config.model_dump(), shipped.weights(), steps=0)
    save_model(tmp_path / "start.safetensors", start)
    trained = launch(cluster_file, tmp_path / "run", "model.crop=64", init=tmp_path / "start.safetensors")
    changed = {name for name, array in trained.weights.items() if not np.array_equal(array, start.weights[name])}
    assert changed == {name for name in start.weights if name.partition(".")[0] in modules}
