"""The model that is written to meshes and OpenSCAD: a program's parts, fitted to the input and off the voxel grid.

`fitter.py` runs the steps, and is the place to start reading. `editing.py` makes the model follow a changed program.
"""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from typing import Self
from weakref import ref

from unrender.contracts.fitting import Fitting, Record
from unrender.contracts.problem import Problem
from unrender.languages.shape.fitting.editing import edited
from unrender.languages.shape.fitting.model import Model, model_of, records_of
from unrender.languages.shape.frames import Frame, SourceMesh
from unrender.languages.shape.grammar import GRAMMAR
from unrender.languages.shape.solids.solid import Solid
from unrender.program.statements import Program


class ShapeFitting(Fitting):
    _saved: Model | None = None

    def fitted(self, program: Program, problem: Problem | None) -> list[Record]:
        model = self._unedited(program, problem)
        return records_of(model) if model else []

    def with_fitted(self, records: Sequence[object]) -> Self:
        changed = copy(self)
        changed._saved = model_of(records) if records else None
        return changed

    def model(self, program: Program, problem: Problem | None) -> Model:
        """The saved model if there is one, or else the one for the problem, or else the calls as they are typed."""
        calls = GRAMMAR.unroll(program)
        if model := self._unedited(program, problem):
            return edited(model, calls)
        return Model(calls, [Solid.of(call, index) for index, call in enumerate(calls)])

    def frame(self, problem: Problem | None) -> Frame | None:
        """Where the grid lies in the input, if that is known."""
        return self._saved.frame if self._saved else _frame_of(problem)

    def _unedited(self, program: Program, problem: Problem | None) -> Model | None:
        if self._saved or problem is None or not program or not problem.target.any():
            return self._saved
        return _fitted(ref(problem), tuple(program))


def _frame_of(problem: Problem | None) -> Frame | None:
    return Frame.of_transform(problem.source.transform) if problem and problem.source else None


@lru_cache(maxsize=32)
def _fitted(reference: "ref[Problem]", program: Program) -> Model:
    """The reference is weak, so that the cache keeps no mesh alive."""
    from unrender.languages.shape.fitting.fitter import fitted_solids  # SciPy is slow to import

    problem, calls = reference(), GRAMMAR.unroll(program)
    assert problem is not None
    mesh = problem.source and problem.source.data
    unit_mm = mesh.unit_mm if isinstance(mesh, SourceMesh) else None
    model = Model(calls, fitted_solids(problem, calls), _frame_of(problem), unit_mm)
    return model_of(records_of(model))  # rounded as in a file, so that `solve` and `render` write the same
