"""The built-in languages, and loading a language by its name or from its file.

Nothing of a built-in language is imported until it is asked for.
"""

import logging
import os
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from unrender.contracts.language import Configurable, Language
from unrender.errors import UnrenderError
from unrender.installs import needing_full_install
from unrender.languages.language_file import read_language
from unrender.pictures import images
from unrender.program.grammar import Grammar
from unrender.settings import Settings

_log = logging.getLogger(__name__)
_REPLACED_BY_OPTIONS = ("with_up", "unaligned", "without_ocr")
_Configurable = TypeVar("_Configurable", bound=Configurable)


class BuiltIn(NamedTuple):
    """What is known of a language before it is loaded. Classes are given as "module:Class", under this package."""

    language: str
    options: str | None
    suffixes: tuple[str, ...]
    """The same as the language's."""
    claims: Callable[[object], bool] = lambda value: False
    """Whether `unrender.solve` picks it for a Python object, when the user names no language."""
    knows_data_sets: bool = False
    """Whether it defines `published_labels`."""
    onnx_policy: str | None = None
    """The whole path of a `Policy` that is built from a model's graphs and weights, if the language has one."""


def _is_pair(value: object) -> bool:
    """Or a task, or several of either."""
    return any(isinstance(item, Mapping | tuple) for item in (value if isinstance(value, list) else [value]))


def _is_mesh_or_voxels(value: object) -> bool:
    """An array whose last axis could be a picture's channels is taken for a picture."""
    is_mesh = any(base.__module__ == "trimesh.parent" for base in type(value).__mro__)
    sides: tuple[int, ...] = getattr(value, "shape", ())
    return is_mesh or len(sides) > 3 or (len(sides) == 3 and sides[2] not in (1, 3, 4))


BUILT_IN = {
    "drawing": BuiltIn(
        "drawing.language:Drawing",
        "drawing.options:DrawingOptions",
        images.SUFFIXES_WITH_DOCUMENTS,
        knows_data_sets=True,
    ),
    "grid": BuiltIn("grid.language:Grid", None, (".json", ".jsonl"), _is_pair),
    "shape": BuiltIn(
        "shape.language:Shape",
        "shape.options:ShapeOptions",
        (".obj", ".off", ".stl", ".ply", ".glb", ".gltf", ".3mf", ".binvox", ".npy", ".npz", ".h5", ".hdf5"),
        _is_mesh_or_voxels,
    ),
    "diagram": BuiltIn(
        "diagram.language:Diagram",
        "diagram.options:DiagramOptions",
        images.SUFFIXES_WITH_DOCUMENTS,
        knows_data_sets=True,
        onnx_policy="unrender.models.diagram.onnx_policy:DiagramOnnxPolicy",
    ),
}
MAX_STATEMENTS = {"diagram": 1000, "drawing": 64, "grid": 48, "shape": 12}
"""The same as the languages', for a help text that must not load them."""
DEFAULT_LANGUAGE = "drawing"
"""The one that is trained, unless another is named."""
PICTURE_LANGUAGE = "diagram"
"""The one that reads a picture, unless another is named."""


def is_language_file(spec: str | os.PathLike[str]) -> bool:
    return Path(spec).suffix.lower() == ".py"


def load_language(spec: str | os.PathLike[str]) -> Language:
    """Takes a built-in name, or a .py file, which is run. So `spec` must come from the user, and never from a file."""
    if not is_language_file(spec):
        return built_in_language(os.fspath(spec))
    language = read_language(Path(spec))
    if language.name.lower() in BUILT_IN:
        raise UnrenderError(f"{spec}: {language.name!r} is the name of a built-in language; set `name` to another")
    for method in _REPLACED_BY_OPTIONS:
        if hasattr(language, method):
            _log.warning("%s: `%s` is not called; declare the option in `Options`, as CHANGELOG.md shows", spec, method)
    return language


def built_in_language(name: str) -> Language:
    """Takes a name that a model or a program gives. It is never treated as a path."""
    if name not in BUILT_IN:
        raise UnrenderError(
            f"unknown language {name!r}; the languages are: {', '.join(BUILT_IN)}. "
            "For another, pass its file with --language FILE.py"
        )
    with needing_full_install(f"the {name} language"):
        return pkgutil.resolve_name(f"{__package__}.{BUILT_IN[name].language}")()


def built_in_grammar(name: str) -> Grammar:
    """It imports nothing else of the language."""
    return pkgutil.resolve_name(f"{__package__}.{name}.grammar:GRAMMAR")


def onnx_policy_of(name: str) -> str | None:
    return BUILT_IN[name].onnx_policy if name in BUILT_IN else None


def built_in_options() -> dict[str, type[Settings]]:
    """The `Options` of each built-in language that has any, by the language's name."""
    paths = {name: entry.options for name, entry in BUILT_IN.items() if entry.options}
    return {name: pkgutil.resolve_name(f"{__package__}.{path}") for name, path in paths.items()}


def apply_options(language: _Configurable, values: Mapping[str, object]) -> _Configurable:
    """Sets a user's options on a language.

    One command may solve inputs of several languages. So another built-in language's option is ignored if it asks
    for nothing, which is when it has its default or switches something off. Any other foreign option is an error.
    """
    own = language.Options.model_fields
    for name in [name for name in values if name not in own]:
        owners = {owner: options for owner, options in built_in_options().items() if name in options.model_fields}
        defaults = [options.model_fields[name].default for options in owners.values()]
        if not any(default is True or values[name] == default for default in defaults):
            hint = f"it is for {', '.join(owners)}" if owners else f"its options are: {', '.join(own) or 'none'}"
            raise UnrenderError(f"the {language.name} language has no option `{name}`; {hint}")
    return language.with_options(**{name: value for name, value in values.items() if name in own})
