"""Unrender turns a picture into a program that draws it."""

from importlib import import_module
from typing import TYPE_CHECKING

from unrender.errors import UnrenderError

if TYPE_CHECKING:
    from unrender.api.result import Result
    from unrender.api.solving import solve, solve_all

__all__ = ["Result", "UnrenderError", "solve", "solve_all"]
__version__ = "0.1.0"

# Every process of a run imports this package, and most need none of what solving does.
_HOMES = {"Result": "unrender.api.result", "solve": "unrender.api.solving", "solve_all": "unrender.api.solving"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'unrender' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
