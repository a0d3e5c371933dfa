"""Silencing a library's warnings, in a way that is safe among threads."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast


@contextmanager
def ignoring_warnings(module_pattern: str) -> Iterator[None]:
    """Ignores the warnings of those modules during the block.

    `warnings.catch_warnings` restores the filters that it found, so two threads in it can leave "ignore" set for good.
    """
    entry = ("ignore", None, Warning, re.compile(module_pattern), 0)
    filters = cast(list[object], warnings.filters)
    filters.insert(0, entry)
    try:
        yield
    finally:
        with suppress(ValueError):  # the host has reset its filters meanwhile
            filters.remove(entry)
