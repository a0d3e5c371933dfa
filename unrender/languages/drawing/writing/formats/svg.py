"""A program as SVG: one element to a call, in the pixels of the 256 x 256 picture."""

from unrender.languages.drawing.executor import to_pixel
from unrender.languages.drawing.grammar import GRAMMAR, SIDE, UNIT, numbers
from unrender.languages.drawing.sampling.legibility import bounds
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
    values = numbers(call)
    a = to_pixel((values[0], values[1]))
    if call.function == "circle":
        return f'<circle cx="{a.real:g}" cy="{a.imag:g}" r="{UNIT * values[2]}"/>'
    b = to_pixel((values[2], values[3]))
    if call.function == "rectangle":
        return f'<rect x="{a.real:g}" y="{b.imag:g}" width="{b.real - a.real:g}" height="{a.imag - b.imag:g}"/>'
    arrow, solid = values[4:]
    styles = ' marker-end="url(#unrender-arrow)"' * arrow + ' stroke-dasharray="4 4"' * (not solid)
    return f'<line x1="{a.real:g}" y1="{a.imag:g}" x2="{b.real:g}" y2="{b.imag:g}"{styles}/>'
