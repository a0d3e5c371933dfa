"""Lets a language file import the modules beside it.

Their sources are found from the import statements, and travel with the file's. They run as submodules of a package
that is named after all those sources. So `sys.path` is left alone, and two languages may each have a `helpers.py`.
"""

import ast
import builtins
import hashlib
import importlib
import linecache
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import packages_distributions
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from unrender.warning_filters import ignoring_warnings

_MAIN = "__language__"


class Module(NamedTuple):
    name: str
    """As an import statement gives it."""
    filename: str
    source: bytes


class Sources(NamedTuple):
    """A language file, and the modules beside it that it imports, directly or through one another."""

    filename: str
    source: bytes
    modules: tuple[Module, ...]
    names: tuple[str, ...]
    """The top-level names by which it imports them. This is settled once, whatever a worker's machine has installed."""


def sources_of(path: Path, source: bytes) -> Sources:
    """Reads all that the file may import from its folder, also inside functions. It runs nothing."""
    found: dict[str, Module] = {}
    names, waiting = set(), list(_imports(source, package=""))
    while waiting:
        name, relative = waiting.pop()
        top, parent = name.partition(".")[0], name.rpartition(".")[0]
        stem = path.parent.joinpath(*name.split("."))
        files = [file for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")) if file.is_file()]
        waiting += [(parent, relative)] if parent else []
        if not (files or any(stem.rglob("*.py"))) or (not relative and _is_installed(top)):
            continue
        names |= set() if relative else {top}
        if name in found:
            continue
        file = files[0] if files else stem / "__init__.py"  # a plain folder is a package too
        found[name] = module = Module(name, str(file), file.read_bytes() if files else b"")
        waiting += _imports(module.source, package=name if file.name == "__init__.py" else parent)
    return Sources(str(path), source, tuple(sorted(found.values())), tuple(sorted(names)))


def run(sources: Sources) -> ModuleType:
    """Returns the language file's module. It runs once in a process, unless it fails."""
    return importlib.import_module(f"{_package_of(sources).name}.{_MAIN}")


def resolved(sources: Sources, target: str) -> str:
    """A "module:Class" under the name that the module has here, if it is one of the sources."""
    is_local = any(module.name == target.partition(":")[0] for module in sources.modules)
    return f"{_package_of(sources).name}.{target}" if is_local else target


def explained(sources: Sources, error: ImportError) -> str:
    """The error, with modules named as the user names them, and with a remedy if the module is beside the file."""
    prefix = f"{_package_of(sources).name}."
    cause, name = f"{type(error).__name__}: {error}".replace(prefix, ""), (error.name or "").removeprefix(prefix)
    if name == _MAIN:
        return f"{cause}; it imports the language file, which is still loading, so import that inside a function"
    file = Path(sources.filename).parent.joinpath(*name.split("."))
    if not name or not file.with_suffix(".py").is_file() or any(module.name == name for module in sources.modules):
        return cause
    if _is_installed(name):
        return f"{cause}; an installed module hides {name}.py, so rename that"
    return f"{cause}; a module beside the file is found only if an `import` statement names it"


class _Package(MetaPathFinder, Loader):
    """Finds and runs the modules of one language."""

    def __init__(self, sources: Sources) -> None:
        self.name = f"_unrender_language_{hashlib.sha256(repr(sources).encode()).hexdigest()[:16]}"
        root = Module("", str(Path(sources.filename).with_name("__init__.py")), b"")
        modules = [root, Module(_MAIN, sources.filename, sources.source), *sources.modules]
        self._modules = {f"{self.name}.{module.name}".rstrip("."): module for module in modules}
        self._builtins = {**vars(builtins), "__import__": self._import}
        self._sources = sources

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (module := self._modules.get(fullname)) is None:
            return None
        is_package = Path(module.filename).name == "__init__.py" and module.name != _MAIN
        return ModuleSpec(fullname, self, origin=module.filename, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        name, filename, source = self._modules[module.__name__]
        if filename == self._sources.filename and name not in (
            "",
            _MAIN,
        ):  # a module imports the language file by its name
            sys.modules[module.__name__] = sys.modules[f"{self.name}.{_MAIN}"]
            return
        vars(module).update(__file__=filename, __builtins__=self._builtins)
        code = compile(source, filename, "exec", dont_inherit=True)
        if source:  # tracebacks then quote the code that runs, though the file has changed or is on another machine
            linecache.cache[filename] = (len(source), None, decode_source(source).splitlines(keepends=True), filename)
        exec(code, vars(module))

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level or name.partition(".")[0] not in self._sources.names:
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        return builtins.__import__(name, {"__package__": self.name}, None, fromlist or (), 1)


@cache
def _package_of(sources: Sources) -> _Package:
    sys.meta_path.insert(0, package := _Package(sources))
    return package


def _imports(source: bytes, package: str) -> Iterator[tuple[str, bool]]:
    """The name of all that could be a module which the source imports, and whether the import is relative."""
    try:
        with ignoring_warnings("<unknown>"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):  # it is reported when the module runs
        return
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from ((alias.name, False) for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                parents = package.split(".")[: package.count(".") + 2 - level] if level and package else []
                parts = [*parents, *([module] if module else [])]
                names = [parts, *([*parts, alias.name] for alias in aliases if alias.name != "*")]
                yield from ((".".join(name), bool(level)) for name in names if name)
            case ast.Assign([ast.Name("network")], ast.Constant(str(target))) | ast.AnnAssign(
                ast.Name("network"), _, ast.Constant(str(target))
            ):
                if all(part.isidentifier() for part in target.partition(":")[0].split(".")):
                    yield target.partition(":")[0], False


def _is_installed(name: str) -> bool:
    """Such a module is never hidden by a file or a folder of its name."""
    if name == "unrender" or name in sys.stdlib_module_names or name in _installed():
        return True
    spec = None if "." in name else PathFinder.find_spec(name, _library_path())
    return spec is not None and spec.origin is not None  # any folder would pass for a namespace package


def _library_path() -> list[str]:
    """`sys.path` without the entry that Python adds by itself: the script's folder, or else the current one."""
    main = sys.modules["__main__"]
    script = None if getattr(main, "__spec__", None) else getattr(main, "__file__", None)
    implicit = str(Path(script).resolve().parent if script else Path.cwd())
    entries = [entry for entry in sys.path if entry]
    if implicit in entries and not sys.flags.safe_path:
        entries.remove(implicit)  # only once, since PYTHONPATH may name it too
    return entries


@cache
def _installed() -> frozenset[str]:
    return frozenset(packages_distributions())
