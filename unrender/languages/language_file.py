"""Loads a language from a user's file.

The language is pickled as the sources of the file and of the modules beside it, its options and the arguments of its
`with_data`. So a worker needs no copy of those files, and makes the language again by the same calls.
"""

import copyreg
import inspect
import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from unrender.contracts.blame import blaming
from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.installs import needing_full_install
from unrender.languages import local_modules
from unrender.languages.labelled_samples import with_labelled_folder
from unrender.languages.local_modules import Sources
from unrender.program.grammar import Grammar
from unrender.settings import Settings

NAME_PATTERN = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,63}")
_MAX_LOOKAHEAD = 50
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
        return _built(local_modules.sources_of(path.absolute(), source))


def _built(sources: Sources) -> Language:
    kind = _defined(sources)
    with _users_code(sources):
        language = kind()
    _check_members(language)
    return language


def _received(sources: Sources, options: dict[str, object], data_calls: Sequence[_DataCall]) -> Language:
    with naming(sources.filename):
        language = _built(sources)
        for call in data_calls:
            language = language.with_options(**call.options).with_data(call.folder, call.share)
        return language.with_options(**options)


@cache
def _defined(sources: Sources) -> type[Language]:
    with _users_code(sources), needing_full_install("this language"):
        module = local_modules.run(sources)
    kind = _only_language(module)
    if isinstance(kind.network, str):
        kind.network = local_modules.resolved(sources, kind.network)
    _pickle_as_source(kind, sources)
    return kind


def _pickle_as_source(kind: type[Language], sources: Sources) -> None:
    """Also gives it the default `with_data`. The file's own is wrapped, so that its result remembers the arguments."""
    own_with_data = kind.with_data

    def reduce(language: Language) -> tuple[Any, ...]:
        return _received, (sources, dict(language.given_options), vars(language).get(_DATA_CALLS, ()))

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
    kind._with_labelled_folder = with_labelled_folder  # type: ignore[method-assign, assignment]
    if own_with_data is not Language.with_data:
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
    if type(language.refine_trials) is not int or language.refine_trials < 0:
        raise UnrenderError(f"refine_trials must be a whole number from 0, not {language.refine_trials!r}")
    if type(language.lookahead) not in (int, float) or not 0 <= language.lookahead <= _MAX_LOOKAHEAD:
        raise UnrenderError(f"lookahead must be a number from 0 to {_MAX_LOOKAHEAD}, not {language.lookahead!r}")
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
def _users_code(sources: Sources) -> Iterator[None]:
    """Turns an exception into an error that names the last line of the user's files that it came through."""
    try:
        yield
    except (Exception, SystemExit) as error:
        filenames = {sources.filename, *(module.filename for module in sources.modules)}
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        cause = str(error) if isinstance(error, UnrenderError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename in filenames:
            places, cause = [(error.filename, error.lineno)], f"{type(error).__name__}: {error.msg}"
        elif isinstance(error, SystemExit):
            cause = 'it exits while it is loaded; put that under `if __name__ == "__main__":`'
        elif isinstance(error, ImportError):
            cause = local_modules.explained(sources, error)
        for filename, line in reversed(places):
            if filename in filenames and line:
                cause = f"line {line}: {cause}" if filename == sources.filename else f"{filename}, line {line}: {cause}"
                break
        raise UnrenderError(cause) from error
