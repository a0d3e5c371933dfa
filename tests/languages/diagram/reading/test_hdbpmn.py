"""Labelled real pictures: hdBPMN's layout, and a user's own folder."""

import json
import pickle

import numpy as np
import pytest
from PIL import Image

from tests.support.diagrams import A, B, diagram, figure
from tests.support.helpers import DATA, needs_data
from unrender.errors import UnrenderError
from unrender.languages.diagram.figure import Box, Edge, Figure
from unrender.languages.diagram.reading import hdbpmn
from unrender.languages.program_files import calls_to_json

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
    ((path, label),) = diagram.published_labels(published).items()
    found = Figure.of(label())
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
    assert [edge[:5] for edge in found.edges] == [(2, 3, True, True, "straight"), (3, 4, True, False, "elbowed")]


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


def test_a_users_labels_follow_their_picture_through_every_change(tmp_path):
    calls = figure(A, B, Edge(1, 2)).calls()
    Image.fromarray(diagram.execute(calls)).save(tmp_path / "a.png")
    with pytest.raises(UnrenderError, match=r"no a\.json beside it"):
        diagram.with_data(tmp_path, 1)
    (tmp_path / "a.json").write_text(
        json.dumps({"language": "diagram", "calls": calls_to_json(calls, diagram.grammar)})
    )
    mixed = pickle.loads(pickle.dumps(diagram.with_data(tmp_path, 1)))  # as Ray sends it to an explorer
    for seed in range(12):
        problem, program = mixed.sample(np.random.default_rng(seed))
        assert Figure.of(program).edges[0].points and diagram.fits(problem, [program])[0] > 0.8


def test_a_language_with_no_use_for_data_says_so(drawing, tmp_path):
    with pytest.raises(UnrenderError, match="trains on its own samples only"):
        drawing.with_data(tmp_path, 0.5)


@needs_data
def test_the_real_splits_share_no_writer():
    train, val = ({path.stem[5:] for path in hdbpmn.labels(DATA / "hdbpmn", split)} for split in ("train", "val"))
    assert train and val and train.isdisjoint(val)
