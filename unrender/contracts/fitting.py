"""What a language gives if its writers need more of the input than a program's calls hold."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

from unrender.contracts.language import Core
from unrender.contracts.problem import Problem
from unrender.program.statements import Program

Record: TypeAlias = dict[str, Any]
"""An object that JSON can hold."""


class Fitting(Core):
    """An optional base. A saved program carries the fitted model, so that it is written the same without its input.

    Searching, training and scoring never ask for the model.
    """

    @abstractmethod
    def fitted(self, program: Program, problem: Problem | None) -> list[Record]:
        """The model to save with a program: that of `with_fitted`, or else one fitted to the problem, or else none."""

    @abstractmethod
    def with_fitted(self, records: Sequence[object]) -> Self:
        """The language whose writers use that model, and change it as far as the program has changed since.

        The records come from a user's file, so it must check them. With none, it has no model.
        """
