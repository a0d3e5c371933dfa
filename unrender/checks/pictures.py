"""Checks that a language's examples can be shown, and puts them on one sheet."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.checks.samples import Samples
from unrender.contracts.language import Language
from unrender.contracts.problem import Example
from unrender.errors import UnrenderError
from unrender.pictures import canvases
from unrender.pictures.images import to_png
from unrender.program.printer import to_text

_FAINT = 16
_SHOWN, _ACROSS, _MARGIN, _MAX_LINES = 12, 3, 16, 12


def showable(samples: Samples) -> None:
    language = samples.language
    if type(language).planes is Language.planes and type(language).picture is Language.picture:
        samples.check_all(_canvas_fault)
        if max(np.ptp(language.planes(example.problem.target)) for example in samples.examples) < _FAINT:
            raise UnrenderError("the targets are all but blank; scale them to 0-255, or name colours in a `palette`")
    Samples(language, samples.examples[:2]).check_all(_view_fault)


def _canvas_fault(language: Language, example: Example) -> str | None:
    target = example.problem.target
    drawn = language.execute(language.grammar.unroll(example.program), example.problem.start)
    if drawn.shape != target.shape:
        return f"the target has shape {target.shape}, but `execute` gives {drawn.shape}; make them equal"
    for canvas in (drawn, target):
        top, noise = canvases.brightest(canvas, language.palette), int(canvas.dtype.kind == "f")
        if canvas.min() < -noise or canvas.max() > top + noise:
            found = f"{canvas.min()} to {canvas.max()}"
            return f"a canvas of {canvas.dtype} must hold 0 to {top}, not {found}; scale it, or change its type"
    return None


def writer_fault(language: Language, example: Example) -> str | None:
    for form, writer in language.writers.items():
        if not isinstance(content := writer(example.program, example.problem), str | bytes):
            return f"the {form} writer must return str or bytes, not {type(content).__name__}"
    return None


def _view_fault(language: Language, example: Example) -> str | None:
    if fault := writer_fault(language, example):
        return fault
    problem, calls = example.problem, language.grammar.unroll(example.program)
    png = language.writers["png"](example.program, problem)
    pictures = {"picture": language.picture(problem), "overlay": language.overlay(problem, calls)}
    for name, content in {**pictures, 'writers["png"]': png}.items():
        if not isinstance(content, bytes) or not content.startswith(b"\x89PNG"):
            return f"`{name}` must return the bytes of a PNG file"
    return None if isinstance(language.preview(problem, calls, 80), str) else "`preview` must return a str"


def sheet(samples: Samples) -> bytes:
    """A PNG of the first targets, each above its program."""
    language, font = samples.language, ImageFont.load_default(12)
    tiles = []
    for problem, program in samples.examples[:_SHOWN]:
        lines = to_text(program, language.grammar).splitlines()
        text = "\n".join(lines[:_MAX_LINES] + ["..."] * (len(lines) > _MAX_LINES))
        picture = Image.open(io.BytesIO(language.picture(problem)))
        _, _, right, bottom = map(int, ImageDraw.Draw(picture).multiline_textbbox((0, 0), text, font))
        tile = Image.new("RGB", (max(picture.width, right + 1), picture.height + bottom + _MARGIN), "white")
        tile.paste(picture)
        ImageDraw.Draw(tile).multiline_text((0, picture.height + _MARGIN // 2), text, "black", font)
        tiles.append(tile)
    width, height = (_MARGIN + max(lengths) for lengths in zip(*(tile.size for tile in tiles), strict=True))
    page = Image.new("RGB", (_ACROSS * width + _MARGIN, _SHOWN // _ACROSS * height + _MARGIN), "white")
    for index, tile in enumerate(tiles):
        page.paste(tile, (_MARGIN + index % _ACROSS * width, _MARGIN + index // _ACROSS * height))
    return to_png(np.asarray(page))
