"""Gives each node the labels that stand within it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from unrender.languages.diagram.figure import Box, Figure, Id, Label, Node
from unrender.languages.diagram.neighbours import box_array, overlaps

CROSSED_SHAPES = ("circled_plus", "circled_times")
_INSIDE_SHARE = 0.6
"""A label is inside a node if more than this share of its area is."""
_SAME_TEXT_SHARE = 0.35
"""A label is the text of a bare text node, or a piece of it, if they overlap by this share of the smaller one."""


def with_inner_labels_attached(figure: Figure) -> Figure:
    """A label goes to the bare text that it repeats, or else to the smallest node around it that is not a plate.

    What looks like text in an icon or a circled cross is part of the drawing, and is dropped unless it has been typed.
    """
    nodes = [node for node in figure.nodes.values() if node.shape != "plate"]
    areas = overlaps(box_array(label.box for label in figure.labels), box_array(node.box for node in nodes))
    within: dict[Id, list[Label]] = defaultdict(list)
    outside = []
    for label, row in zip(figure.labels, areas, strict=True):
        touched = [(nodes[index], row[index]) for index in row.nonzero()[0]]
        texts = [
            node
            for node, area in touched
            if node.shape == "text" and area > _SAME_TEXT_SHARE * min(label.box.area, node.box.area)
        ]
        around = [node for node, area in touched if area > _INSIDE_SHARE * label.box.area]
        if len(texts) > 1 and not label.text:  # it runs across several, and each is read by itself
            continue
        if not (owner := min(texts or around, key=lambda node: node.box.area, default=None)):
            outside.append(label)
        elif label.text or not _is_part_of_drawing(label.box, owner):
            within[owner.id].append(label)
    attached = {node_id: _with_labels(node, within[node_id]) for node_id, node in figure.nodes.items()}
    return Figure(attached, figure.edges, outside)


def joined(labels: Sequence[Label]) -> Label:
    """One label for them all, which holds their texts in reading order."""
    rows: list[list[Label]] = []
    for label in sorted(labels, key=lambda label: label.box.centre.imag):
        last = rows[-1][-1].box if rows else None
        if not last or label.box.centre.imag - last.centre.imag > 0.45 * min(label.box.height, last.height):
            rows.append([])
        rows[-1].append(label)
    lines = (" ".join(label.text for label in sorted(row, key=lambda label: label.box) if label.text) for row in rows)
    box = Box.around(corner for label in labels for corner in label.box.corners)
    return Label(
        box, "\n".join(filter(None, lines)), labels[0].text_colour, any(label.text_doubtful for label in labels)
    )


def _is_part_of_drawing(box: Box, node: Node) -> bool:
    """An icon's box may take in its caption, which is a line of text along the bottom."""
    is_caption = box.y1 > node.box.y1 + 0.6 * node.box.height and box.width > 1.5 * box.height
    return node.shape in CROSSED_SHAPES or (node.shape == "icon" and not is_caption)


def _with_labels(node: Node, labels: list[Label]) -> Node:
    if node.shape == "text" and (labels or not node.text):
        whole = joined([*labels, Label(node.box)])
        text = node.text or (joined(labels).text if labels else "")
        node = node._replace(box=whole.box, text=text, text_box=whole.box)
        return node._replace(text_colour=node.text_colour or whole.text_colour)
    if not labels:
        return node
    new = joined(labels)
    box = Box.around([*new.box.corners, *(node.text_box or new.box).corners])
    text = _by_compartment(node, labels) if node.dividers and new.text and not node.text else new.text
    text = "\n".join(filter(None, (node.text, text)))
    node = node._replace(text_doubtful=node.text_doubtful or new.text_doubtful)
    return node._replace(text=text, text_box=box, text_colour=node.text_colour or new.text_colour)


def _by_compartment(node: Node, labels: list[Label]) -> str:
    """A lone label that has a part for each compartment, as a detached one does, stays as it is."""
    if len(labels) == 1 and labels[0].text.count("\n\n") == len(node.dividers):
        return labels[0].text
    compartments: list[list[Label]] = [[] for _ in range(len(node.dividers) + 1)]
    for label in labels:
        compartments[bisect(node.dividers, label.box.centre.imag)].append(label)
    return "\n\n".join(joined(inside).text if inside else "" for inside in compartments)
