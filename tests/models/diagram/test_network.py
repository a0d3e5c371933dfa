"""The diagram network: its proposals from perfect maps, its two stages of training, and its shipped weights."""

import io
import json
import math

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from unrender.actors.launch import Launch
from unrender.deploy.cluster_file import load_config
from unrender.learner.checkpoint import Checkpoints
from unrender.models.diagram import layout
from unrender.models.diagram.chooser import Chooser
from unrender.models.diagram.edge_pool import EdgePool, Strokes
from unrender.models.diagram.episode import DiagramEpisode
from unrender.models.diagram.layout import Maps
from unrender.models.diagram.node_pool import NodePool
from unrender.models.diagram.paths import paths
from unrender.models.diagram.spotting import ends
from unrender.models.diagram.survey import View
from unrender.models.diagram.targets import marked
from unrender.models.model_file import save_model

from tests.support.diagrams import A, B, C, diagram, figure, samples
from tests.support.helpers import DATA, needs_data
from tests.support.helpers import unrender as command
from unrender import solve
from unrender.api.loading import load_policy
from unrender.contracts.policy import Request
from unrender.contracts.problem import Example, Problem
from unrender.evaluation.scoring import Scores
from unrender.languages.diagram import routes
from unrender.languages.diagram.figure import Box, Edge, Figure, Node
from unrender.languages.diagram.matching import compare, link, matched
from unrender.search import ranking
from unrender.search.solver import Solver
from unrender.search.traces import mistake_trace

SIDE = 384
RING = Node(4, "ellipse", Box(201, 201, 241, 241), "double")
PLATE = Node(5, "plate", Box(61, 21, 281, 131))
STROKES = [
    Edge(1, 2, points=(150 + 70j, 199 + 71j)),
    Edge(2, 3, arrow=False, solid=False, points=(251 + 71j, 299 + 69j)),
    Edge(1, 4, points=(125 + 91j, 125 + 221j, 197 + 221j)),
    Edge(2, 4, points=tuple(routes.bend(B, RING, 0.5).tolist())),
    Edge(4, 2, points=tuple(routes.bend(RING, B, 0.5).tolist())),
    Edge(4, 4, points=tuple(routes.loop(RING, 1j, 0.3, 30).tolist())),
    Edge(None, 3, points=(325 + 11j, 325 + 49j)),
]
BUSY = figure(A, B, C, RING, PLATE, *STROKES)


def perfect(drawn):
    values = marked(None, drawn, SIDE)
    return Maps(np.dstack([values["fine"], values["fine"][..., :4].max(2)]), values["coarse"], 1)


def test_perfect_maps_propose_every_node_and_every_edge():
    maps = perfect(BUSY)
    pool = NodePool(maps)
    names = matched(Figure(dict(enumerate(pool.nodes)), [], []), BUSY)
    assert len(pool) == len(names) == 5
    for key, true in names.items():
        assert pool.nodes[key].box.iou(BUSY.nodes[true].box) > 0.95 and pool.nodes[key].shape == BUSY.nodes[true].shape
    edges = EdgePool(Strokes(maps, pool), pool, list(names))
    ways = [
        (line, [names.get(end) for end in pair]) for line, pair in zip(edges.strokes.lines, edges.joins, strict=True)
    ]
    for edge in BUSY.edges:
        middle = Box.around(edge.points).centre
        assert any(set(pair) == set(edge[:2]) and abs(Box.around(line).centre - middle) < 4 for line, pair in ways), (
            edge
        )


def test_one_short_connector_is_enough():
    maps = perfect(figure(A, B, Edge(1, 2, points=(170 + 70j, 186 + 70j))))
    strokes = Strokes(maps, NodePool(maps))
    assert strokes.lengths.sum() < 7 and np.isfinite(strokes.both).all()


@pytest.mark.parametrize("is_drawn", [True, False])
def test_a_long_connector_that_the_maps_lose_is_followed_if_its_stroke_is_there(is_drawn):
    maps = perfect(figure(A, C, Edge(1, 3, points=(125 + 91j, 125 + 350j, 325 + 350j, 325 + 91j))))
    maps.fine[40:, :, layout.INK] *= 0.04
    maps.fine[40:, :, layout.DARKEST] *= is_drawn
    assert [path.is_far for path in paths(maps, ends(maps))] == [True] * is_drawn


@pytest.mark.parametrize("mirror", [(True, False), (False, True), (True, True)])
def test_the_maps_of_a_mirror_image_are_turned_back(mirror):
    def flipped(point):
        return complex(SIDE - point.real if mirror[0] else point.real, SIDE - point.imag if mirror[1] else point.imag)

    class Oracle(torch.nn.Linear):
        figures = iter([BUSY, BUSY.moved(flipped)])

        def forward(self, planes):
            fine, coarse, *_ = perfect(next(self.figures))
            return torch.from_numpy(fine[None, ..., :-1]).logit(1e-4), torch.from_numpy(coarse[None])

    view = View(Oracle(1, 1), np.eye(SIDE, dtype=np.uint8), 1)
    alone = view.maps()
    view.add(*mirror)
    weights = marked(None, BUSY, SIDE)
    for before, after, name in zip(alone[:2], view.maps()[:2], ("fine", "coarse"), strict=True):
        assert (
            abs(after - before)[..., : weights[name].shape[2]] * (weights[f"{name}_weights"] > 0)
        ).max() < 0.25  # a wrong sign gives 0.5


def test_what_may_follow_a_state_sums_to_one():
    torch.manual_seed(0)
    episode, state = DiagramEpisode(Chooser(), perfect(BUSY)), ()
    while (transition := episode.transitions([state])[0]).functions:
        assert math.isclose(transition.eop + sum(transition.functions.values()), 1)
        offers = list(episode.proposals([Request(state, next(iter(transition.functions)))])[0])
        assert math.isclose(sum(each.probability for each in offers), 1)
        state += (offers[0].statement,)
    assert len(state) > 5 + len(STROKES)


def test_the_second_stage_trains_the_chooser_and_leaves_the_maps(tmp_path):
    def run(name, *settings, **options):
        quick = ["schedule={minutes: null, steps: 2}", "learner.batch_size=2", "replay.min_traces=2"]
        config = load_config(f"{name}.yaml", [*quick, "explorers.traces_per_call=2", "metrics.port=0", *settings])
        Launch(diagram, config, tmp_path / name, **options).run()
        return Checkpoints(tmp_path / name).latest().model

    maps = run("diagram-maps", "model={trains: maps, width: 8, crop: 64}")
    assert {name.partition(".")[0] for name in maps.weights} == {"mapper", "looker"}
    save_model(tmp_path / "maps.safetensors", maps)
    whole = run("diagram", init=tmp_path / "maps.safetensors")
    assert whole.config == {"width": 8, "blocks": 1, "crop": 224, "trains": "choices"}
    assert all(np.array_equal(whole.weights[name], each) for name, each in maps.weights.items())
    assert any(name.startswith("chooser.") for name in whole.weights)


def test_the_chooser_learns_from_a_trace_of_the_networks_own_mistake():
    _, network = load_policy("diagram", None)
    page, true = flowchart()
    lacking = Example(Problem(np.asarray(page)), true.calls()[:-1])
    trace = mistake_trace(diagram, lacking, network)
    assert trace and any(visit.children is None for visit in trace.visits)
    learner = type(network)(diagram, network.Config(trains="choices"))
    learner.load_weights(network.weights())
    learner(learner.batch([trace], 3, np.random.default_rng(0))).total.backward()
    assert {name.partition(".")[0] for name, each in learner.named_parameters() if each.grad is not None} == {"chooser"}


def test_the_shipped_weights_read_unseen_samples():
    _, network = load_policy("diagram", None)
    scores = Scores()
    for example in samples(12, first=10**6):
        scores.add(Solver(diagram.for_scoring(), network, simulations=4), example)
    assert scores.tallies["node"].f1 > 0.9 and scores.tallies["edge"].f1 > 0.75


def flowchart():
    """Three boxes and two arrows, with the figure in its pixels."""
    page = Image.new("L", (400, 140), 255)
    pen = ImageDraw.Draw(page)
    for node in (A, B, C):
        pen.rectangle(node.box, outline=0, width=2)
    for x in (150, 250):
        pen.line((x, 70, x + 48, 70), 0, 2)
        pen.polygon((x + 50, 70, x + 41, 66, x + 41, 74), 0)
    return page, figure(A, B, C, Edge(1, 2, points=(150 + 70j, 200 + 70j)), Edge(2, 3, points=(250 + 70j, 300 + 70j)))


@pytest.mark.parametrize(("scale", "is_dark"), [(0.6, False), (1, True), (10, False)])
def test_a_picture_of_any_size_or_polarity_gives_its_own_pixels(scale, is_dark):
    page, true = flowchart()
    pixels = np.asarray(page.resize((round(400 * scale), round(140 * scale)), Image.Resampling.BICUBIC))
    result = solve(255 - pixels if is_dark else pixels)
    calls = [diagram.grammar.functions[each.pop("function")].call(each) for each in result.calls]
    assert compare(Figure.of(calls), true.moved(lambda point: point * scale)).is_whole


def test_each_shape_and_style_is_told_in_the_projects_own_png():
    kinds = [*((shape, "plain") for shape in layout.SOLID_SHAPES), ("ellipse", "double"), ("box", "filled")]
    nodes = [
        Node(index, shape, Box.at(complex(index % 5 * 170, index // 5 * 150), 110, 70), style, "step")
        for index, (shape, style) in enumerate(kinds)
    ]
    program = figure(*nodes, *(Edge(index, index + 5) for index in range(5))).calls()
    calls = solve(Image.open(io.BytesIO(diagram.writers["png"](program, None))), ocr=False).calls
    found = sorted(
        (each for each in calls if each["function"] == "node"), key=lambda each: (each["y1"] > 70, each["x1"])
    )
    assert [(each["shape"], each["style"]) for each in found] == kinds


@pytest.mark.slow
def test_alternatives_are_different_graphs():
    _, network = load_policy("diagram", None)
    lists = [Solver(diagram, network, top=5).solve(each.problem) for each in samples(4)]
    for answers in lists:
        figures = [Figure.of(each.program) for each in answers]
        gists = {
            (tuple(n.box for n in f.nodes.values()), tuple(map(link, f.edges)), tuple(e.arrow for e in f.edges))
            for f in figures
        }
        assert len(gists) == len(answers)
    assert max(map(len, lists)) > 1


@pytest.mark.parametrize("search", ranking.SEARCHES)
def test_every_search_reads_a_plain_flowchart(search):
    page, true = flowchart()
    (answer,) = Solver(diagram, load_policy("diagram", None)[1], simulations=4, search=search).solve(
        Problem(np.asarray(page))
    )
    assert compare(Figure.of(answer.program), true).is_whole


@pytest.mark.parametrize("shape", [(1, 2), (3, 5000), (300, 300)])
def test_noise_is_solved_with_a_warning(shape):
    with pytest.warns(UserWarning, match="fits poorly|nothing was found"):
        solve(np.random.default_rng(0).integers(0, 256, shape, np.uint8))


@needs_data
@pytest.mark.slow
def test_the_shipped_weights_keep_their_scores_on_hdbpmn():
    result = command("evaluate", "--language=diagram", "--data", DATA / "hdbpmn", "--format=json", timeout=1800)
    scores = json.loads(result.stdout)
    assert scores["node_f1"] >= 0.975 and scores["edge_f1"] >= 0.94 and scores["top_1"] >= 0.4
