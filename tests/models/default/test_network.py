"""That the default network learns, and that its shipped weights have learned."""

import numpy as np
import pytest

from tests.support.helpers import TINY_MODEL, traces
from tests.support.networks import accuracy, losses_on, policy_alone, seeded_network, train
from unrender.api.loading import load_policy
from unrender.contracts.language import Language
from unrender.contracts.problem import Example, Problem
from unrender.errors import UnrenderError
from unrender.evaluation.examples import unseen_example
from unrender.models.network import build_network
from unrender.program.grammar import Function, Grammar
from unrender.program.parameters import Category, Point, Text
from unrender.search.solver import Solver
from unrender.search.traces import guided_trace


@pytest.fixture
def network(drawing):
    return seeded_network(drawing, TINY_MODEL)


@pytest.fixture(scope="module")
def shipped():
    _, network = load_policy("drawing", None)
    return network


def test_each_head_is_scored_and_each_weight_in_use_gets_a_gradient(drawing, network):
    losses = network(network.batch(traces(drawing, 16), 2, np.random.default_rng(0)))
    losses.total.backward()
    assert {"transition.function", "transition.oof", "circle.radius", "line.x1_y1", "line.solid"} <= set(losses.heads)
    idle = {name.split(".chosen")[0] for name, weight in network.named_parameters() if weight.grad is None}
    # Nothing reads the choice of a function's last head.
    assert idle == {"function_circle.head_radius", "function_rectangle.head_x2_y2", "function_line.head_solid"}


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
        program = tuple(self.grammar.call("dot", values) for values in arguments)
        return Example(Problem(self.execute(program)), program)


def test_a_network_is_built_from_any_declaration_and_learns_it():
    dots, rng = Dots(), np.random.default_rng(0)
    network = seeded_network(dots, TINY_MODEL)
    train(
        network, lambda _: network.batch([guided_trace(dots, dots.sample(rng), 1, rng) for _ in range(8)], 2, rng), 200
    )
    solver, examples = Solver(dots, network, simulations=1), [dots.sample(rng) for _ in range(20)]
    assert sum(dots.is_right(example, solver.solve(example.problem)[0].program) for example in examples) >= 18


def test_a_parameter_with_no_head_is_named():
    class Labels(Dots):
        grammar = Grammar([Function("label", (Point("x", "y", 4), Text("text")))])

    with pytest.raises(UnrenderError, match="label: the default network needs"):
        build_network(Labels(), {})


def test_the_shipped_weights_agree_with_a_new_batch(drawing, shipped):
    losses = losses_on(policy_alone(shipped), traces(drawing, 12))
    assert losses.total < 5 and accuracy(losses) > 0.95
    _, right, pairs = losses_on(shipped, traces(drawing, 12)).heads["value.picture"]
    assert right / pairs > 0.95


def test_the_shipped_weights_read_unseen_drawings_with_no_refiner(drawing, shipped):
    solver = Solver(drawing, shipped, simulations=1, tune=False, reflect=False)
    examples = [unseen_example(drawing, number) for number in range(8)]
    assert sum(drawing.is_right(example, solver.solve(example.problem)[0].program) for example in examples) >= 5
