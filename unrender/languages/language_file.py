"""Loads a language from a user's file.

The language is pickled as the file's source, its options and the arguments of its `with_data`. So a worker needs no
copy of the file, and makes the language again by the same calls.
"""

import copyreg
import hashlib
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.program.grammar import Grammar
from unrender.settings import Settings

NAME_PATTERN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")
_DATA_CALLS = "_unrender_data_calls"
"""The attribute in which a language keeps the calls of `with_data` that made it."""


class _DataCall(NamedTuple):
    """One call of `with_data`, with the options that the language had then."""

    options: dict[str, object]
    folder: Path
    share: float


def read_language(path: Path) -> Language:
    with naming(path):
        source = path.read_bytes()
        if b"\0" in source:
            raise UnrenderError("not UTF-8 text; save it as UTF-8")
        return _built(str(path.absolute()), source)


def _built(filename: str, source: bytes) -> Language:
    kind = _defined(filename, source)
    with _users_code(filename):
        language = kind()
    _check_members(language)
    return language


def _received(filename: str, source: bytes, options: dict[str, object], data_calls: Sequence[_DataCall]) -> Language:
    with naming(filename):
        language = _built(filename, source)
        for call in data_calls:
            language = language.with_options(**call.options).with_data(call.folder, call.share)
        return language.with_options(**options)


@cache
def _defined(filename: str, source: bytes) -> type[Language]:
    # Under a name of its own the module hides no other, whatever the file is called. Dataclasses look it up there.
    module = ModuleType(f"_unrender_language_{hashlib.sha256(repr((filename, source)).encode()).hexdigest()[:16]}")
    module.__file__ = filename
    sys.modules[module.__name__] = module
    with _users_code(filename):
        code = compile(source, filename, "exec", dont_inherit=True)
        # Tracebacks then quote the code that runs, though the file has changed or is on another machine.
        linecache.cache[filename] = (len(source), None, decode_source(source).splitlines(keepends=True), filename)
        exec(code, vars(module))
    kind = _only_language(module)
    _pickle_as_source(kind, filename, source)
    return kind


def _pickle_as_source(kind: type[Language], filename: str, source: bytes) -> None:
    """Also wraps `with_data`, so that its result remembers the arguments, whatever the file's own method keeps."""
    own_with_data = kind.with_data

    def reduce(language: Language) -> tuple[Any, ...]:
        return _received, (filename, source, dict(language.given_options), vars(language).get(_DATA_CALLS, ()))

    @wraps(own_with_data)
    def with_data(self: Language, folder: Path, share: float) -> Language:
        calls = (*vars(self).get(_DATA_CALLS, ()), _DataCall(dict(self.given_options), folder, share))
        with blaming(self, "`with_data`", passing=UnrenderError):
            result = own_with_data(self, folder, share)
        if not isinstance(result, Language):
            raise UnrenderError(f"`with_data` of {self.name} must return a language, not {result!r}")
        if isinstance(result, kind) or type(result).__module__ == kind.__module__:
            vars(result)[_DATA_CALLS] = calls
            copyreg.pickle(type(result), reduce)  # a subclass does not inherit this
        return result

    copyreg.pickle(kind, reduce)
    kind.with_data = with_data  # type: ignore[method-assign, assignment]


def _only_language(module: ModuleType) -> type[Language]:
    classes = dict.fromkeys(value for value in vars(module).values() if inspect.isclass(value))
    own = [kind for kind in classes if issubclass(kind, Language) and kind.__module__ == module.__name__]
    bases = {base for kind in own for base in kind.__mro__[1:] if inspect.isabstract(base) or not hasattr(base, "name")}
    found = [kind for kind in own if kind not in bases]
    if not found:
        raise UnrenderError("defines no language; write one subclass of unrender.dsl.Language at its top level")
    if len(found) > 1:
        raise UnrenderError(f"defines {len(found)} languages ({', '.join(kind.__name__ for kind in found)}); keep one")
    if missing := sorted(found[0].__abstractmethods__):
        raise UnrenderError(f"{found[0].__name__} must define {', '.join(f'`{name}`' for name in missing)}")
    return found[0]


def _check_members(language: Language) -> None:
    owner = type(language).__name__
    if not hasattr(language, "name"):
        raise UnrenderError(f'{owner} has no `name`; add one such as name = "{owner.lower()}"')
    if not isinstance(language.name, str) or not NAME_PATTERN.fullmatch(language.name):
        raise UnrenderError(
            f"the name {language.name!r} is not fit for a folder or a header; "
            "use up to 64 of a-z, A-Z, 0-9, _ and -, with no - first"
        )
    if not isinstance(getattr(language, "grammar", None), Grammar):
        raise UnrenderError(f"{owner} has no `grammar`; add one such as grammar = Grammar([Function(...), ...])")
    if type(language.max_statements) is not int or language.max_statements < 1:
        raise UnrenderError(f"max_statements must be a whole number from 1, not {language.max_statements!r}")
    if "png" not in language.writers:
        raise UnrenderError('`writers` needs "png" for reports; make it a property that adds to super().writers')
    if not isinstance(language.palette, Sequence | np.ndarray) or not all(map(_is_colour, language.palette)):
        raise UnrenderError("the palette must be a list of (red, green, blue), each a whole number from 0 to 255")
    _check_options(language)


def _check_options(language: Language) -> None:
    if not (isinstance(language.Options, type) and issubclass(language.Options, Settings)):
        raise UnrenderError("`Options` must be a subclass of unrender.dsl.Settings")
    fields = language.Options.model_fields
    for name, field in fields.items():
        if field.is_required():
            raise UnrenderError(f"the option `{name}` needs a default")
    for name in language.writer_options:
        if name not in fields or fields[name].annotation is not bool:
            raise UnrenderError(f"`writer_options` names {name!r}, which is not a bool field of `Options`")


def _is_colour(value: Any) -> bool:
    return np.shape(value) == (3,) and all(level in range(256) for level in value)


@contextmanager
def _users_code(filename: str) -> Iterator[None]:
    """Turns an exception into an error that names the last line of the file that it came through."""
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == filename]
        cause = str(error) if isinstance(error, UnrenderError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and not lines:
            lines, cause = [error.lineno], f"{type(error).__name__}: {error.msg}"
        elif isinstance(error, SystemExit):
            cause = 'it exits while it is loaded; put that under `if __name__ == "__main__":`'
        elif isinstance(error, ImportError) and error.name and Path(filename).with_name(f"{error.name}.py").exists():
            cause += "; a language is one file, so copy that code into it or install it as a package"
        raise UnrenderError(f"line {lines[-1]}: {cause}" if lines and lines[-1] else cause) from error
