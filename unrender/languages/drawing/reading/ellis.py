"""The ground truth in a clone of Ellis et al.'s TikZ repository. It is a Python file, which is read and never run."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from unrender.errors import UnrenderError
from unrender.files import naming, read_text
from unrender.languages.drawing.grammar import GRAMMAR, circle, line, rectangle
from unrender.program.statements import Call, Program

_GROUND_TRUTH_FILE = "groundTruthParses.py"
_ENTRY = re.compile(r"""^groundTruth\[\s*u?['"](drawings/[\w.-]+)['"]\s*\]\s*=([^\]}]*)""", re.MULTILINE)
_STRING = re.compile(r"""['"]([^'"]*)['"]""")
_POINT = r"\((-?\d{1,9}),(-?\d{1,9})\)"
_CIRCLE = re.compile(rf"Circle\(center={_POINT},radius=(\d{{1,9}})\)")
_RECTANGLE = re.compile(rf"Rectangle\({_POINT},{_POINT}\)")
_LINE = re.compile(rf"Line\({_POINT},{_POINT},arrow=(?P<arrow>True|False),solid=(?P<solid>True|False)\)")


def ground_truth(folder: Path) -> dict[Path, Callable[[], Program]] | None:
    """Each picture with a function that reads its true program. None unless `folder` is a clone or its `drawings`."""
    root = folder.resolve().parent if folder.resolve().name == "drawings" else folder
    if not (path := root / _GROUND_TRUTH_FILE).is_file():
        return None
    entries = dict(_ENTRY.findall(read_text(path)))  # as in Python, the last assignment holds
    if not entries:
        raise UnrenderError(f"{path}: it labels no picture in drawings/")
    return {root / name: partial(_program, f"{path}: {name}", entries[name]) for name in sorted(entries)}


def _program(where: str, text: str) -> Program:
    with naming(where):
        calls = [_call("".join(quoted.split())) for quoted in _STRING.findall(text)]
        return tuple(GRAMMAR.call(call.function, GRAMMAR.arguments(call)) for call in calls)


def _call(text: str) -> Call:
    if found := _CIRCLE.fullmatch(text):
        x, y, radius = map(int, found.groups())
        return circle((x, y), radius)
    if found := _RECTANGLE.fullmatch(text) or _LINE.fullmatch(text):
        x1, y1, x2, y2 = map(int, found.groups()[:4])
        if found.re is _RECTANGLE:
            return rectangle((x1, y1), (x2, y2))
        return line((x1, y1), (x2, y2), found["arrow"] == "True", found["solid"] == "True")
    raise UnrenderError(f"{text[:60]!r} is not a circle, a rectangle or a line")
