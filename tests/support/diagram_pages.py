"""Printed diagrams with known geometry: alone, slanted, or among prose. They are uint8 greys, dark on white."""

import math
import random

import cv2
import numpy as np

from unrender.languages.diagram.figure import Box

BOXES = [
    Box(40 + 220 * column, 40 + 130 * row, 180 + 220 * column, 100 + 130 * row) for row in range(3) for column in (0, 1)
]
_SENTENCE = "the model reads each graph and gives one result that follows from order of nodes in this lemma"


def write(page, text, x, y):
    """`y` is the baseline."""
    cv2.putText(page, text, (round(x), round(y)), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 0, 1, cv2.LINE_AA)


def arrow(page, start, end):
    cv2.arrowedLine(page, start, end, 0, 2, cv2.LINE_AA, tipLength=10 / math.dist(start, end))


def blank(width, height):
    return np.full((height, width), 255, np.uint8)


def flowchart():
    """`BOXES`, joined by arrows, on a page of 440 x 400."""
    page = blank(440, 400)
    for index, (x1, y1, x2, y2) in enumerate(BOXES):
        cv2.rectangle(page, (x1, y1), (x2, y2), 0, 2)
        write(page, f"step {index}", x1 + 40, y1 + 35)
        if index < 4:
            arrow(page, (x1 + 70, y2), (x1 + 70, y2 + 70))
    arrow(page, (180, 70), (260, 70))
    return page


def bare_tree():
    """Words joined by lines, on a page of 440 x 400."""
    page, level = blank(440, 400), [220]
    for y, spread in ((50, 100), (150, 50), (250, 0)):
        for x in level:
            write(page, "word", x - 18, y)
            for side in {-spread, spread}:
                cv2.line(page, (x + side // 8, y + 10), (x + side, y + 80), 0, 1, cv2.LINE_AA)
        level = sorted({x + side for x in level for side in (-spread, spread)})
    for x in level:
        write(page, "leaf", x - 15, 350)
    return page


def paragraph(page, x, y, lines, letters=80):
    """Its lines are 20 pixels apart, and `y` is the first baseline."""
    choices = random.Random(y).choices
    for line in range(lines):
        write(page, " ".join(choices(_SENTENCE.split(), k=letters))[:letters], x, y + 20 * line)


def among_prose(figure):
    """A page with a figure of 440 x 400 at (150, 220), and its caption."""
    page = blank(760, 900)
    paragraph(page, 40, 40, 8)
    page[220:620, 150:590] = figure
    write(page, "Figure 1: The flow of control in the system.", 200, 650)
    paragraph(page, 40, 710, 8)
    return page


def slanted(page, degrees, convergence=(0, 0), around=255):
    """The page turned clockwise and seen in perspective, and the matrix from its points to the picture's."""
    (rows, columns), angle = page.shape[:2], math.radians(degrees)
    cos, sin, unit = math.cos(angle), math.sin(angle), max(rows, columns) / 2
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [*np.divide(convergence, unit), 1]]) @ shift(
        -columns / 2, -rows / 2
    )
    corners = moved([(0, 0), (columns, 0), (0, rows), (columns, rows)], matrix)
    matrix = shift(*-corners.min(0)) @ matrix
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    return cv2.warpPerspective(page, matrix, size, borderValue=(around,) * 3), matrix


def shift(x, y):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def moved(points, matrix):
    return cv2.perspectiveTransform(np.array([points], float), matrix)[0]
