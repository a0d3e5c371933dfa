"""Writes a program as SVG: one element for each call, in the pixels of the 256 x 256 picture."""

from unrender.languages.drawing.bounds import bounds
from unrender.languages.drawing.executor import to_pixel
from unrender.languages.drawing.grammar import GRAMMAR, SIDE, UNIT, LatticeLine, numbers
from unrender.program.statements import Call, Program

_MARGIN = UNIT // 2
_ARROWHEAD = (
    '<defs><marker id="unrender-arrow" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="6" markerHeight="6" '
    'orient="auto"><path d="M0,1 L10,5 L0,9 L2.5,5 Z" fill="black" stroke="none"/></marker></defs>'
)


def document(program: Program) -> str:
    """The view is cropped to the drawing."""
    calls = GRAMMAR.unroll(program)
    left, bottom, right, top = bounds(*calls) if calls else (0, 0, 0, 0)
    width, height = UNIT * (right - left) + 2 * _MARGIN, UNIT * (top - bottom) + 2 * _MARGIN
    view = f"{UNIT * left - _MARGIN} {SIDE - UNIT * top - _MARGIN} {width} {height}"
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{view}" '
        'fill="none" stroke="black" stroke-width="1.5" style="background-color: white">'
    )
    return "\n  ".join([head, _ARROWHEAD, *map(_element, calls)]) + "\n</svg>\n"


def _element(call: Call) -> str:
    if call.function == "circle":
        x, y, radius = numbers(call)
        centre = to_pixel((x, y))
        return f'<circle cx="{centre.real:g}" cy="{centre.imag:g}" r="{UNIT * radius}"/>'
    if call.function == "rectangle":
        left, bottom, right, top = bounds(call)
        corner, width, height = to_pixel((left, top)), UNIT * (right - left), UNIT * (top - bottom)
        return f'<rect x="{corner.real:g}" y="{corner.imag:g}" width="{width}" height="{height}"/>'
    line = LatticeLine.of(call)
    tail, head = map(to_pixel, line.ends)
    styles = ' marker-end="url(#unrender-arrow)"' * line.arrow + ' stroke-dasharray="4 4"' * (not line.solid)
    return f'<line x1="{tail.real:g}" y1="{tail.imag:g}" x2="{head.real:g}" y2="{head.imag:g}"{styles}/>'
