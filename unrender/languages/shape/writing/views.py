"""Shows shapes to a person: as pictures with a legend, or in a terminal."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import fill
from unrender.languages.shape.grammar import SIZE
from unrender.languages.shape.writing.colouring import COLOURS, Part, parts_among, parts_of
from unrender.languages.shape.writing.shading import SIDE, shaded
from unrender.pictures.images import to_png
from unrender.program.statements import Call, Program

_PLAIN, _MISSING, _EXTRA = "#C9CDD3", "#F58A1F", "#EB5AB4"
_MARGIN, _LINE = 14, 22
_BLOCKS = np.array(list(" ▄▀█"))


def picture(target: Array) -> bytes:
    return to_png(np.asarray(_panel([(target, _PLAIN)], target, [])))


def png(program: Program, problem: Problem | None) -> bytes:
    """With a problem, it is framed as the target is."""
    return to_png(np.asarray(_parts(parts_of(program), None if problem is None else problem.target)))


def overlay(target: Array, calls: Sequence[Call]) -> bytes:
    """The target, the result, and where they differ."""
    result = fill(calls)
    scene, missing, extra = target | result, target & ~result, result & ~target
    legend = [(f"{missing.sum()} missing", _MISSING), (f"{extra.sum()} extra", _EXTRA)]
    panels = {
        "input": _panel([(target, _PLAIN)], scene, []),
        "result": _parts(parts_among(calls), target),
        "difference": _panel([(target, _PLAIN), (missing, _MISSING), (extra, _EXTRA)], scene, legend),
    }
    page = Image.new("RGB", (SIDE * len(panels), max(each.height for each in panels.values())), "white")
    for index, (title, panel) in enumerate(panels.items()):
        page.paste(panel, (SIDE * index, 0))
        ImageDraw.Draw(page).text((SIDE * index + _MARGIN, _MARGIN // 2), title, "#666", ImageFont.load_default(16))
    return to_png(np.asarray(page))


def side_by_side(target: Array, calls: Sequence[Call], columns: int) -> str:
    """Outlines from the front and from the side, two cells to a character."""
    result = fill(calls)
    cells = np.argwhere(target | result)
    crop = tuple(map(slice, cells.min(0), cells.max(0) + 1))
    panels = [
        _outline(f"{name}, {view}", voxels[crop].max(axis)[::-1])
        for view, axis in (("front", 1), ("side", 2))
        for name, voxels in (("input", target), ("result", result))
    ]
    rows = [panels] if sum(len(each[0]) + 3 for each in panels) - 3 <= columns else [panels[:2], panels[2:]]
    return "\n".join("   ".join(line).rstrip() for row in rows for line in zip(*row, strict=True))


def _outline(title: str, cells: Array) -> list[str]:
    cells = np.pad(cells, ((len(cells) % 2, 0), (0, 0)))
    lines = [title, *map("".join, _BLOCKS[2 * cells[::2] + cells[1::2]])]
    return [line.ljust(max(map(len, lines))) for line in lines]


def _parts(parts: list[Part], target: Array | None) -> Image.Image:
    layers = [(fill(part.calls), part.colour) for part in parts]
    scene = fill((call for part in parts for call in part.calls), target)
    names = [f"{part.name} x{len(part.calls)}" if part.calls[1:] else part.name for part in parts]
    # Small parts are painted last, since they would be lost inside large ones.
    return _panel(sorted(layers, key=lambda layer: -layer[0].sum()), scene, zip(names, COLOURS, strict=False))


def _panel(layers: Iterable[tuple[Array, str]], scene: Array, legend: Iterable[tuple[str, str]]) -> Image.Image:
    colours = np.zeros((SIZE, SIZE, SIZE, 3), np.uint8)
    for voxels, colour in layers:
        colours[voxels] = ImageColor.getrgb(colour)
    page = Image.new("RGB", (SIDE, 2 * SIDE), "white")
    page.paste(shaded(colours, scene))
    pen, font, x, y = ImageDraw.Draw(page), ImageFont.load_default(15), _MARGIN, SIDE
    for text, colour in legend:
        width = 18 + round(font.getlength(text))
        if x + width > SIDE:
            x, y = _MARGIN, y + _LINE
        pen.rounded_rectangle((x, y + 3, x + 12, y + 15), 3, colour)
        pen.text((x + 18, y), text, "#333", font)
        x += width + _MARGIN
    return page.crop((0, 0, SIDE, max(y, SIDE + _LINE) + _LINE + 4))
