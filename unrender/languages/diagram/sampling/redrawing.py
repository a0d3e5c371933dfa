"""Draws a figure that was read from a picture anew, with the sampler's pen."""

import numpy as np

from unrender.contracts.problem import Example
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.figure import Box, Figure, Label
from unrender.languages.diagram.refining.labels import with_labels_detached
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.sampler import example_of
from unrender.languages.diagram.sampling.wording import word
from unrender.languages.diagram.scale import NODE_SIZE, usual_node_size

_MIN_EDGE_LENGTH = 4
"""In the draft's units. The pen cannot draw a shorter edge, which is left out of the picture and of its program."""
_LINE_HEIGHT, _LETTER_WIDTH = 13, 0.62
"""The usual height of a line of text in the draft's units, and the width of a letter as a share of that height."""


def redrawn(figure: Figure, rng: np.random.Generator) -> Example:
    """The picture shows all that the program says, also arrowheads, dashes and texts, whose words are random."""
    random = RandomSource(int(rng.integers(2**63)))
    scale = NODE_SIZE / usual_node_size(figure)
    figure = with_labels_detached(figure).moved(lambda point: point * scale)
    strokes = [stroke_of(edge, figure) for edge in figure.edges]
    edges = [
        edge._replace(points=tuple(stroke.tolist()))
        for edge, stroke in zip(figure.edges, strokes, strict=True)
        if abs(np.diff(stroke)).sum() >= _MIN_EDGE_LENGTH
    ]
    bare = {
        key: node._replace(text=_text_for(node.box, random))
        for key, node in figure.nodes.items()
        if node.shape == "text"
    }
    divided = {key: node._replace(text=word(random, 5)) for key, node in figure.nodes.items() if node.dividers}
    written = [node.box for node in (bare | divided).values()]
    labels = [Label(box, _text_for(box, random)) for box in figure.text_boxes if not any(map(box.overlap, written))]
    draft = Draft(random)
    draft.figure = Figure(figure.nodes | bare | divided, edges, labels)
    return example_of(draft, rng)


def _text_for(box: Box, random: RandomSource) -> str:
    lines = max(1, int(box.height / _LINE_HEIGHT))
    letters = min(max(1, round(box.width / (_LETTER_WIDTH * box.height / lines))), 40)
    return "\n".join(word(random, letters) for _ in range(lines))
