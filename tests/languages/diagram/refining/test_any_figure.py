"""Every step after the search takes any figure that the grammar allows, on a picture that it does not fit."""

import random

import numpy as np
import pytest

from tests.support.diagrams import diagram
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.grammar import DIRECTIONS, GRAMMAR, HEADS, MAX_COORDINATE, ROUTES, SHAPES, STYLES
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.reading.ocr.glyphs import Glyph
from unrender.languages.diagram.reading.ocr.line_reader import Guess, LineGuesses
from unrender.program.parser import parse
from unrender.program.printer import to_text


def random_figure(rng):
    """Its boxes may be one pixel wide, outside the picture, or as large as the grammar allows."""

    def coordinate():
        return rng.randint(-20, 140) if rng.random() < 0.97 else rng.choice((-1, 1)) * (MAX_COORDINATE - 300)

    def box():
        x, y = coordinate(), coordinate()
        if rng.random() < 0.03:
            return Box(-MAX_COORDINATE, -MAX_COORDINATE, MAX_COORDINATE, rng.choice((y, MAX_COORDINATE)))
        return Box(x, y, *(start + rng.choice((1, 3, 12, 30, 60, 200)) for start in (x, y)))

    def text():
        return {"text": rng.choice(("", "", "a", "a\n\nb")), "text_box": rng.choice((None, box()))}

    def flag():
        return rng.random() < 0.5

    def node(key):
        dividers = tuple(sorted(coordinate() for _ in range(rng.choice((0, 0, 1, 3)))))
        shape, pointing = rng.choice((*SHAPES, "plate", "text")), rng.choice(DIRECTIONS)
        looks = {"pointing": pointing, "rounded": flag(), "oval": flag(), "solid": flag()}
        return Node(key, shape, box(), rng.choice(STYLES), dividers=dividers, **looks, **text())

    def edge():
        ends = rng.sample([rng.choice(keys), rng.choice((*keys, None))], 2)
        points = [complex(coordinate(), coordinate()) for _ in range(3)]
        points = tuple(rng.choices(points, k=rng.choice((0, 0, 2, 2, 5))))
        heads = {end: rng.choice((None, *HEADS)) for end in ("head", "tail")}
        return Edge(*ends, flag(), flag(), rng.choice(ROUTES), two_way=flag(), points=points, **heads, **text())

    keys = range(rng.randint(0, 5))
    edges = [edge() for _ in range(rng.randint(0, 5) if keys else 0)]
    labels = [Label(box(), text()["text"]) for _ in range(rng.randint(0, 5))]
    return Figure({key: node(key) for key in keys}, edges, labels)


def random_problem(rng):
    shape = rng.choice(((1, 9), (9, 1), (90, 120), (90, 120), (90, 120)))
    noise = np.random.default_rng(rng.randrange(99)).integers(256, size=shape, dtype=np.uint8)
    return Problem(np.maximum(noise, 255 * (noise > rng.choice((0, 30, 255))), dtype=np.uint8, casting="unsafe"))


def drawn_shapes(figure):
    """Bare text that no edge joins may become a label."""
    return sorted(node.shape for node in figure.nodes.values() if node.shape != "text")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seeds", [range(30), pytest.param(range(30, 500), marks=pytest.mark.slow)], ids=str)
def test_any_figure_keeps_its_nodes_and_edges_and_stays_valid(monkeypatch, seeds):
    monkeypatch.setattr(ocr, "read_line", lambda *_: LineGuesses([Guess((Glyph("x"),), 1)], 1))
    for rng in map(random.Random, seeds):
        drawn, problem = random_figure(rng), random_problem(rng)
        program = diagram.annotate(problem, diagram.tidy(diagram.refine(problem, drawn.calls())))
        found = Figure.of(parse(to_text(program, GRAMMAR), GRAMMAR))
        dots = sum(edge.source is None for edge in drawn.edges) - sum(edge.source is None for edge in found.edges)
        assert drawn_shapes(found) == sorted(drawn_shapes(drawn) + dots * ["ellipse"])
        assert len(found.edges) == len(drawn.edges)
        assert 0 <= diagram.fits(problem, [program])[0] <= 1
