"""Reports a bug in a language's code with what is needed to repeat it."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from unrender.errors import UnrenderError
from unrender.program.language import Language
from unrender.program.printer import to_text
from unrender.program.statements import Program


@contextmanager
def blaming(language: Language, what: str, program: Program | None = None) -> Iterator[None]:
    """Turns an exception into an error that holds its traceback, and the program if there is one yet."""
    try:
        yield
    except Exception as error:
        message = f"the {language.name} language failed on {what}:\n{traceback.format_exc().rstrip()}"
        if program is not None:
            message += f"\nThe program:\n{_shown(language, program)}"
        raise UnrenderError(message) from error


def _shown(language: Language, program: Program) -> str:
    try:
        return to_text(program, language.grammar)
    except (KeyError, ValueError, AttributeError):  # the bug may be that the program breaks its own grammar
        return repr(program)
