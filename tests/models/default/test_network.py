import numpy as np
import pytest
import torch
from unrender.learner.config import LearnerConfig
from unrender.learner.optimizer import Optimizer
from unrender.models.default.modules import point_pairs
from unrender.models.network import build_network

from tests.support.helpers import TINY_MODEL, traces
from unrender.contracts.language import Language
from unrender.contracts.policy import Request
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.errors import UnrenderError
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.program.grammar import Function, Grammar
from unrender.program.parameters import Category, Point, Text
from unrender.search.solver import Solver
from unrender.search.traces import guided_trace

STATES = [(), (circle((4, 4), 1),), (line((1, 1), (5, 9)), rectangle((2, 2), (6, 6)))]


@pytest.fixture
def network(drawing):
    torch.manual_seed(0)
    return build_network(drawing, TINY_MODEL)


@pytest.fixture
def begin(drawing, network):
    return lambda: network.eval().begin(drawing.sample(np.random.default_rng(0)).problem)


def test_rows_of_a_batch_do_not_leak(begin):
    for state, together in zip(STATES, begin().transitions(STATES), strict=True):
        (alone,) = begin().transitions([state])
        assert together.functions == pytest.approx(alone.functions, abs=1e-5)
        assert together.eop + together.oof + sum(together.functions.values()) == pytest.approx(1, abs=1e-5)
    requests = [Request(state, function) for state in STATES for function in GRAMMAR.functions]
    for request, together in zip(requests, begin().proposals(requests), strict=True):
        assert dict(together) == pytest.approx(dict(begin().proposals([request])[0]), abs=1e-6)


def test_with_all_its_reflections_a_picture_gets_the_answer_of_its_mirror_image(drawing, network):
    network.transition.scores.bias.data[0] = 0
    problem = Problem(drawing.execute([*STATES[1], *STATES[2]]))
    mirrored, reflect = drawing.reflections(problem)[0]

    def circles(problem, state):
        episode = network.eval().begin(problem, drawing.reflections(problem))
        return episode.proposals([Request(state, "circle")])[0]

    expected = {reflect(call): probability for call, probability in circles(problem, STATES[1])[:3]}
    assert len(expected) == 3
    assert dict(circles(mirrored, tuple(map(reflect, STATES[1])))[:3]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("function", ["circle", "line"])
def test_proposals_are_valid_new_and_in_order(network, begin, function):
    network.transition.scores.bias.data[list(GRAMMAR.functions).index(function)] = 0
    (proposals,) = begin().proposals([Request((), function)])
    calls, probabilities = zip(*proposals, strict=True)
    assert list(probabilities) == sorted(probabilities, reverse=True)
    assert all(GRAMMAR.call(function, GRAMMAR.arguments(call)) == GRAMMAR.canonical(call) for call in calls)
    assert calls[0] not in dict(begin().proposals([Request(calls[:1], function)])[0])


def test_a_batch_asks_for_every_good_child_in_every_spelling(drawing, network):
    children = (circle((1, 2), 1), line((3, 4), (5, 6)))
    trace = Trace(Example(Problem(drawing.execute(children)), children), (Visit((), children),))
    wanted = network.batch([trace], 1, np.random.default_rng(0))["anchors"][0]
    assert wanted.nonzero().tolist() == [[0, 2 * 16 + 1], [2, 4 * 16 + 3], [2, 6 * 16 + 5]]


def test_each_head_is_scored_and_each_weight_in_use_gets_a_gradient(drawing, network):
    losses = network(network.batch(traces(drawing, 16), 2, np.random.default_rng(0)))
    losses.total.backward()
    assert {"transition.function", "transition.oof", "circle.radius", "line.x1_y1", "line.solid"} <= set(losses.heads)
    idle = {name.split(".chosen")[0] for name, weight in network.named_parameters() if weight.grad is None}
    # Nothing reads the choice of a function's last head.
    assert idle == {"function_circle.head_radius", "function_rectangle.head_x2_y2", "function_line.head_solid"}


def test_strokes_average_the_cells_between_two_points():
    anchor, end = torch.tensor([2 * 16 + 1]), 2 * 16 + 5
    (weights,) = point_pairs.strokes_from(anchor, 16, "line")
    assert weights[0, end].view(16, 16)[2, :7].tolist() == pytest.approx([0, 1 / 8, 1 / 4, 1 / 4, 1 / 4, 1 / 8, 0])
    level, upright = (part[0, 4 * 16 + 5].view(16, 16) for part in point_pairs.strokes_from(anchor, 16, "box"))
    assert level.sum(1).nonzero().flatten().tolist() == [2, 4]
    assert upright.sum(0).nonzero().flatten().tolist() == [1, 5]


class Dots(Language):
    name = "dots"
    grammar = Grammar([Function("dot", (Point("x", "y", 4), Category("shade", ("light", "dark"))))])

    def execute(self, calls, start=None):
        canvas = np.zeros((32, 32), np.uint8)
        for _, (x, y, shade) in calls:
            canvas[8 * y + 2 : 8 * y + 6, 8 * x + 2 : 8 * x + 6] = 255 if shade == "dark" else 90
        return canvas

    def fits(self, problem, programs):
        return [float((self.execute(program) == problem.target).mean()) for program in programs]

    def sample(self, rng):
        places = rng.choice(16, 3, replace=False).tolist()
        arguments = ({"x": at % 4, "y": at // 4, "shade": str(rng.choice(["light", "dark"]))} for at in places)
        program = tuple(self.grammar.call("dot", each) for each in arguments)
        return Example(Problem(self.execute(program)), program)


def test_a_network_is_built_from_any_declaration_and_learns_it():
    torch.manual_seed(0)
    dots, rng = Dots(), np.random.default_rng(0)
    network = build_network(dots, TINY_MODEL)
    optimizer = Optimizer(network, LearnerConfig(learning_rate=0.02), torch.float32)
    for step in range(200):
        network(
            network.batch([guided_trace(dots, dots.sample(rng), 1, rng) for _ in range(8)], 2, rng)
        ).total.backward()
        optimizer.step(1 - step / 200)
        network.zero_grad()
    examples = [dots.sample(rng) for _ in range(20)]
    assert (
        sum(
            dots.is_right(each, Solver(dots, network, simulations=1).solve(each.problem)[0].program)
            for each in examples
        )
        >= 18
    )


def test_a_parameter_with_no_head_is_named():
    class Labels(Dots):
        grammar = Grammar([Function("label", (Point("x", "y", 4), Text("text")))])

    with pytest.raises(UnrenderError, match="label: the default network needs"):
        build_network(Labels(), {})
