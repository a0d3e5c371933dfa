"""Shows shapes to a person: as pictures with a legend, or in a terminal."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import fill
from unrender.languages.shape.grammar import SIZE, Y, Z
from unrender.languages.shape.writing.colouring import COLOURS, ColouredPart, parts_of_calls, parts_of_program
from unrender.languages.shape.writing.shading import IMAGE_SIZE, shaded
from unrender.pictures.images import to_png
from unrender.program.statements import Call, Program

_PLAIN, _MISSING, _EXTRA = "#C9CDD3", "#F58A1F", "#EB5AB4"
_MARGIN, _LINE_HEIGHT = 14, 22
_HALF_BLOCKS = np.array(list(" ▄▀█"))


def picture(target: Array) -> bytes:
    return to_png(np.asarray(_panel([(target, _PLAIN)], target, [])))


def png_file(program: Program, problem: Problem | None) -> bytes:
    """The program's parts in colour. With a problem, the view takes in its target too."""
    return to_png(np.asarray(_parts_panel(parts_of_program(program), None if problem is None else problem.target)))


def overlay(target: Array, calls: Sequence[Call]) -> bytes:
    """A PNG of three panels: the target, the result, and where they differ."""
    result = fill(calls)
    scene, missing, extra = target | result, target & ~result, result & ~target
    legend = [(f"{missing.sum()} missing", _MISSING), (f"{extra.sum()} extra", _EXTRA)]
    panels = {
        "input": _panel([(target, _PLAIN)], scene, []),
        "result": _parts_panel(parts_of_calls(calls), target),
        "difference": _panel([(target, _PLAIN), (missing, _MISSING), (extra, _EXTRA)], scene, legend),
    }
    image = Image.new("RGB", (IMAGE_SIZE * len(panels), max(panel.height for panel in panels.values())), "white")
    for index, (title, panel) in enumerate(panels.items()):
        image.paste(panel, (IMAGE_SIZE * index, 0))
        ImageDraw.Draw(image).text(
            (IMAGE_SIZE * index + _MARGIN, _MARGIN // 2), title, "#666", ImageFont.load_default(16)
        )
    return to_png(np.asarray(image))


def side_by_side(target: Array, calls: Sequence[Call], columns: int) -> str:
    """Silhouettes from the front and from the side, as text with two cells to a character."""
    result = fill(calls)
    cells = np.argwhere(target | result)
    crop = tuple(map(slice, cells.min(0), cells.max(0) + 1))
    panels = [
        _silhouette(f"{name}, {view}", voxels[crop].max(axis)[::-1])
        for view, axis in (("front", Y), ("side", Z))
        for name, voxels in (("input", target), ("result", result))
    ]
    rows = [panels] if sum(len(panel[0]) + 3 for panel in panels) - 3 <= columns else [panels[:2], panels[2:]]
    return "\n".join("   ".join(line).rstrip() for row in rows for line in zip(*row, strict=True))


def _silhouette(title: str, cells: Array) -> list[str]:
    cells = np.pad(cells, ((len(cells) % 2, 0), (0, 0)))
    lines = [title, *map("".join, _HALF_BLOCKS[2 * cells[::2] + cells[1::2]])]
    return [line.ljust(max(map(len, lines))) for line in lines]


def _parts_panel(parts: list[ColouredPart], target: Array | None) -> Image.Image:
    layers = [(fill(part.calls), part.colour) for part in parts]
    scene = fill((call for part in parts for call in part.calls), target)
    names = [f"{part.name} x{len(part.calls)}" if part.calls[1:] else part.name for part in parts]
    # Small parts are painted last, since they would be lost inside large ones.
    return _panel(sorted(layers, key=lambda layer: -layer[0].sum()), scene, zip(names, COLOURS, strict=False))


def _panel(layers: Iterable[tuple[Array, str]], scene: Array, legend: Iterable[tuple[str, str]]) -> Image.Image:
    """Paints (voxels, colour) layers in order, with a legend of (text, colour) below. The view is fitted to `scene`."""
    colours = np.zeros((SIZE, SIZE, SIZE, 3), np.uint8)
    for voxels, colour in layers:
        colours[voxels] = ImageColor.getrgb(colour)
    image = Image.new("RGB", (IMAGE_SIZE, 2 * IMAGE_SIZE), "white")
    image.paste(shaded(colours, scene))
    draw, font, x, y = ImageDraw.Draw(image), ImageFont.load_default(15), _MARGIN, IMAGE_SIZE
    for text, colour in legend:
        width = 18 + round(font.getlength(text))
        if x + width > IMAGE_SIZE:
            x, y = _MARGIN, y + _LINE_HEIGHT
        draw.rounded_rectangle((x, y + 3, x + 12, y + 15), 3, colour)
        draw.text((x + 18, y), text, "#333", font)
        x += width + _MARGIN
    return image.crop((0, 0, IMAGE_SIZE, max(y, IMAGE_SIZE + _LINE_HEIGHT) + _LINE_HEIGHT + 4))
