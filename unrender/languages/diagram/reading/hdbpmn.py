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
from unrender.languages.diagram.reading.ink import unit_of
from unrender.languages.diagram.routes import route_of
from unrender.pictures import images
from unrender.program.statements import Program

_SHAPES = {"Event": "ellipse", "Gateway": "diamond", "ObjectReference": "note", "StoreReference": "cylinder"}
_ORIENTATION = 0x0112


def _pictures(folder: Path, split: str) -> dict[Path, Path] | None:
    """Each picture by the writers of that split, with its .bpmn file. None if the folder is not hdBPMN."""
    roots = [root for root in (folder, folder / "data") if (root / "writer_split.csv").is_file()]
    if not roots:
        return None
    rows = csv.DictReader(read_text(roots[0] / "writer_split.csv").splitlines())
    writers = {row.get("writer") for row in rows if row.get("split") == split}
    return {
        path: roots[0] / "annotations" / path.parent.name / f"{path.stem}.bpmn"
        for path in sorted(roots[0].glob("images/*/*"))
        if path.suffix.lower() in images.SUFFIXES and path.stem.rpartition("_")[2] in writers
    }


def labels(folder: Path, split: str = "val") -> dict[Path, Callable[[], Program]] | None:
    """Pools are doubtful plates, so a score leaves them out. But for training, so are lanes and margin notes."""
    found = _pictures(folder, split)
    return (
        None if found is None else {path: partial(_label, path, bpmn, split != "train") for path, bpmn in found.items()}
    )


def _label(picture: Path, bpmn: Path, with_lanes: bool) -> Program:
    with images.opened(picture) as opened:
        width = opened.height if opened.getexif().get(_ORIENTATION, 1) > 4 else opened.width
    text = read_text(bpmn)
    with naming(bpmn):
        if not (size := re.search(r'"backgroundSize":\s*([1-9][0-9]*)', text)):
            raise UnrenderError("it has no backgroundSize comment")
        try:
            return _Reader(ElementTree.fromstring(text), width / int(size[1])).read(with_lanes).calls()
        except (ElementTree.ParseError, KeyError, ValueError) as error:
            raise UnrenderError(f"not a BPMN file with a diagram: {error}") from None


def _kind(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


class _Reader:
    def __init__(self, root: ElementTree.Element, scale: float) -> None:
        self._root = root
        self._scale = scale
        self._by_id = {each.get("id"): each for each in root.iter()}
        self._parents = {child: parent for parent in root.iter() for child in parent}
        self._figure = Figure({}, [], [])
        self._ids: dict[str | None, Id] = {}

    def read(self, with_lanes: bool) -> Figure:
        figure, lanes = self._figure, []
        for drawn in self._root.iterfind(".//{*}BPMNShape"):
            element, box = self._by_id[drawn.attrib["bpmnElement"]], self._box(drawn)
            if box is None:
                continue
            text, text_box = self._text(element, drawn)
            if _kind(element) in ("lane", "textAnnotation"):
                lanes.append(box)
                figure.labels.extend([Label(text_box, text)] if text_box else [])
                continue
            key: Id = self._ids.setdefault(element.get("id"), len(self._ids) + 1)
            shape = _shape(element)
            figure.nodes[key] = Node(key, shape, box, _style(element), text, None, text_box, doubtful=shape == "plate")
        for key, node in figure.nodes.items():
            if node.shape == "box" and any(
                node.box.overlap(o.box) > 0.9 * o.box.area > 0 for o in _others(figure, node)
            ):
                figure.nodes[key] = node._replace(shape="plate")
        unit = unit_of(figure)
        for drawn in self._root.iterfind(".//{*}BPMNEdge"):
            self._add_edge(drawn, unit)
        for key, box in enumerate(lanes if with_lanes else [], len(self._ids) + 1):
            figure.nodes[key] = Node(key, "plate", box, doubtful=True)
        return figure

    def _add_edge(self, drawn: ElementTree.Element, unit: float) -> None:
        element = self._by_id[drawn.attrib["bpmnElement"]]
        kind, ends = _kind(element), [element.get("sourceRef"), element.get("targetRef")]
        if kind == "dataInputAssociation":
            ends = [element.findtext("{*}sourceRef"), self._parents[element].get("id")]
        if kind == "dataOutputAssociation":
            ends = [self._parents[element].get("id"), element.findtext("{*}targetRef")]
        points = [complex(float(p.attrib["x"]), float(p.attrib["y"])) for p in drawn.iterfind("{*}waypoint")]
        if len(points) > 1 and all(end in self._ids for end in ends):
            stroke, (text, text_box) = np.array(points) * self._scale, self._text(element, drawn)
            source, target = (self._ids[end] for end in ends)
            route = "loop" if source == target else route_of(stroke, unit)[0]
            flags = kind != "association", kind == "sequenceFlow"
            self._figure.edges.append(
                Edge(source, target, *flags, route, text, False, tuple(stroke.tolist()), text_box)
            )

    def _text(self, element: ElementTree.Element, drawn: ElementTree.Element) -> tuple[str, Box | None]:
        text, label = element.get("name") or element.findtext("{*}text") or "", drawn.find("{*}BPMNLabel")
        return text, self._box(label) if text and label is not None else None

    def _box(self, drawn: ElementTree.Element) -> Box | None:
        if (bounds := drawn.find("{*}Bounds")) is None:
            return None
        x, y, width, height = (float(bounds.attrib[key]) * self._scale for key in ("x", "y", "width", "height"))
        return Box(x, y, x + width, y + height) if min(width, height) >= 1 else None


def _others(figure: Figure, node: Node) -> list[Node]:
    return [each for each in figure.nodes.values() if each is not node and each.shape == "box"]


def _shape(element: ElementTree.Element) -> str:
    kind = _kind(element)
    return "plate" if kind == "participant" else next((s for end, s in _SHAPES.items() if kind.endswith(end)), "box")


def _style(element: ElementTree.Element) -> str:
    """An end event has a thick ring, which writers draw by going round twice."""
    return "double" if _kind(element).endswith("Event") and _kind(element) != "startEvent" else "plain"
