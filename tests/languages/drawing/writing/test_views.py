import io

import cv2
import numpy as np
import pytest
from PIL import Image

from unrender.contracts.problem import Problem
from unrender.languages.drawing.executor import draw
from unrender.languages.drawing.grammar import line


def test_the_overlay_marks_unexplained_ink_and_unsupported_strokes(drawing):
    both, missed, invented = (line((1, y), (9, y)) for y in (2, 8, 14))
    page = np.asarray(Image.open(io.BytesIO(drawing.overlay(Problem(draw([both, missed])), [both, invented]))))

    def hue(y):
        colours = cv2.cvtColor(page[508 - 32 * y : 516 - 32 * y, 100:101], cv2.COLOR_RGB2HSV)[:, 0]
        return 2 * int(colours[colours[:, 1].argmax(), 0])

    assert [hue(2), hue(8), hue(14)] == pytest.approx([207, 28, 320], abs=10)  # blue, orange, pink


def test_the_preview_shows_the_target_beside_the_result(drawing):
    title, *rows = drawing.preview(Problem(draw([line((1, 12), (15, 12))])), [line((1, 4), (15, 4))], 70).splitlines()
    assert title.split() == ["input", "result"]
    assert max(map(len, rows)) <= 70
    panels = zip(*(row.split(" │ ") for row in rows), strict=True)
    inked_rows = [
        [index for index, row in enumerate(panel) if row.strip("\N{BRAILLE PATTERN BLANK}")] for panel in panels
    ]
    assert inked_rows == [[len(rows) // 4], [3 * len(rows) // 4]]
