"""Training on a user's own pictures, each with its ground truth beside it."""

import json
import pickle

import numpy as np
import pytest
from PIL import Image

from tests.support.diagrams import A, B, diagram, figure
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Edge, Figure
from unrender.languages.diagram.reading.labelled import labelled_picture
from unrender.languages.program_files import calls_to_json


@pytest.fixture
def folder(tmp_path):
    calls = figure(A, B, Edge(1, 2)).calls()
    Image.fromarray(diagram.execute(calls)).save(tmp_path / "a.png")
    ground_truth = {"language": "diagram", "calls": calls_to_json(calls, diagram.grammar)}
    (tmp_path / "a.json").write_text(json.dumps(ground_truth))
    return tmp_path


def test_a_picture_with_no_ground_truth_is_refused(folder):
    (folder / "a.json").unlink()
    with pytest.raises(UnrenderError, match=r"no a\.json beside it"):
        diagram.with_data(folder, 1)


def test_real_pictures_make_up_the_share_that_was_asked_for_and_are_never_tested_on(folder):
    def count_real(sample):
        programs = (sample(np.random.default_rng(seed)).program for seed in range(12))
        return sum([call.function for call in program] == ["node", "node", "edge"] for program in programs)

    assert 6 < count_real(diagram.with_data(folder, 0.75).sample) < 12
    assert count_real(diagram.with_data(folder, 1).sample_for_test) == 0
    assert diagram.real_examples is None


def test_a_users_ground_truth_follows_its_picture_through_every_change(folder):
    mixed = pickle.loads(pickle.dumps(diagram.with_data(folder, 1)))  # as Ray sends it to an explorer
    for seed in range(12):
        problem, program = mixed.sample(np.random.default_rng(seed))
        assert Figure.of(program).edges[0].points and diagram.fits(problem, [program])[0] > 0.8


def test_a_language_with_no_use_for_data_says_so(drawing, tmp_path):
    with pytest.raises(UnrenderError, match="trains on its own samples only"):
        drawing.with_data(tmp_path, 0.5)


def test_a_labelled_picture_is_read_as_solve_reads_it(tmp_path):
    calls = figure(A, B, Edge(1, 2)).calls()
    pages = [Image.fromarray(diagram.execute(program)) for program in (figure(A).calls(), calls)]
    pages[0].save(tmp_path / "a.tiff", save_all=True, append_images=pages[1:])
    greys, _ = labelled_picture(diagram.with_options(page=2), tmp_path / "a.tiff", calls)
    assert np.array_equal(greys, pages[1])
