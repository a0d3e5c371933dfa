"""Unrender turns a picture into a program that draws it."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from unrender.errors import CancelledError, UnrenderError
from unrender.version import VERSION

if TYPE_CHECKING:
    from unrender.api.program import Program, load
    from unrender.api.result import Result
    from unrender.api.solving import solve, solve_all

__all__ = ["CancelledError", "Program", "Result", "UnrenderError", "load", "solve", "solve_all"]
__version__ = VERSION

# A wheel has actors/, deploy/, learner/, models/ and replay/ inside this package. A clone has them beside it.
if (_clone := Path(__file__).parent.parent).joinpath("launch.py").is_file() and _clone.joinpath("actors").is_dir():
    __path__.append(str(_clone))

# These are imported on first use, since every worker imports this package and most never solve.
_LAZY_MODULES = {
    "Program": "unrender.api.program",
    "load": "unrender.api.program",
    "Result": "unrender.api.result",
    "solve": "unrender.api.solving",
    "solve_all": "unrender.api.solving",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'unrender' has no attribute {name!r}")
    return getattr(import_module(_LAZY_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY_MODULES})
