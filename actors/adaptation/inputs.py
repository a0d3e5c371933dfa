"""An unlabelled input, in the form in which it is stored and sent to explorers."""

import hashlib
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.contracts.language import Reading
from unrender.contracts.problem import Example, Problem, Source
from unrender.contracts.trace import Trace
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.languages.input_files import problems_in, unless_error
from unrender.program.statements import Program
from unrender.replay.codec import decode, encode

_MAX_STORED_BYTES = 32 << 10
"""A larger problem that has a file to itself is read again when it is needed, so that a run copies no photos."""


class Input(NamedTuple):
    """One problem of a file."""

    file: str
    """The file's path from the folder."""
    part: str
    """The name that tells it from the other problems in its file. It is empty if there are no others."""
    digest: int
    """A hash of the problem. Programs are kept under it, so they survive the renaming or copying of a file."""
    packed: bytes | None
    """An encoded trace of the problem, with `_beside_canvases` as its arrays."""

    @property
    def name(self) -> str:
        return printable(f"{self.file}, {self.part}" if self.part else self.file)

    def problem(self, language: Reading, root: Path) -> Problem:
        """Enough to train on: it may lack its source and notes.

        Raises `UnrenderError` if it has to be read from its file, and that has gone or changed.
        """
        if self.packed:
            return replace(decode(self.packed).example.problem, name=self.part)
        return self._from_file(language, root / self.file, 0)

    def whole_problem(self, language: Reading, root: Path) -> Problem:
        """As `problem`, but with all that the reader gave, which a refiner may need."""
        if not self.packed:
            return self.problem(language, root)
        trace = decode(self.packed)
        arrays = trace.arrays
        if "index" in arrays:
            return self._from_file(language, root / self.file, arrays["index"].item())
        source = Source(arrays["transform"]) if "transform" in arrays else None
        notes = tuple(arrays["notes"].tolist()) if "notes" in arrays else ()
        return replace(trace.example.problem, name=self.part, source=source, notes=notes)

    def _from_file(self, language: Reading, path: Path, index: int) -> Problem:
        if self.part:
            with naming(path):
                problems = _last_file_of_many(language, path, stamp_of(path.stat()))
        else:
            problems = problems_or_faults(language, path)
        if index >= len(problems) or _digest(problem := unless_error(problems[index])) != self.digest:
            raise UnrenderError(f"{path}: the file has changed")
        return problem


class FileContents(NamedTuple):
    file: str
    inputs: list[Input]
    faults: list[str]
    """A message for each bad problem, or one for the whole file."""


def read_file(language: Reading, root: Path, file: str) -> FileContents:
    problems = problems_or_faults(language, root / file)
    contents = FileContents(file, [], [])
    for number, problem in enumerate(problems, 1):
        if isinstance(problem, UnrenderError):
            contents.faults.append(printable(str(problem)))
            continue
        part = printable(problem.name or str(number)) if len(problems) > 1 else ""
        packed = encode(Trace(Example(problem, ()), (), arrays=_beside_canvases(problem, number - 1)))
        is_stored = part or len(packed) <= _MAX_STORED_BYTES
        contents.inputs.append(Input(file, part, _digest(problem), packed if is_stored else None))
    return contents


def packed_program(program: Program) -> bytes:
    return encode(Trace(Example(Problem(np.zeros(0, np.uint8)), program), ()))


def unpacked_program(data: bytes) -> Program:
    return decode(data).example.program


def printable(text: str) -> str:
    """Escapes the bytes of a file's name that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def problems_or_faults(language: Reading, path: Path) -> list[Problem | UnrenderError]:
    """A user's own reader may raise anything on a bad file."""
    try:
        return problems_in(language, path)
    except Exception as error:
        return [UnrenderError(f"{path}: {type(error).__name__}: {error}")]


def stamp_of(status: os.stat_result) -> str:
    """The time of the last change of status is part of it, since a copy may keep the time of modification."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@lru_cache(maxsize=1)
def _last_file_of_many(language: Reading, path: Path, stamp: str) -> list[Problem | UnrenderError]:
    return problems_or_faults(language, path)


def _beside_canvases(problem: Problem, index: int) -> dict[str, Array]:
    """Its source's `transform` and its `notes`. If it holds more than those, only its `index` in its file."""
    source = problem.source
    if type(problem) is not Problem or (source and (type(source) is not Source or source.data is not None)):
        return {"index": np.array([index])}
    arrays: dict[str, Array] = {"transform": np.asarray(source.transform)} if source else {}
    if problem.notes:
        arrays["notes"] = np.array(problem.notes)
    return arrays


def _digest(problem: Problem) -> int:
    digest = hashlib.blake2b(digest_size=8)
    for array in (problem.target, problem.start):
        if array is not None:
            digest.update(f"{array.dtype.str}{array.shape}".encode() + array.tobytes())
    return int.from_bytes(digest.digest()) >> 1  # SQLite's integers are signed
