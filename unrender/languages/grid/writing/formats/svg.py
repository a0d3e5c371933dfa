"""Writes the grid that a program paints as SVG, with a square for each cell."""

import numpy as np

from unrender.contracts.problem import Problem
from unrender.languages.grid.executor import result_of
from unrender.languages.grid.writing.pixels import CELL_PIXELS, HEX_COLORS
from unrender.program.statements import Program


def document(program: Program, problem: Problem | None) -> str:
    grid = result_of(program, problem)
    rows, columns = grid.shape
    cells = "".join(
        f'<rect x="{column}" y="{row}" width="1" height="1" fill="#{HEX_COLORS[color]}"/>\n'
        for (row, column), color in np.ndenumerate(grid)
    )
    size = f'width="{columns * CELL_PIXELS}" height="{rows * CELL_PIXELS}" viewBox="0 0 {columns} {rows}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} stroke="#555" stroke-width="0.04">\n{cells}</svg>\n'
