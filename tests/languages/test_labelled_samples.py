"""A language file trains on a labelled folder with no code of its own."""

import json
import pickle

import numpy as np
import pytest
from PIL import Image

from tests.support.language_files import loaded
from unrender.dsl import Call, UnrenderError

LABEL = (Call("bar", (0, 1)), Call("bar", (2, 3)), Call("bar", (4, 2)))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "data").mkdir()
    Image.fromarray(loaded(tmp_path).execute(LABEL)).save(folder / "a.png")
    calls = [{"function": "bar", "x": x, "height": height} for _, (x, height) in LABEL]
    (folder / "a.json").write_text(json.dumps({"language": "bars", "calls": calls}))
    return folder


def from_the_folder(sample):
    return [example for seed in range(40) if (example := sample(np.random.default_rng(seed))).program == LABEL]


def test_a_worker_takes_its_share_from_the_folder_and_tests_on_none(tmp_path, folder):
    plain = loaded(tmp_path, more="    class Options(Settings):\n        tall: bool = False")
    mixed = pickle.loads(pickle.dumps(plain.with_data(folder, 0.75).with_options(tall=True)))
    real = from_the_folder(mixed.sample)
    assert 24 <= len(real) <= 36 and mixed.options.tall
    assert np.array_equal(real[0].problem.target, plain.execute(LABEL))
    assert from_the_folder(mixed.sample_for_test) == from_the_folder(plain.sample) == []


def test_every_bad_file_is_named_before_training(tmp_path, folder):
    (folder / "b.png").write_bytes((folder / "a.png").read_bytes())
    language = loaded(tmp_path, more="    def may_follow(self, problem, state, call): return len(state) < 2")
    with pytest.raises(UnrenderError, match=r"(?s)no b\.json.*a\.png: `may_follow` refuses its label's bar\(x=4"):
        language.with_data(folder, 0.5)


def test_a_label_that_is_too_long_is_named(tmp_path, folder):
    loaded(tmp_path, more="    max_statements = 3").with_data(folder, 0.5)
    with pytest.raises(UnrenderError, match=r"a\.png: its label has 3 statements, more than max_statements \(2\)"):
        loaded(tmp_path, more="    max_statements = 2").with_data(folder, 0.5)


def test_a_with_data_of_ones_own_reaches_the_default_through_super(tmp_path, folder):
    own = """
    def with_data(self, folder, share):
        mixed = super().with_data(folder / "data", share)
        mixed.note = "kept"
        return mixed
"""
    mixed = pickle.loads(pickle.dumps(loaded(tmp_path, more=own).with_data(tmp_path, 1)))
    assert len(from_the_folder(mixed.sample)) == 40 and mixed.note == "kept"


def test_a_labels_suffix_may_be_in_capitals(tmp_path, folder, caplog):
    (folder / "a.json").rename(folder / "a.JSON")
    assert from_the_folder(loaded(tmp_path).with_data(folder, 1).sample) and not caplog.records


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('```json\n{"calls": []}\n```', "not a JSON object"),
        ('// mine\n{"calls": []}', "not a JSON object"),
        ("null", "not a JSON object"),
        ("bar(x=9, height=1)", "line 1, column 5: x must be"),
    ],
)
def test_a_label_that_is_not_json_is_told_so_unless_it_is_program_text(tmp_path, folder, text, message):
    (folder / "a.json").write_text(text)
    with pytest.raises(UnrenderError, match=rf"a\.json: {message}"):
        loaded(tmp_path).with_data(folder, 1)


def test_a_label_may_hold_program_text(tmp_path, folder):
    (folder / "a.json").write_text("\n".join(f"bar(x={x}, height={height})" for _, (x, height) in LABEL))
    assert from_the_folder(loaded(tmp_path).with_data(folder, 1).sample)
