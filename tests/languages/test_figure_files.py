"""The files that the page saves, as inputs and as labelled examples."""

import json
import shutil

import numpy as np
import pytest

from tests.support.browser import FLOWCHART, figure_file
from tests.support.helpers import ROOT
from unrender.errors import UnrenderError
from unrender.evaluation.data_sets import open_data_set
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.language import Diagram
from unrender.languages.diagram.sampling.real_examples import RealExamples
from unrender.languages.figure_files import figure_of, read_figure
from unrender.languages.input_files import only_problem
from unrender.languages.labelled_folders import check_labels

STORED = ROOT / "tests" / "stored" / "v2" / "figure.unrender"
NODE = "node(id=3, shape='diamond', x1=649, y1=54, x2=895, y2=221)"


def test_a_stored_figure_opens_whole():
    saved = read_figure(STORED)
    assert (saved.format_version, saved.language, saved.input.name) == (1, "diagram", "sketch.png")
    assert "# corrected" in saved.text
    assert "corrected" not in saved.alternatives[0].text
    assert (saved.pad.size, len(saved.pad.strokes)) == ((1200, 800), 3)
    assert only_problem(Diagram(), STORED).target.shape == (800, 1200)


def test_it_is_an_example_to_train_and_to_score_on(tmp_path):
    shutil.copy(STORED, tmp_path)
    figure = Figure.of(RealExamples(Diagram(), tmp_path).sample(np.random.default_rng(0)).program)
    assert (len(figure.nodes), len(figure.edges)) == (2, 1)
    data = open_data_set(Diagram(), tmp_path)
    assert (data.labelled, len(data.entries), data.faults) == (True, 1, ())


def test_only_its_crop_is_read_and_its_own_picture_may_lie_beside_it(tmp_path):
    (path := tmp_path / "flowchart.unrender").write_bytes(figure_file(NODE, crop=[640, 40, 900, 230]))
    shutil.copy(FLOWCHART, tmp_path)
    labels, faults = check_labels(Diagram(), tmp_path)
    assert (list(labels), faults) == ([path], [])
    assert only_problem(Diagram().with_options(straighten=False), path).target.shape == (190, 260)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "other"}, "not a figure file that the page has saved"),
        ({"format_version": 2}, "figure format 2 is newer than this release reads"),
        ({"language": "drawing"}, "the figure is in the drawing language, not in diagram"),
        ({"text": "node("}, "line 1, column 5"),
        ({"text": "# unrender diagram program, format 2\n", "alternatives": []}, "it was saved before it was read"),
        ({"input": {"name": "a.png", "content": "!"}}, "the figure file is damaged: input.content"),
        ({"input": {"name": "a.png", "content": "d29yZHM="}}, "not a PNG"),
        ({"pad": {"size": [1, 10**6], "strokes": []}}, "the figure file is damaged: pad.size.1"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, change, cause):
    (path := tmp_path / "a.unrender").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    [fault] = check_labels(Diagram(), tmp_path).faults
    assert fault.startswith(f"{path}: {cause}")


@pytest.mark.parametrize("content", ['{"format": "unrender-fig', "[" * 100_000])
def test_a_file_that_is_cut_short_is_refused(tmp_path, content):
    (path := tmp_path / "a.unrender").write_text(content)
    with pytest.raises(UnrenderError, match="not a figure file"):
        read_figure(path)


def test_the_page_takes_one_that_an_editor_gave_a_byte_order_mark():
    assert figure_of(STORED.read_text().encode("utf-8-sig")) == read_figure(STORED)
