"""Reads hdBPMN (Schäfer et al. 2021) in its published layout: images/, annotations/ and writer_split.csv."""

import csv
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from unrender.errors import UnrenderError
from unrender.files import naming, read_text
from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Label, Node
from unrender.languages.diagram.reading.label_check import part_outside
from unrender.languages.diagram.routes import route_of
from unrender.languages.diagram.scale import usual_node_size
from unrender.pictures import images
from unrender.program.statements import Program

_SHAPES_BY_TAG_SUFFIX = {
    "Event": "ellipse",
    "Gateway": "diamond",
    "ObjectReference": "note",
    "StoreReference": "cylinder",
}
_EXIF_ORIENTATION = 0x0112
"""Its values from 5 up swap a picture's width and height."""


def ground_truth_readers(folder: Path, split: str = "val") -> dict[Path, Callable[[], Program]] | None:
    """Each picture by the writers of that split, with a reader of its ground truth. None if the folder is not hdBPMN.

    Pools become doubtful plates, which scores leave out. So do lanes and margin notes, except in the train split, where
    they are no nodes at all.
    """
    roots = [root for root in (folder, folder / "data") if (root / "writer_split.csv").is_file()]
    if not roots:
        return None
    return {
        picture: partial(_ground_truth, picture, bpmn, with_lanes=split != "train")
        for picture, bpmn in _annotation_files(roots[0], split).items()
    }


def _annotation_files(root: Path, split: str) -> dict[Path, Path]:
    """Each picture by the writers of that split, with its .bpmn file."""
    rows = csv.DictReader(read_text(root / "writer_split.csv").splitlines())
    splits = {row.get("writer"): row.get("split") for row in rows}
    if not splits or None in splits or not {"train", "val", "test"}.issuperset(splits.values()):
        raise UnrenderError(f"{root / 'writer_split.csv'}: expected `writer,split`, then rows with train, val or test")
    writers = {writer for writer in splits if splits[writer] == split}
    return {
        path: root / "annotations" / path.parent.name / f"{path.stem}.bpmn"
        for path in sorted(root.glob("images/*/*"))
        if path.suffix.lower() in images.SUFFIXES and path.stem.rpartition("_")[2] in writers
    }


def _ground_truth(picture: Path, bpmn: Path, with_lanes: bool) -> Program:
    """The annotation was made on the picture scaled to a width of backgroundSize, so it is scaled back."""
    with images.opened(picture) as opened:
        width, height = opened.size[::-1] if opened.getexif().get(_EXIF_ORIENTATION, 1) > 4 else opened.size
    text = read_text(bpmn)
    with naming(bpmn):
        if not (size := re.search(r'"backgroundSize":\s*([1-9][0-9]*)', text)):
            raise UnrenderError("it has no backgroundSize comment")
        try:
            figure = _BpmnReader(ElementTree.fromstring(text), width / int(size[1])).read(with_lanes)
            calls = figure.calls()
        except (ElementTree.ParseError, KeyError, ValueError) as error:
            raise UnrenderError(f"not a BPMN file with a diagram: {error}") from None
    if reason := part_outside(figure, width, height):
        raise UnrenderError(f"{picture}: {reason}")
    return calls


class _BpmnReader:
    """BPMN has each part twice: an `element` says what it is, and a `drawn` BPMNShape or BPMNEdge says where."""

    def __init__(self, root: ElementTree.Element, scale: float) -> None:
        self._root = root
        self._scale = scale
        self._elements = {element.get("id"): element for element in root.iter()}
        self._parents = {child: parent for parent in root.iter() for child in parent}
        self._figure = Figure({}, [], [])
        self._node_ids: dict[str | None, Id] = {}
        self._lanes_and_notes: list[Box] = []

    def read(self, with_lanes: bool) -> Figure:
        figure = self._figure
        for drawn in self._root.iterfind(".//{*}BPMNShape"):
            self._add_shape(drawn)
        for node in figure.nodes.values():
            if _is_subprocess(node, figure):
                figure.nodes[node.id] = node._replace(shape="plate")
        unit = usual_node_size(figure)
        for drawn in self._root.iterfind(".//{*}BPMNEdge"):
            self._add_edge(drawn, unit)
        if with_lanes:
            for node_id, box in enumerate(self._lanes_and_notes, len(self._node_ids) + 1):
                figure.nodes[node_id] = Node(node_id, "plate", box, doubtful=True)
        return figure

    def _add_shape(self, drawn: ElementTree.Element) -> None:
        element, box = self._elements[drawn.attrib["bpmnElement"]], self._box(drawn)
        if box is None:
            return
        tag, (text, text_box) = _tag(element), self._text(element, drawn)
        if tag in ("lane", "textAnnotation"):
            self._lanes_and_notes.append(box)
            if text_box:
                self._figure.labels.append(Label(text_box, text))
            return
        node_id, shape = self._node_ids.setdefault(element.get("id"), len(self._node_ids) + 1), _shape(tag)
        node = Node(node_id, shape, box, _style(tag), text, text_box=text_box, doubtful=shape == "plate")
        self._figure.nodes[node_id] = node

    def _add_edge(self, drawn: ElementTree.Element, unit: float) -> None:
        element = self._elements[drawn.attrib["bpmnElement"]]
        tag, ends = _tag(element), [element.get("sourceRef"), element.get("targetRef")]
        if tag == "dataInputAssociation":
            ends = [element.findtext("{*}sourceRef"), self._parents[element].get("id")]
        if tag == "dataOutputAssociation":
            ends = [self._parents[element].get("id"), element.findtext("{*}targetRef")]
        points = [
            complex(float(point.attrib["x"]), float(point.attrib["y"])) for point in drawn.iterfind("{*}waypoint")
        ]
        if len(points) < 2 or not all(end in self._node_ids for end in ends):
            return
        stroke, (text, text_box) = np.array(points) * self._scale, self._text(element, drawn)
        source, target = (self._node_ids[end] for end in ends)
        edge = Edge(
            source,
            target,
            arrow=tag != "association",
            solid=tag == "sequenceFlow",
            route="loop" if source == target else route_of(stroke, unit)[0],
            text=text,
            points=tuple(stroke.tolist()),
            text_box=text_box,
        )
        self._figure.edges.append(edge)

    def _text(self, element: ElementTree.Element, drawn: ElementTree.Element) -> tuple[str, Box | None]:
        text, label = element.get("name") or element.findtext("{*}text") or "", drawn.find("{*}BPMNLabel")
        return text, self._box(label) if text and label is not None else None

    def _box(self, drawn: ElementTree.Element) -> Box | None:
        if (bounds := drawn.find("{*}Bounds")) is None:
            return None
        x, y, width, height = (float(bounds.attrib[key]) * self._scale for key in ("x", "y", "width", "height"))
        return Box(x, y, x + width, y + height) if min(width, height) >= 1 else None


def _tag(element: ElementTree.Element) -> str:
    """The element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def _is_subprocess(node: Node, figure: Figure) -> bool:
    """Whether the node is a box with another box inside it."""
    others = (other.box for other in figure.nodes.values() if other is not node and other.shape == "box")
    return node.shape == "box" and any(node.box.overlap(other) > 0.9 * other.area > 0 for other in others)


def _shape(tag: str) -> str:
    if tag == "participant":  # a pool
        return "plate"
    return next((shape for suffix, shape in _SHAPES_BY_TAG_SUFFIX.items() if tag.endswith(suffix)), "box")


def _style(tag: str) -> str:
    """An intermediate event has two rings. An end event has a thick one, which writers draw by going round twice."""
    return "double" if tag.endswith("Event") and tag != "startEvent" else "plain"
