"""How a shape and its program are written to files and shown to a person."""

from collections.abc import Mapping, Sequence
from functools import partial

from unrender.contracts.language import Configurable, Presenting, Writer
from unrender.contracts.problem import Problem
from unrender.languages.shape.executor import leaves_grid
from unrender.languages.shape.fitting import ShapeFitting
from unrender.languages.shape.grammar import CENTRE, GRAMMAR
from unrender.languages.shape.writing import views
from unrender.languages.shape.writing.formats import MODEL_FORMATS, VOXEL_FORMATS
from unrender.program.statements import Call, Program


class ShapePresenting(ShapeFitting, Presenting, Configurable):
    min_fit = 0.6
    writer_fields = ("height",)

    @property
    def writers(self) -> Mapping[str, Writer]:
        return {form: partial(self._write, form) for form in (*MODEL_FORMATS, *VOXEL_FORMATS)} | {"png": views.png_file}

    def _write(self, form: str, program: Program, problem: Problem | None) -> str | bytes:
        if form in VOXEL_FORMATS:
            return VOXEL_FORMATS[form](program, self.frame(problem))
        return MODEL_FORMATS[form](program, self.model(program, problem), self.options)

    def export_warnings(self, program: Program, form: str) -> Sequence[str]:
        if form in MODEL_FORMATS:
            return ()
        names = ", ".join(dict.fromkeys(call.function for call in GRAMMAR.unroll(program) if leaves_grid(call)))
        warning = f"the grid ends at {-CENTRE} and {CENTRE}, so the {form} file cuts off {names}"
        return [f"{warning}; meshes and OpenSCAD hold the whole program"] if names else []

    def picture(self, problem: Problem) -> bytes:
        return views.picture(problem.target)

    def overlay(self, problem: Problem, calls: Sequence[Call]) -> bytes:
        return views.overlay(problem.target, calls)

    def preview(self, problem: Problem, calls: Sequence[Call], columns: int) -> str:
        return views.side_by_side(problem.target, calls, columns)
