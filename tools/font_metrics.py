"""Measures each allowed symbol of mathematics with pdflatex, for the layout of diagrams.

Run `python -m tools.font_metrics` after a change to the allow-list. It also measures Helvetica, the font of SVG's text.
"""

import json
import re
import string
import subprocess
import tempfile
from importlib.resources import files
from pathlib import Path

from PIL import ImageFont

from unrender.languages.diagram.mathematics.commands import FONTS, SYMBOLS

_POINTS_PER_EM = 10


def measured() -> dict[str, dict[str, list[int]]]:
    """By font and symbol: the width, height and depth in thousandths of an em. The usual font has no name."""
    boxes = {("", symbol.latex): f"${symbol.latex}$" for symbol in SYMBOLS.values()}
    boxes |= {(font, each): f"${font}{{{each}}}$" for font in FONTS for each in string.ascii_letters + string.digits}
    body = "\n".join(rf"\sbox0{{{box}}}\typeout{{=\the\wd0 \the\ht0 \the\dp0}}" for box in boxes.values())
    source = rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}{body}\end{{document}}"
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "boxes.tex").write_text(source)
        log = subprocess.check_output(["pdflatex", "-halt-on-error", "boxes.tex"], cwd=folder, input="", text=True)
    helvetica = ImageFont.truetype("LiberationSans-Regular.ttf", 1000)  # it has the same widths
    table = {"Helvetica": {chr(code): [round(helvetica.getlength(chr(code)))] for code in range(32, 127)}}
    for (font, name), sides in zip(boxes, re.findall(r"^=(.*)pt(.*)pt(.*)pt$", log, re.MULTILINE), strict=True):
        table.setdefault(font, {})[name] = [round(1000 * float(side) / _POINTS_PER_EM) for side in sides]
    return table


if __name__ == "__main__":
    path = Path(str(files("unrender.languages.diagram.writing") / "fonts" / "metrics.json"))
    rows = (
        f"{json.dumps(font)}:{json.dumps(sizes, separators=(',', ':'))}" for font, sizes in sorted(measured().items())
    )
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n")
