import json

import numpy as np
import pytest

from tests.support.grids import GRID, LINE, PAIR
from unrender.errors import UnrenderError
from unrender.languages.detection import language_of_value
from unrender.languages.grid.reading import json_files
from unrender.languages.grid.reading.json_files import read_pairs

TASK = {"train": [PAIR], "test": [PAIR]}
COLLECTIONS = [
    (TASK, ["train 1", "test 1"]),
    ({"b7": TASK, "a1": TASK}, ["b7 train 1", "b7 test 1", "a1 train 1", "a1 test 1"]),
    ([TASK, PAIR, TASK], ["task 1 train 1", "task 1 test 1", "pair 2", "task 3 train 1", "task 3 test 1"]),
    ({"a": PAIR, "b": [PAIR, PAIR]}, ["a", "b pair 1", "b pair 2"]),
    ({"version": 2, "tasks": [TASK]}, ["tasks task 1 train 1", "tasks task 1 test 1"]),
    ({"train": {"a1": TASK}}, ["train a1 train 1", "train a1 test 1"]),
    ({"two\nlines": PAIR, "x" * 300: PAIR, "": PAIR}, ["pair 1", "pair 2", "pair 3"]),
]


def read(tmp_path, text, name="a.json"):
    (tmp_path / name).write_bytes(text.encode())
    return read_pairs(tmp_path / name)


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
        *((json.dumps(value), "a.json", names) for value, names in COLLECTIONS),
    ],
)
def test_each_layout_is_read(tmp_path, text, file, names):
    problems = read(tmp_path, text, file)
    assert [problem.name for problem in problems] == names
    assert all([problem.start.tolist(), problem.target.tolist()] == list(PAIR.values()) for problem in problems)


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
        ({"name": "x", "scripts": {"test": "y"}}, "expected a pair"),
        ({"a1": [PAIR["output"]], "b7": [PAIR["output"]]}, "ARC's solutions"),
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


@pytest.mark.parametrize(
    ("value", "names"),
    [
        *COLLECTIONS,
        (PAIR, [""]),
        (tuple(PAIR.values()), [""]),
        ((TASK, PAIR), ["task 1 train 1", "task 1 test 1", "pair 2"]),
        ([tuple(map(np.array, PAIR.values()))] * 2, ["pair 1", "pair 2"]),
        ({7: {"train": (PAIR,)}}, ["7 train 1"]),
    ],
)
def test_each_layout_is_taken_as_a_python_value(value, names):
    assert language_of_value(value) == "grid"
    problems = GRID.convert_all(value)
    assert [problem.name for problem in problems] == names
    assert all([problem.start.tolist(), problem.target.tolist()] == list(PAIR.values()) for problem in problems)


def test_a_bad_task_is_named_and_the_others_are_kept(tmp_path):
    tasks = {"a1": {"train": [PAIR, None], "test": [{"input": [[1]]}]}, "b7": {"trian": 3}, "c3": [None, PAIR]}
    for problems in (read(tmp_path, json.dumps(tasks)), GRID.convert_all(tasks)):
        first, *errors, last = problems
        assert (first.name, last.name) == ("a1 train 1", "c3 pair 2")
        causes = ["a1 train 2: expected", 'a1 test 1: the pair has no "output"', "b7: expected", "c3 pair 1: expected"]
        assert all(cause in str(error) for cause, error in zip(causes, errors, strict=True))


def test_a_value_that_holds_itself_or_nothing_is_refused():
    loop = {}
    loop["again"] = loop
    for value, cause in ((loop, "expected a pair"), ({"train": []}, "holds no pair"), ([], "holds no pair")):
        with pytest.raises(UnrenderError, match=cause):
            GRID.convert_all(value)


def test_one_long_line_is_not_scanned_again_for_each_pair(tmp_path, monkeypatch):
    class Text(str):
        copied = 0

        def __getitem__(self, place):
            Text.copied += len(part := super().__getitem__(place))
            return part

    text = Text(" ".join([LINE] * 200))
    monkeypatch.setattr(json_files, "read_text", lambda *_: text)
    assert len(read_pairs(tmp_path / "a.jsonl")) == 200
    assert Text.copied <= 2 * len(text)


def test_a_fault_in_a_line_is_placed_by_its_column(tmp_path):
    _, error = read(tmp_path, f"  {LINE} {{]", "a.jsonl")
    assert str(error).endswith(f"column {len(LINE) + 5}")
