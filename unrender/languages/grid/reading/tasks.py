"""Finds and names the pairs in ARC tasks, and in lists and mappings of tasks or pairs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError

_SPLITS = ("train", "test")
_MAX_DEPTH = 4
_MAX_ID_LENGTH = 64


def named_pairs(value: object, name: str = "", depth: int = _MAX_DEPTH) -> Iterator[tuple[str, object]]:
    """Whatever stands in the place of a pair, with a name such as "00d62c1b train 1", or else the value itself."""
    if _holds_pairs(value, depth):
        for label, part in _parts(value):
            yield from named_pairs(part, f"{name} {label}".lstrip(), depth - 1)
    elif name or not isinstance(value, list) or value:  # an empty list by itself is no bad pair, but none at all
        yield name, value


def problems_of(
    pairs: Iterable[tuple[str, object]], convert: Callable[[object], Problem], source: str = ""
) -> list[Problem | UnrenderError]:
    """An error that names the source and the pair takes the place of each bad one."""
    problems: list[Problem | UnrenderError] = []
    for name, value in pairs:
        try:
            if isinstance(value, UnrenderError):
                raise value
            problems.append(replace(convert(value), name=name))
        except UnrenderError as error:
            place = ", ".join(filter(None, (source, name)))
            problems.append(UnrenderError(f"{place}: {error}"))
    return problems


def _holds_pairs(value: object, depth: int) -> bool:
    if not depth or not isinstance(value, list | tuple | Mapping) or _is_pair(value):
        return False
    parts = value.values() if isinstance(value, Mapping) else value
    return _is_task(value) or any(_is_pair(part) or _holds_pairs(part, depth - 1) for part in parts)


def _parts(value: object) -> Iterator[tuple[str, object]]:
    """In a mapping, a text or a number is taken for metadata."""
    if isinstance(value, Mapping) and _is_task(value):
        for split in _SPLITS:
            if isinstance(pairs := value.get(split), list | tuple):
                yield from ((f"{split} {number}", pair) for number, pair in enumerate(pairs, 1))
    elif isinstance(value, Mapping):
        for number, (key, part) in enumerate(value.items(), 1):
            if not isinstance(part, str | int | float):
                yield (str(key) if _is_plain(str(key)) else _numbered(part, number)), part
    elif isinstance(value, list | tuple):
        yield from ((_numbered(part, number), part) for number, part in enumerate(value, 1))


def _is_pair(value: object) -> bool:
    """Whether it is meant as one, sound or not."""
    if isinstance(value, Mapping):
        return "input" in value
    return isinstance(value, tuple) and len(value) == 2 and all(map(_is_grid, value))


def _is_grid(value: object) -> bool:
    if isinstance(value, list | tuple):
        return not any(isinstance(row, Mapping) for row in value)
    return hasattr(value, "__array__")


def _is_task(value: object) -> bool:
    return isinstance(value, Mapping) and any(isinstance(value.get(split), list | tuple) for split in _SPLITS)


def _numbered(part: object, number: int) -> str:
    return f"{'task' if _is_task(part) else 'pair'} {number}"


def _is_plain(key: str) -> bool:
    """Whether an id can go into a message, a program's header and a file's name."""
    return bool(key.strip()) and len(key) <= _MAX_ID_LENGTH and key.isprintable()
