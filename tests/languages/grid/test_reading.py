import json

import pytest

from tests.support.grids import LINE, PAIR
from unrender.errors import UnrenderError
from unrender.languages.grid.reading.json_files import read_pairs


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
