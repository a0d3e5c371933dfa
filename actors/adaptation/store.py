"""The inputs of a run and the best program found for each, in an SQLite file that only the supervisor writes.

`user_version` is the format's version. The tables are:

- `run`: one row, with the run's id, its language, the language's options and the folder.
- `files`: those that have been read, each with its stamp and the number of its bad problems.
- `inputs`: their problems. `step` is that of the weights that last solved one, or -1.
- `programs`: the best `Found` for each digest, with the `step` and `search_fit` of the last solve. A row stays when
  its input goes, in case the input comes back.
"""

import os
import sqlite3
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from unrender.actors.adaptation.inputs import FileContents, Input
from unrender.actors.adaptation.solving import Found, Labelled
from unrender.errors import UnrenderError
from unrender.files import check_version, naming

FORMAT_VERSION = 1
PATH_IN_RUN = Path("adapt", "programs.sqlite")
_SCHEMA = f"""
BEGIN;
CREATE TABLE run (id TEXT, language TEXT, options TEXT, folder BLOB);
CREATE TABLE files (file BLOB PRIMARY KEY, stamp TEXT, faults INTEGER) WITHOUT ROWID;
CREATE TABLE inputs (file BLOB, part TEXT, digest INTEGER, step INTEGER, skipped INTEGER, packed BLOB);
CREATE INDEX inputs_by_file ON inputs (file);
CREATE INDEX inputs_by_digest ON inputs (digest, skipped);
CREATE INDEX inputs_by_turn ON inputs (skipped, step, digest);
CREATE TABLE programs (
    digest INTEGER PRIMARY KEY, step INTEGER, fit REAL, statements INTEGER, partial INTEGER, labels_input INTEGER,
    search_fit REAL, label BLOB, text TEXT
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class DamagedStoreError(UnrenderError):
    """The file is not an SQLite database, or is corrupt."""


class RunRecord(NamedTuple):
    id: str
    language: str
    options: str
    folder: Path


class Totals(NamedTuple):
    """Counts of inputs, and the mean fit of those that have a program."""

    inputs: int
    """Those in the files that have been read, the skipped ones too."""
    skipped: int
    waiting: int
    """Those that are neither skipped nor solved. A solved one may be skipped later."""
    solved: int
    with_label: int
    """This and `labelling_input` leave out the skipped ones."""
    labelling_input: int
    mean_fit: float | None


class BestProgram(NamedTuple):
    input: Input
    text: str
    fit: float
    partial: bool


class ProgramStore:
    """Each change is committed at once, so a kill loses none. Others may read the file while the run writes it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._errors():
            self._database = sqlite3.connect(path, check_same_thread=False)
            self.close = weakref.finalize(self, self._database.close)
            if version := self._database.execute("PRAGMA user_version").fetchone()[0]:
                check_version("program store", version, FORMAT_VERSION)
            else:
                self._database.execute("PRAGMA journal_mode = WAL")
                self._database.executescript(_SCHEMA)
            self._database.execute("PRAGMA synchronous = NORMAL")

    @property
    def run(self) -> RunRecord | None:
        """The run that it belongs to. It is None until `begin_launch` has been called."""
        rows = self._rows("SELECT id, language, options, folder FROM run")
        for run_id, language, options, folder in rows:
            return RunRecord(run_id, language, options, Path(os.fsdecode(folder)))
        return None

    def check(self) -> None:
        """Raises `DamagedStoreError` if any page of the file is damaged."""
        if (verdict := self._rows("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise DamagedStoreError(f"{self._path}: {verdict.splitlines()[-1]}")

    def begin_launch(self, run: RunRecord) -> None:
        """Gives skipped inputs another chance. With other options every file may read differently, so all are new."""
        before = self.run
        with self._transaction() as database:
            if before and before.options != run.options:
                database.execute("DELETE FROM files")
                database.execute("DELETE FROM inputs")
            database.execute("DELETE FROM run")
            database.execute("INSERT INTO run VALUES (?, ?, ?, ?)", (*run[:-1], os.fsencode(run.folder)))
            database.execute("UPDATE inputs SET skipped = 0 WHERE skipped = 1")

    def hand_on(self, run_id: str) -> None:
        """Gives it to a run at step 0, whose weights have solved nothing yet."""
        with self._transaction() as database:
            database.execute("UPDATE run SET id = ?", (run_id,))
            database.execute("UPDATE inputs SET step = -1")
            database.execute("UPDATE programs SET step = -1")

    def forget_changed(self, stamps: Mapping[str, str]) -> set[str]:
        """Forgets the inputs of files that have gone or have another stamp. Returns the files that it still knows."""
        rows = self._rows("SELECT file, stamp FROM files")
        known = {name for file, stamp in rows if stamps.get(name := os.fsdecode(file)) == stamp}
        changed = [(file,) for file, _ in rows if os.fsdecode(file) not in known]
        with self._transaction() as database:
            database.executemany("DELETE FROM files WHERE file = ?", changed)
            database.executemany("DELETE FROM inputs WHERE file = ?", changed)
        return known

    def files(self) -> list[str]:
        """Those that have been read."""
        return [os.fsdecode(file) for (file,) in self._rows("SELECT file FROM files")]

    def files_with_faults(self) -> set[str]:
        return {os.fsdecode(file) for (file,) in self._rows("SELECT file FROM files WHERE faults")}

    def add_file(self, contents: FileContents, stamp: str) -> None:
        file = os.fsencode(contents.file)
        with self._transaction() as database:
            database.execute("REPLACE INTO files VALUES (?, ?, ?)", (file, stamp, len(contents.faults)))
            database.execute("DELETE FROM inputs WHERE file = ?", (file,))
            database.executemany(
                "INSERT INTO inputs VALUES (?, ?, ?, coalesce((SELECT step FROM programs WHERE digest = ?), -1), 0, ?)",
                ((file, input.part, input.digest, input.digest, input.packed) for input in contents.inputs),
            )

    def next_input(self, step: int, busy: Collection[int]) -> Input | None:
        """The input that has waited longest for weights of that step, if its digest is not among the busy ones."""
        rows = self._rows(
            "SELECT file, part, digest, packed FROM inputs WHERE skipped = 0 AND step < ? "
            f"AND digest NOT IN ({', '.join(map(str, busy))}) ORDER BY step, digest LIMIT 1",
            step,
        )
        return _input(*rows[0]) if rows else None

    def offer(self, digest: int, step: int, found: Found) -> None:
        """Keeps the program if it fits better than the best so far, or as well and is shorter."""
        with self._transaction() as database:
            database.execute(
                "REPLACE INTO programs "
                "SELECT :digest, :step, :fit, :statements, :partial, :labels_input, :search_fit, :label, :text "
                "WHERE NOT EXISTS "
                "(SELECT * FROM programs WHERE digest = :digest AND (fit, -statements) >= (:fit, -:statements))",
                {"digest": digest, "step": step, **found._asdict()},
            )
            database.execute(
                "UPDATE programs SET step = ?, search_fit = ? WHERE digest = ?", (step, found.search_fit, digest)
            )
            database.execute("UPDATE inputs SET step = ? WHERE digest = ?", (step, digest))

    def skip(self, digest: int) -> int:
        """Its inputs are neither solved nor traced for the rest of this launch. Returns how many that is new for."""
        with self._transaction() as database:
            return database.execute(
                "UPDATE inputs SET skipped = 1 WHERE digest = ? AND NOT skipped", (digest,)
            ).rowcount

    def labelled_after(self, digest: int, count: int, labelling_input: bool) -> list[Labelled]:
        """At most `count` inputs that have a label, with the next higher digests. Digests are in a random order."""
        rows = self._rows(
            "SELECT file, part, digest, packed, label, fit, search_fit FROM programs CROSS JOIN inputs USING (digest) "
            "WHERE digest > ? AND NOT skipped AND label IS NOT NULL AND labels_input >= ? ORDER BY digest LIMIT ?",
            digest,
            labelling_input,
            count,
        )
        return [Labelled(_input(*input), label, fit, search_fit) for *input, label, fit, search_fit in rows]

    def totals(self) -> Totals:
        ((faults,),) = self._rows("SELECT coalesce(sum(faults), 0) FROM files")
        ((inputs, skipped, *rest),) = self._rows(
            "SELECT count(*), count(nullif(skipped, 0)), count(nullif(NOT skipped AND fit IS NULL, 0)), count(fit), "
            "count(CASE WHEN NOT skipped THEN label END), count(CASE WHEN labels_input AND NOT skipped THEN 1 END), "
            "avg(fit) FROM inputs INDEXED BY inputs_by_digest LEFT JOIN programs USING (digest)"
        )
        return Totals(inputs + faults, skipped + faults, *rest)

    def best_programs(self) -> Iterator[BestProgram]:
        """Those of the present inputs, in the order of their files."""
        with self._errors():
            for *input, text, fit, partial in self._database.execute(
                "SELECT file, part, digest, text, fit, partial FROM inputs CROSS JOIN programs USING (digest) "
                "ORDER BY file, inputs.rowid"
            ):
                yield BestProgram(_input(*input), text, fit, bool(partial))

    def _rows(self, query: str, *values: object) -> Sequence[Any]:
        with self._errors():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._errors(), self._database:
            yield self._database

    @contextmanager
    def _errors(self) -> Iterator[None]:
        with naming(self._path):
            try:
                yield
            except sqlite3.OperationalError as error:  # such as a full disk
                raise UnrenderError(str(error)) from None
            except sqlite3.DatabaseError as error:
                raise DamagedStoreError(str(error)) from None


def _input(file: bytes, part: str, digest: int, packed: bytes | None = None) -> Input:
    return Input(os.fsdecode(file), part, digest, packed)
