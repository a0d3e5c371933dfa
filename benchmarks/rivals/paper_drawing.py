"""`drawing` with the `paper` preset. Give this file to the launcher's `--language` to train it at any size."""

from unrender.languages.drawing.language import Drawing


class PaperDrawing(Drawing):
    name = "paper_drawing"
    network = "benchmarks.rivals.paper:PaperNetwork"
