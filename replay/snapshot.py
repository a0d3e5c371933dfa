"""A shard's records on disk.

The file is a msgpack stream: a header map with `format_version`, [data, priority, CRC-32] for each record from the
oldest on, and nil to close it.
"""

import logging
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgpack

from unrender.files import NewerFormatError, check_version, naming, replacing
from unrender.replay.shard import Record

FORMAT_VERSION = 1
_log = logging.getLogger(__name__)


def path_of(folder: Path, shard: int) -> Path:
    return folder / f"shard-{shard}.msgpack"


def write(path: Path, records: Iterable[Record]) -> None:
    with replacing(path) as file:
        file.write(msgpack.packb({"format_version": FORMAT_VERSION}))
        for data, priority in records:
            file.write(msgpack.packb((data, priority, zlib.crc32(data, priority))))
        file.write(msgpack.packb(None))


def read(path: Path) -> Iterator[Record]:
    """The records up to any damage. Explorers make new ones, so damage is worth a warning and no more."""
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


def regroup(folder: Path, shards: int) -> None:
    """Hands the snapshots of shards that a resumed run no longer has to those that it does."""
    for path in sorted(folder.glob("shard-*.msgpack")):
        if (index := int(path.stem.removeprefix("shard-"))) >= shards:
            heir = path_of(folder, index % shards)
            write(heir, (record for each in (path, heir) for record in read(each)))
            path.unlink()
