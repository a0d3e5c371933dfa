"""Reports a bug in a language's code with what is needed to repeat it."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from unrender.contracts.language import Core
from unrender.errors import UnrenderError
from unrender.program.printer import to_text
from unrender.program.statements import Program


@contextmanager
def blaming(
    language: Core, what: str, program: Program | None = None, passing: type[Exception] | tuple[()] = ()
) -> Iterator[None]:
    """Turns an exception into an error that holds its traceback, and the program if there is one yet.

    One of the kind `passing` says enough by itself.
    """
    try:
        yield
    except passing:
        raise
    except Exception as error:
        message = f"the {language.name} language failed on {what}:\n{traceback.format_exc().rstrip()}"
        if program is not None:
            message += f"\nThe program:\n{shown(language, program)}"
        raise UnrenderError(message) from error


def shown(language: Core, program: Program) -> str:
    try:
        return to_text(program, language.grammar)
    except (KeyError, ValueError, AttributeError, TypeError):  # the bug may be that the program breaks its grammar
        return repr(program)
