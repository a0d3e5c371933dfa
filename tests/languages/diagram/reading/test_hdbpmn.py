"""Reading hdBPMN in its published layout, to score on and to train on."""

import numpy as np
import pytest
from PIL import Image

from tests.support.diagrams import diagram
from tests.support.helpers import DATA, needs_data
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.reading import hdbpmn

BPMN = """<?xml version="1.0" encoding="UTF-8"?>
<!-- {"backgroundSize":200} -->
<definitions xmlns="urn:model" xmlns:di="urn:di">
  <participant id="pool" /><lane id="lane" />
  <task id="task" name="Pay"><dataOutputAssociation id="out"><targetRef>file</targetRef></dataOutputAssociation></task>
  <startEvent id="start" /><dataObjectReference id="file" />
  <sequenceFlow id="flow" sourceRef="start" targetRef="task" />
  <di:BPMNShape bpmnElement="pool"><di:Bounds x="2" y="2" width="190" height="90" /></di:BPMNShape>
  <di:BPMNShape bpmnElement="lane"><di:Bounds x="9" y="2" width="183" height="40" /></di:BPMNShape>
  <di:BPMNShape bpmnElement="start"><di:Bounds x="10" y="10" width="20" height="20" /></di:BPMNShape>
  <di:BPMNShape bpmnElement="task"><di:Bounds x="60" y="10" width="40" height="20" />
    <di:BPMNLabel><di:Bounds x="65" y="15" width="30" height="10" /></di:BPMNLabel></di:BPMNShape>
  <di:BPMNShape bpmnElement="file"><di:Bounds x="140" y="50" width="15" height="20" /></di:BPMNShape>
  <di:BPMNEdge bpmnElement="flow"><di:waypoint x="30" y="20" /><di:waypoint x="60" y="20" /></di:BPMNEdge>
  <di:BPMNEdge bpmnElement="out">
    <di:waypoint x="80" y="30" /><di:waypoint x="80" y="60" /><di:waypoint x="140" y="60" /></di:BPMNEdge>
</definitions>"""


@pytest.fixture
def published(tmp_path):
    """One picture by a writer of each split, saved on its side as a phone does."""
    root, exif = tmp_path / "data", Image.Exif()
    exif[0x0112] = 6
    for folder in ("images", "annotations"):
        (root / folder / "ex00").mkdir(parents=True)
    (root / "writer_split.csv").write_text("writer,split\nwriter1,train\nwriter2,val\nwriter3,test\n")
    for writer in ("writer1", "writer2", "writer3"):
        Image.linear_gradient("L").resize((200, 400)).save(root / f"images/ex00/ex00_{writer}.jpg", exif=exif)
        (root / f"annotations/ex00/ex00_{writer}.bpmn").write_text(BPMN)
    return tmp_path


def test_hdbpmn_is_read_in_the_pixels_of_the_upright_picture(published):
    ((path, read_ground_truth),) = diagram.published_labels(published).items()
    found = Figure.of(read_ground_truth())
    assert path.name == "ex00_writer2.jpg"
    assert [(node.shape, node.doubtful) for node in found.nodes.values()] == [
        ("plate", True),
        ("ellipse", False),
        ("box", False),
        ("note", False),
        ("plate", True),
    ]
    assert (found.nodes[3].box, found.nodes[3].text, found.nodes[3].text_box) == (
        Box(120, 20, 200, 60),
        "Pay",
        Box(130, 30, 190, 50),
    )
    assert [(*edge.ends, edge.arrow, edge.solid, edge.route) for edge in found.edges] == [
        (2, 3, True, True, "straight"),
        (3, 4, True, False, "elbowed"),
    ]


def test_training_reads_only_the_train_writers(published):
    for writer in ("writer2", "writer3"):
        (published / f"data/images/ex00/ex00_{writer}.jpg").write_text("not a picture")
    mixed = diagram.with_data(published, 1)
    assert {len(Figure.of(mixed.sample(np.random.default_rng(seed)).program).nodes) for seed in range(6)} == {4}


@pytest.mark.parametrize(
    ("damage", "cause"), [("backgroundSize", "no backgroundSize"), ("</definitions>", "not a BPMN file")]
)
def test_a_damaged_annotation_is_named_before_training(published, damage, cause):
    (published / "data/annotations/ex00/ex00_writer1.bpmn").write_text(BPMN.replace(damage, ""))
    with pytest.raises(UnrenderError, match=f"ex00_writer1.bpmn.*{cause}"):
        diagram.with_data(published, 0.5)


def test_a_cropped_picture_and_a_second_one_for_an_annotation_are_named_before_training(published):
    path = published / "data/images/ex00/ex00_writer1.jpg"
    Image.linear_gradient("L").resize((400, 100)).save(path)
    with pytest.raises(UnrenderError, match=r"ex00_writer1\.jpg: node 4 of its label lies outside"):
        diagram.with_data(published, 0.5)
    path.with_suffix(".png").write_bytes(path.read_bytes())
    with pytest.raises(UnrenderError, match=r"share a label with ex00_writer1\.png"):
        diagram.with_data(published, 0.5)


@pytest.mark.parametrize("text", ["writer;split\nwriter2;val", "writer,split\nwriter2,Val", ""])
def test_a_split_that_cannot_be_read_is_named(published, text):
    (published / "data/writer_split.csv").write_text(text)
    with pytest.raises(UnrenderError, match=r"writer_split\.csv: expected"):
        diagram.published_labels(published)


@needs_data
def test_the_real_splits_share_no_writer():
    train, val = (
        {path.stem[5:] for path in hdbpmn.ground_truth_readers(DATA / "hdbpmn", split)} for split in ("train", "val")
    )
    assert train and val and train.isdisjoint(val)
