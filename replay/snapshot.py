"""A shard's records of one table on disk.

The file is a msgpack stream: a header map with `format_version`, [data, priority, CRC-32] for each record from the
oldest on, and nil to close it.
"""

import logging
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgpack

from unrender.contracts.trace import SAMPLED_TABLE
from unrender.files import NewerFormatError, check_version, naming, remove_partials, replacing
from unrender.replay.shard import Record
from unrender.replay.tables import NAME_PATTERN

FORMAT_VERSION = 1
_log = logging.getLogger(__name__)


def folder_of(replay_folder: Path, table: str) -> Path:
    """Where a table's snapshots are."""
    return replay_folder if table == SAMPLED_TABLE else replay_folder / table


def path_of(folder: Path, shard: int) -> Path:
    return folder / f"shard-{shard}.msgpack"


def write(path: Path, records: Iterable[Record]) -> None:
    remove_partials(path)
    with replacing(path) as file:
        file.write(msgpack.packb({"format_version": FORMAT_VERSION}))
        for data, priority, _ in records:
            file.write(msgpack.packb((data, priority, zlib.crc32(data, priority))))
        file.write(msgpack.packb(None))


def read(path: Path) -> Iterator[Record]:
    """Yields the records up to any damage. Explorers make new ones, so damage causes only a warning."""
    if not path.exists():
        return
    with naming(path), path.open("rb") as file:
        items = msgpack.Unpacker(file)
        try:
            check_version("replay", items.unpack()["format_version"], FORMAT_VERSION)
            for data, priority, checksum in iter(items.unpack, None):
                if zlib.crc32(data, priority) != checksum:
                    raise ValueError("wrong checksum")
                yield Record(data, priority)
        except (NewerFormatError, OSError):
            raise
        except Exception:  # damaged bytes can unpack to anything
            _log.warning("%s is damaged; the traces from there on are left out", path)


def reshard(folder: Path, shards: int) -> None:
    """Spreads the saved records over that many files, if a resumed run has another number of shards."""
    old = _snapshots_in(folder)
    new = [path_of(folder, index) for index in range(shards)]
    if old and set(old) != set(new):
        records = [record for path in old for record in read(path)]
        for index in reversed(range(shards)):  # new files first, so that a crash here repeats records and loses few
            write(new[index], records[index::shards])
        for path in set(old) - set(new):
            path.unlink()


def tables_in(replay_folder: Path) -> list[str]:
    """The tables that may have snapshots there."""
    subfolders = [path.name for path in sorted(replay_folder.glob("*")) if path.is_dir()]
    return [SAMPLED_TABLE, *(name for name in subfolders if re.fullmatch(NAME_PATTERN, name))]


def read_table(replay_folder: Path, table: str) -> Iterator[Record]:
    """Yields the table's records from all shards' snapshots."""
    for path in _snapshots_in(folder_of(replay_folder, table)):
        yield from (record._replace(table=table) for record in read(path))


def set_aside(replay_folder: Path, is_unused: Callable[[bytes], bool]) -> int:
    """Moves the saved records whose data `is_unused` to a file beside each snapshot, and returns their number."""
    count = 0
    for path in (path for table in tables_in(replay_folder) for path in _snapshots_in(folder_of(replay_folder, table))):
        kept: list[Record] = []
        unused: list[Record] = []
        for record in read(path):
            (unused if is_unused(record.data) else kept).append(record)
        if unused:
            add_unused(path, unused)  # first, so that a crash here loses nothing
            write(path, kept)
        count += len(unused)
    return count


def add_unused(path: Path, records: Iterable[Record]) -> None:
    """Adds the records to a file that no shard reads, beside the snapshot at `path`."""
    aside = path.with_name(f"unused-{path.name}")
    write(aside, [*read(aside), *records])


def _snapshots_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if re.fullmatch(r"shard-\d+\.msgpack", path.name)]
