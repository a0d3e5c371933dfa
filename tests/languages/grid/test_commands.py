"""The commands and the Python API on grids, with the shipped weights."""

import io
import json

import numpy as np
import pytest
from PIL import Image

import unrender as package
from tests.support.grids import LINE, PAIR
from tests.support.helpers import DATA, ROOT, needs_data, unrender
from unrender.api.loading import load_policy
from unrender.cli.output import refuse_unwritable
from unrender.errors import UnrenderError
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import Scores
from unrender.languages.detection import language_of_input
from unrender.languages.grid.executor import paint
from unrender.program.parser import parse
from unrender.search.ranking import SEARCHES
from unrender.search.solver import Solver


def reaches(pair, text):
    calls = parse(text, load_policy("grid", None)[0].grammar)
    return paint(calls, np.array(pair["input"], np.uint8)).tolist() == np.array(pair["output"]).tolist()


def test_the_command_solves_each_pair_in_order_beside_a_picture(tmp_path):
    same = {"input": [[7]], "output": [[7]]}
    (tmp_path / "task.json").write_text(json.dumps({"train": [PAIR, PAIR | {"output": [[1]]}], "test": [same]}))
    files = [tmp_path / "task.json", ROOT / "examples" / "sketch.png"]
    done = unrender("solve", *files, "-o", tmp_path / "out.jsonl", "--overlay", tmp_path / "over", "--show", status=1)
    assert "task.json, train 2: the input is 2 x 3" in done.stderr and "2 2 2" in done.stderr
    first, second, picture = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [first["part"], second["part"], picture["language"]] == ["train 1", "test 1", "diagram"]
    assert reaches(PAIR, first["programs"][0]["text"]) and first["programs"][0]["statements"] == 2
    assert (second["programs"][0]["calls"], second["programs"][0]["fit"]) == ([], 1)
    overlays = sorted(path.name for path in (tmp_path / "over").iterdir())
    assert overlays == ["sketch.overlay.png", "task.test-1.overlay.png", "task.train-1.overlay.png"]


def test_a_file_that_lacks_the_format_is_skipped(tmp_path):
    sketch = ROOT / "examples" / "sketch.png"
    done = unrender("solve", sketch.with_suffix(".json"), sketch, "--format", "tikz", "-o", tmp_path, status=1)
    assert "sketch.json: the grid language has no format tikz" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["sketch.png.tikz"]


def test_an_unwritable_output_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnrenderError, match="file is not a folder"):
        refuse_unwritable([tmp_path / "new" / "a.json", tmp_path / "file" / "new" / "a.json"])


@pytest.mark.parametrize("cluster", ["dual-3090.yaml", "multi-node.yaml", "local.yaml"])
def test_cluster_files_serve_the_grid(cluster, tmp_path):
    dry_run = ["train", "--cluster", cluster, "--language", "grid", "--run-dir", tmp_path, "--dry-run"]
    assert "explorer" in unrender(*dry_run).stdout
    assert "pair_width: unknown key" in unrender(*dry_run, "--set", "model.pair_width=8", status=1).stderr


def test_render_paints_on_a_blank_grid_or_on_a_start(tmp_path):
    (tmp_path / "p.txt").write_text("dot(row=0, column=1, color=2)")
    (tmp_path / "pair.json").write_text(json.dumps([{"input": [[0]], "output": [[0]]}, PAIR]))
    unrender("render", tmp_path / "p.txt", "-o", tmp_path / "blank.svg")
    on = ["render", tmp_path / "p.txt", "-o", tmp_path / "on.png", "--start", tmp_path / "pair.json", "--part"]
    assert "past the edge" in unrender(*on, "pair 1", status=1).stderr
    unrender(*on, "pair 2")
    assert (tmp_path / "blank.svg").read_text().count("<rect") == 2
    centres = np.array(Image.open(tmp_path / "on.png").convert("RGB"))[12::24, 12::24]
    assert centres[:, 1].tolist() == [[255, 65, 54], [170, 170, 170]] and not centres[:, ::2].any()


def test_evaluate_compares_with_greedy_painting(tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{LINE}\n{LINE}")
    (tmp_path / "a.overlay.png").touch()
    model = ["--model", ROOT / "models" / "weights" / "grid.safetensors"]
    assert language_of_input(tmp_path) == "grid"
    done = unrender(
        "evaluate", *model, "--data", tmp_path, "--format", "json", "--report", tmp_path / "r.html", "--no-tune"
    )
    scores = json.loads(done.stdout)
    assert [scores[key] for key in ("language", "perfect_fits", "statements", "label_statements")] == ["grid", 2, 4, 4]
    assert "a.jsonl#2" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize("search", SEARCHES)
def test_python_solves_a_pair_with_any_search(search):
    result = package.solve(PAIR, search=search, tune=False, top=5)
    assert reaches(PAIR, result.text) and result.warning is None
    lengths = [found.statements for found in result.programs]
    assert lengths == sorted(set(lengths))
    assert Image.open(io.BytesIO(result.to("gif"))).n_frames == 3 and "data:image/png" in result._repr_html_()


def test_python_gives_the_first_pair_or_all(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(f"{LINE}\n{{}}\n{LINE}")
    with pytest.warns(UserWarning, match="first of 3"):
        assert package.solve(path).part == "line 1"
    with pytest.warns(UserWarning, match="line 2"):
        assert [result.part for result in package.solve_all(path)] == ["line 1", "line 3"]


def test_python_solves_tasks_that_are_values():
    tasks = {"a1": {"train": [PAIR], "test": [{"input": [[1]]}]}, "b7": {"train": [PAIR]}}
    with pytest.warns(UserWarning, match='a1 test 1: the pair has no "output"'):
        results = package.solve_all(tasks, tune=False)
    assert [result.part for result in results] == ["a1 train 1", "b7 train 1"]
    assert all(reaches(PAIR, result.text) for result in results)
    with pytest.warns(UserWarning, match="first of 3"):
        assert package.solve(list(tasks.values()), tune=False).part == "task 1 train 1"


def test_an_answer_past_the_depth_limit_is_still_exact_unless_it_is_cut():
    pair = dict(zip(PAIR, np.random.default_rng(0).integers(10, size=(2, 9, 10)), strict=True))
    result = package.solve(pair, simulations=1, tune=False)
    assert reaches(pair, result.text) and result.programs[0].statements > 48
    with pytest.warns(UserWarning, match="does not reach the target"):
        assert package.solve(PAIR, max_statements=1).fit == pytest.approx(5 / 6, abs=1e-3)


def test_the_shipped_weights_beat_greedy_painting():
    (grid, policy), scores = load_policy("grid", None), Scores()
    examples = [unseen_example(grid, number) for number in range(100)]
    for example in examples:
        scores.add(Solver(grid, policy, simulations=1, tune=False), example)
    assert scores.within(1) >= 95 > sum(grid.is_right(pair, grid.reference(pair.problem)) for pair in examples)


@needs_data
def test_published_tasks_are_read_as_they_are():
    task = json.loads((path := DATA / "grids" / "tasks" / "25d8a9c8.json").read_text())
    results = package.solve_all(path)
    assert all(reaches(pair, result.text) for pair, result in zip(task["train"] + task["test"], results, strict=True))
    with pytest.raises(UnrenderError, match="3 x 3 and the output is 9 x 9"):
        package.solve_all(path.with_stem("007bbfb7"))
