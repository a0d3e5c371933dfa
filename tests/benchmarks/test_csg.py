"""examples/csg.py, and the baselines that solve its pictures with no network."""

import itertools
import re
import shlex
import shutil

import numpy as np
import pytest
from PIL import Image

from benchmarks import csg_baselines
from tests.support.helpers import ROOT, unrender
from tests.support.language_files import CSG
from unrender.contracts.problem import Example, Problem
from unrender.languages.registry import load_language
from unrender.models.default.representation import representation_of
from unrender.program.parser import parse
from unrender.program.printer import to_text


@pytest.fixture(scope="module")
def csg():
    return load_language(CSG)


def test_the_network_can_write_every_pixel_and_the_nearest_level(csg):
    (call,) = parse("stroke(x1=5, y1=62, x2=19, y2=0, op='cut', width=4.7)", csg.grammar)
    representation = representation_of(csg)
    assert representation.choices(call) == (15 * 16 + 1, 4, 1, 2, 2 * 4 + 1, 3)
    assert representation.call("stroke", representation.choices(call)).values == (5, 62, 19, 0, "cut", 5.0)


def test_an_augmented_picture_is_still_what_its_program_draws(csg):
    rng, targets = np.random.default_rng(0), set()
    text = "box(x1=3, y1=8, x2=50, y2=40, op='add', rounding=0.5)\nstroke(x1=9, y1=9, x2=30, y2=60, op='cut', width=5)"
    example = Example(Problem(csg.execute(program := parse(text, csg.grammar))), program)
    for _ in range(40):
        problem, program = csg.augmented(example, rng)
        assert csg.fits(problem, [program])[0] > 0.99
        targets.add(problem.target.tobytes())
    assert len(targets) == 8


@pytest.mark.parametrize(("name", "least"), [("refiner alone", 0.7), ("greedy search", 0.95)])
def test_a_baseline_keeps_to_the_length_and_the_grammar(csg, monkeypatch, name, least):
    ticks, tune = itertools.count(), csg_baselines.tune

    def counting(program, grammar, fit, trials, seed=0):
        return tune(program, grammar, lambda candidate: (next(ticks), fit(candidate))[1], trials, seed)

    monkeypatch.setattr(csg_baselines, "tune", counting)  # time then passes by evaluations, on any machine
    monkeypatch.setattr(csg_baselines, "process_time", lambda: next(ticks))
    text = "box(x1=8, y1=8, x2=50, y2=55, op='add', rounding=0)\nellipse(x1=20, y1=20, x2=40, y2=44, op='cut')"
    problem = Problem(csg.execute(parse(text, csg.grammar)))
    program = csg_baselines.BASELINES[name](csg, problem, 800, 2)
    assert len(program) <= 2 and parse(to_text(program, csg.grammar), csg.grammar) == program
    assert csg.fits(problem, [program])[0] > least


@pytest.mark.slow
def test_the_second_part_of_the_tutorial(csg, tmp_path, monkeypatch):
    """Its commands as they are written, but for a few steps in one process. Another test runs `check`."""
    monkeypatch.chdir(tmp_path)
    for file in (CSG, CSG.with_suffix(".yaml")):
        shutil.copy(file, tmp_path)
    for seed, part in enumerate(["train"] * 4 + ["val"] * 2):
        (folder := tmp_path / "icons" / part).mkdir(parents=True, exist_ok=True)
        Image.fromarray(csg.sample(np.random.default_rng(seed)).problem.target).save(folder / f"{seed}.png")
    page = (ROOT / "docs" / "tutorial.md").read_text().partition("## Part two")[2].replace("\\\n", "")
    page = re.sub(r"--minutes \d+", "--set mode=serial --set schedule.steps=5 --set evaluator.problems=1", page)
    *_, scores = (unrender(*shlex.split(line)) for line in re.findall(r"(?m)^unrender ((?!check).*)", page))
    assert "synthetic" in scores.stdout and "icons" in scores.stdout and (tmp_path / "icons.html").exists()
