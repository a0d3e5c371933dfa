"""How the value sees a program: as its rendering beside the target, and as counts of the options that it takes."""

import numpy as np

from unrender.arrays import Array
from unrender.contracts.blame import blaming
from unrender.contracts.language import Learning
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.program.parameters import Category
from unrender.program.statements import Program, written_calls

CELL = 8
"""The value gives a score to each square of this many pixels."""
WINDOW = 32
"""The side of the squares that it trains on, in pixels."""
_CHECKED_SAMPLES = 2


class ValueRepresentation:
    def __init__(self, language: Learning) -> None:
        self.language = language
        self.categories: list[int] = []
        """For each option, the number of its category."""
        self._options: dict[str, list[tuple[int, dict[object, int]]]] = {}
        for name, function in language.grammar.functions.items():
            fields = enumerate(function.fields.values())
            self._options[name] = [(at, self._numbered(field)) for at, field in fields if isinstance(field, Category)]
        blank = language.execute([])
        self.channels = len(language.planes(blank)) + len(language.planes_to_judge(Problem(blank), ()))
        """The target's and the rendering's together."""

    def _numbered(self, category: Category) -> dict[object, int]:
        first = len(self.categories)
        self.categories += [max(self.categories, default=-1) + 1] * len(category.options)
        return {option: number for number, option in enumerate(category.options, first)}

    def target(self, problem: Problem) -> Array:
        """uint8 [channel, row, column], padded to whole cells and to at least one window."""
        return _padded(self.language.planes(problem.target))

    def rendering(self, problem: Problem, program: Program) -> Array:
        """What the program draws, padded like `target`."""
        return _padded(self.language.planes_to_judge(problem, program))

    def check_samples(self) -> None:
        """Raises `UnrenderError` if the renderings of the first few samples do not line up with their targets."""
        language, rng = self.language, np.random.default_rng(0)
        with blaming(language, "a sample for the value", passing=UnrenderError):
            for _ in range(_CHECKED_SAMPLES):
                problem, program = language.sample(rng)
                size = language.planes(problem.target).shape[1:]
                if (drawn := language.planes_to_judge(problem, program).shape[1:]) != size:
                    raise UnrenderError(
                        f"a value compares a program's canvas with the target, but {language.name} draws {drawn} for "
                        f"a target of {size}; define its `planes_to_judge`, or set model.value_width=0"
                    )

    def counts(self, program: Program) -> Array:
        """float32 [option]: how many of its written calls take each option of each category."""
        calls = written_calls(program)
        taken = (numbers[call.values[index]] for call in calls for index, numbers in self._options[call.function])
        return np.bincount(np.fromiter(taken, int), minlength=len(self.categories)).astype(np.float32)


def _padded(planes: Array) -> Array:
    rows, columns = (max(WINDOW - size, -size % CELL) for size in planes.shape[1:])
    return np.pad(planes, ((0, 0), (0, rows), (0, columns))) if rows or columns else planes


def turned(planes: Array, symmetry: int) -> Array:
    """Planes [..., row, column] under one of the square's symmetries, which are numbered from 0 to 7."""
    planes = planes[..., :: -1 if symmetry & 1 else 1, :: -1 if symmetry & 2 else 1]
    return planes.swapaxes(-1, -2) if symmetry & 4 else planes
