"""What a minimal language gets: reading, views, and a network."""

import io

import numpy as np
import pytest
import torch
from PIL import Image

from tests.support.helpers import TINY_MODEL, traces
from tests.support.language_files import loaded
from tests.support.networks import seeded_network, train
from unrender.dsl import Call, Example, Function, Grammar, Language, Problem, UnrenderError
from unrender.models.network import build_network
from unrender.search.solver import Solver

RNG = np.random.default_rng(0)
COLOURS = [(255, 255, 255), (200, 0, 0), (0, 0, 200)]


class Stairs(Language):
    """Its calls have no parameters, keep their order, and repeat."""

    name = "stairs"
    grammar = Grammar([Function("up"), Function("level")])
    max_statements = 4

    def precedes(self, earlier, later):
        return True

    def execute(self, calls, start=None):
        canvas = np.zeros((5, 4), bool)
        canvas[np.cumsum([call.function == "up" for call in calls], dtype=int), np.arange(len(calls))] = True
        return canvas

    def fits(self, problem, programs):
        return [float((self.execute(program) == problem.target).mean()) for program in programs]

    def sample(self, rng):
        program = tuple(Call(name, ()) for name in rng.choice(["up", "level"], rng.integers(1, 4)).tolist())
        return Example(Problem(self.execute(program)), program)


def language_drawing(canvas, palette=()):
    """A language in which any call draws this canvas."""
    members = {"palette": palette, "execute": lambda self, calls, start=None: canvas * bool(calls)}
    return type("Like", (Stairs,), members)()


@pytest.mark.parametrize(
    ("canvas", "palette"),
    [
        (RNG.integers(0, 256, (5, 7), np.uint8), ()),
        (RNG.integers(0, 256, (5, 7, 3), np.uint8), ()),
        (RNG.integers(0, 256, (300, 9)), ()),
        (RNG.integers(0, 256, (4, 6, 2)) / 255, ()),
        (RNG.random(9) < 0.5, ()),
        (RNG.integers(0, 3, (6, 4)), COLOURS),
        (RNG.integers(0, 3, (3, 3, 3)), COLOURS),
    ],
)
def test_any_canvas_is_shown_and_read_back(tmp_path, canvas, palette):
    language, problem, program = language_drawing(canvas, palette), Problem(canvas), (Call("up", ()),)
    assert language.writers["png"](program, None) == language.picture(problem)
    (tmp_path / "a.png").write_bytes(language.picture(problem))
    np.save(tmp_path / "a.npy", canvas)
    read = [*language.read(tmp_path / "a.png"), *language.read(tmp_path / "a.npy")]
    for found in (*read, language.convert(canvas), language.convert(canvas.tolist())):
        assert found.target.dtype == canvas.dtype
        assert np.allclose(found.target, canvas)
    right, wrong = (np.array(Image.open(io.BytesIO(language.overlay(problem, calls)))) for calls in (program, ()))
    assert not np.ptp(right, axis=2).any()
    assert np.ptp(wrong, axis=2).any()
    assert max(map(len, language.preview(problem, program, 40).splitlines())) <= 40
    assert build_network(language, TINY_MODEL).begin(problem).transitions([()])[0].functions


@pytest.mark.parametrize("blank", [np.uint8(255), np.float32(1), np.True_])
@pytest.mark.parametrize(
    "value", [np.eye(2), np.eye(2, dtype=bool), 255 * np.eye(2, dtype=int), np.eye(2).repeat(3, 0).repeat(3, 1)]
)
def test_an_array_of_another_type_is_scaled(blank, value):
    assert np.array_equal(language_drawing(np.full((2, 2), blank)).convert(value).target, blank * np.eye(2))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.zeros((2, 9)), r"shape \(2, 2\)"),
        (np.zeros((2, 9, 3)), "crop it"),
        (np.full((2, 2), 3), "places in the palette"),
        (np.full((2, 2), np.nan), "NaN"),
        (np.array([print], object), "not a .npy file of numbers"),
        (np.array(["a"]), "array of numbers"),
    ],
)
def test_a_bad_array_is_named(tmp_path, value, message):
    np.save(tmp_path / "a.npy", value)
    with pytest.raises(UnrenderError, match=rf"a\.npy: .*{message}"):
        language_drawing(np.zeros((2, 2), int), COLOURS).read(tmp_path / "a.npy")


def test_states_are_equal_only_in_orders_that_are_allowed():
    class Partly(Stairs):
        def precedes(self, earlier, later):
            return "up" in (earlier.function, later.function)

        grammar = Grammar([Function("up"), Function("a"), Function("b")])

    def key(names):
        return Partly().state_key(None, tuple(Call(name, ()) for name in names.split()))

    assert key("up a b") == key("up b a")
    assert len({key("up a b"), key("a up b"), key("up up a b")}) == 3


@pytest.mark.parametrize("make", [loaded, lambda folder: Stairs()], ids=["integers", "no parameters"])
def test_the_default_network_learns_without_a_lattice(tmp_path, make):
    torch.set_num_threads(1)
    language, rng = make(tmp_path), np.random.default_rng(0)
    network, known = seeded_network(language, TINY_MODEL | {"width": 32}), traces(language, 128)
    train(network, lambda step: network.batch(known[step % 8 :: 8], 2, rng), 80)
    solver, examples = Solver(language, network, simulations=1), [language.sample(rng) for _ in range(10)]
    assert sum(language.is_right(example, solver.solve(example.problem)[0].program) for example in examples) >= 9
