"""The fitted model for a draft: program text that a user has edited on the page, beside what the search found."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar

from unrender.contracts.fitting import Fitting
from unrender.contracts.language import Core
from unrender.contracts.problem import Problem
from unrender.languages.program_files import has_fitted_comments, with_fitted_comments
from unrender.program.statements import Program

_Language = TypeVar("_Language", bound=Core)


def fitted_for_draft(
    language: _Language, text: str, found: Sequence[str], parse: Callable[[str], Program], read: Callable[[], Problem]
) -> _Language:
    """The language with the model that the text holds, or else with that of the nearest program in `found`.

    A fit to the draft itself would undo the user's edits.
    """
    if not isinstance(language, Fitting) or has_fitted_comments(text):
        return with_fitted_comments(language, text)
    calls = Counter(language.grammar.unroll(parse(text)))

    def distance(program: Program) -> tuple[bool, int]:
        other = Counter(language.grammar.unroll(program))
        return other != calls, -(other & calls).total()

    return language.with_fitted(language.fitted(min(map(parse, found or [text]), key=distance), read()))
