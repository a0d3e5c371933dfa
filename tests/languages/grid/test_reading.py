"""Grid files, from reading them to the commands and the Python API with the shipped weights."""

import io
import json

import numpy as np
import pytest
from PIL import Image

import unrender as package
from tests.support.helpers import DATA, ROOT, needs_data, unrender
from unrender.api.loading import load_policy
from unrender.cli.output import refuse_unwritable
from unrender.cli.train import train
from unrender.errors import UnrenderError
from unrender.evaluation.examples import unseen_example
from unrender.evaluation.scoring import Scores
from unrender.languages.detection import language_of_input
from unrender.languages.grid.executor import paint
from unrender.languages.grid.reading.json_pairs import read_pairs
from unrender.program.parser import parse
from unrender.search.ranking import SEARCHES
from unrender.search.solver import Solver

PAIR = {"input": [[0, 0, 0], [0, 5, 0]], "output": [[2, 2, 2], [0, 0, 0]]}
LINE = json.dumps(PAIR)


def read(tmp_path, text, name="a.json"):
    (tmp_path / name).write_bytes(text.encode())
    return read_pairs(tmp_path / name)


def reaches(pair, text):
    calls = parse(text, load_policy("grid", None)[0].grammar)
    return paint(calls, np.array(pair["input"], np.uint8)).tolist() == np.array(pair["output"]).tolist()


@pytest.mark.parametrize(
    ("text", "file", "names"),
    [
        (LINE, "a.json", [""]),
        ("\ufeff" + json.dumps(PAIR, indent=2).replace("\n", "\r\n").replace("5", "5.0"), "a.jsonl", [""]),
        (f"{LINE}\r\n\r\n  {LINE}", "a.jsonl", ["line 1", "line 3"]),
        (f"{LINE}\n{LINE}\n", "a.json", ["line 1", "line 2"]),
        (f"{LINE} {LINE}", "a.jsonl", ["value 1", "value 2"]),
        (json.dumps([PAIR, PAIR]), "a.json", ["pair 1", "pair 2"]),
        (json.dumps({"test": [PAIR], "train": [PAIR, PAIR], "name": "x"}), "a.json", ["train 1", "train 2", "test 1"]),
    ],
)
def test_each_layout_is_read(tmp_path, text, file, names):
    problems = read(tmp_path, text, file)
    assert [each.name for each in problems] == names
    assert all([each.start.tolist(), each.target.tolist()] == list(PAIR.values()) for each in problems)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (PAIR | {"output": [[1, 2, 3], [1]]}, "output is ragged: row 1 has 1 cells"),
        (PAIR | {"output": [[1, 2]]}, "input is 2 x 3 and the output is 1 x 2"),
        (PAIR | {"input": [[0, 10]]}, "unknown colour 10 at row 0, column 1 of the input"),
        *((PAIR | {"input": [[color]]}, "unknown colour") for color in (-1, 1.5, True, "1", None, [1], float("nan"))),
        (PAIR | {"input": [[]]}, "input is empty"),
        (PAIR | {"input": [1, 2]}, "list of rows"),
        (PAIR | {"input": [[0] * 31]}, "past the limit of 30 x 30"),
        ({"input": [[1]]}, "cannot infer the rule"),
        ({"language": "grid", "calls": []}, "a program, not a pair"),
        ([[1, 2]], "expected a pair"),
        ('{"input": [[1,', "not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_pair_is_named_and_the_others_are_kept(tmp_path, value, cause):
    line = value if isinstance(value, str) else json.dumps(value)
    first, error, last = read(tmp_path, f"{LINE}\n{line}\n{LINE}", "a.jsonl")
    assert (first.name, last.name) == ("line 1", "line 3")
    assert "a.jsonl, line 2: " in str(error) and cause in str(error)


@pytest.mark.parametrize(("text", "cause"), [(" \n", "is empty"), ('{"train": []}', "holds no pair")])
def test_a_file_with_no_pair_is_refused(tmp_path, text, cause):
    with pytest.raises(UnrenderError, match=cause):
        read(tmp_path, text)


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
    overlays = sorted(each.name for each in (tmp_path / "over").iterdir())
    assert overlays == ["sketch.overlay.png", "task.test-1.overlay.png", "task.train-1.overlay.png"]


def test_a_file_that_lacks_the_format_is_skipped(tmp_path):
    sketch = ROOT / "examples" / "sketch.png"
    done = unrender("solve", sketch.with_suffix(".json"), sketch, "--format", "tikz", "-o", tmp_path, status=1)
    assert "sketch.json: the grid language has no format tikz" in done.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["sketch.png.tikz"]


def test_an_unwritable_output_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnrenderError, match="file is not a folder"):
        refuse_unwritable([tmp_path / "new" / "a.json", tmp_path / "file" / "new" / "a.json"])


@pytest.mark.parametrize("cluster", ["dual-3090.yaml", "multi-node.yaml", "local.yaml"])
def test_cluster_files_serve_the_grid(cluster, capsys, tmp_path):
    train(cluster, "grid", run_dir=tmp_path, dry_run=True)
    assert "explorer" in capsys.readouterr().out
    with pytest.raises(UnrenderError, match="pair_width: unknown key"):
        train(cluster, "grid", overrides=["model.pair_width=8"], dry_run=True)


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
    lengths = [each.statements for each in result.programs]
    assert lengths == sorted(set(lengths))
    assert Image.open(io.BytesIO(result.to("gif"))).n_frames == 3 and "data:image/png" in result._repr_html_()


def test_python_gives_the_first_pair_or_all(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(f"{LINE}\n{{}}\n{LINE}")
    with pytest.warns(UserWarning, match="first of 3"):
        assert package.solve(path).part == "line 1"
    with pytest.warns(UserWarning, match="line 2"):
        assert [each.part for each in package.solve_all(path)] == ["line 1", "line 3"]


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
    assert scores.within(1) >= 95 > sum(grid.is_right(each, grid.reference(each.problem)) for each in examples)


@needs_data
def test_published_tasks_are_read_as_they_are():
    task = json.loads((path := DATA / "grids" / "tasks" / "25d8a9c8.json").read_text())
    results = package.solve_all(path)
    assert all(reaches(pair, each.text) for pair, each in zip(task["train"] + task["test"], results, strict=True))
    with pytest.raises(UnrenderError, match="3 x 3 and the output is 9 x 9"):
        package.solve_all(path.with_stem("007bbfb7"))
