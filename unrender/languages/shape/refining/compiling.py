"""Numba's settings for the tuner, and the low-level operations that its compiled functions need.

Numba keeps the machine code in `__pycache__`, and checks only the file that defines a function for changes. So after
editing any compiled function, or the layout of a record, delete this folder's `__pycache__`.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from unrender.arrays import Array

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _OptionalCache(FunctionCache):
    """Numba's cache, which only saves time: on a full disk, or with a damaged file, the function is compiled anew."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except (OSError, EOFError, UnpicklingError):
            self._drop_index()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except (OSError, EOFError, UnpicklingError):
            self._drop_index()  # it is written first, and would now point at the code of an earlier source

    def _drop_index(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def compiled(function: _Function) -> _Function:
    """Compiles a function without reference counting, which would take half of the tuner's time.

    The function therefore cannot allocate an array.
    """
    options: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "nogil": True}
    dispatcher: Any = numba.njit(**options)(function)
    with suppress(RuntimeError):  # there is no folder to keep the machine code in
        dispatcher._cache = _OptionalCache(function)
    return cast(_Function, dispatcher)


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Defines an operation by the LLVM code that it generates. Only compiled functions can call it."""
    return cast(Callable[..., Any], intrinsic(definition))


@_intrinsic
def popcount(_: Any, word: Any) -> Any:
    """`popcount(word)` is the number of bits that are set in an integer."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@_intrinsic
def copy_record(_: Any, source: Any, destination: Any) -> Any:
    """`copy_record(source, destination)` overwrites every field of `destination`. Both must have the same dtype."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, arguments[1], arguments[0], cgutils.intp_t(1), source.size)

    return numba.void(source, source), generate


@_intrinsic
def clear_record(_: Any, record: Any) -> Any:
    """`clear_record(record)` sets every field to zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], cgutils.intp_t(record.size), 0)

    return numba.void(record), generate


def new_rng() -> Array:
    """The state of a random generator for `random_below`, uint64 [1]. Its seed is fixed, so answers can be repeated."""
    return np.zeros(1, np.uint64)


@compiled
def random_below(rng: Array, limit: int) -> int:
    """Draws an integer from 0 to `limit` - 1, with Knuth's linear congruential generator."""
    rng[0] = rng[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(rng[0] >> np.uint64(33)) * limit >> 31  # type: ignore[return-value]
