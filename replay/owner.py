"""`replay/owner.json`: the run that a replay folder belongs to, and the Redis keys that are this folder's own."""

import logging
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from unrender.errors import UnrenderError
from unrender.files import NewerFormatError, check_version, naming, write_atomically

FORMAT_VERSION = 1
FILE_NAME = "owner.json"
_NAME = r"^[\w-]+$"
_log = logging.getLogger(__name__)


class Owner(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    run_id: str = Field(pattern=_NAME)
    namespace: str = Field(pattern=_NAME)
    """The part of a Redis key that names the run. It is `run_id`, with a suffix in a copy of the run's directory."""
    redis_shards: int = 0
    """How many shards the last launch with Redis had, or 0 if there was none."""
    path: str = ""
    inode: int | None = None
    """With `path`, this identifies the one run directory that may write to the keys."""

    def held_by(self, run_dir: Path) -> "Owner":
        return self.model_copy(update={"path": str(run_dir.resolve()), "inode": run_dir.stat().st_ino})

    def is_held_by(self, run_dir: Path) -> bool:
        """A renamed directory keeps its inode. So does a file system's snapshot, but that leaves the original."""
        if run_dir.stat().st_ino != self.inode:
            return False
        with suppress(OSError, UnrenderError):
            if not run_dir.samefile(self.path) and (other := read_owner(replay_folder(Path(self.path)))):
                return other.namespace != self.namespace
        return True


def replay_folder(run_dir: Path) -> Path:
    return run_dir / "replay"


def read_owner(folder: Path) -> Owner | None:
    """Returns None if the folder does not say, as that of an earlier release does not."""
    path = folder / FILE_NAME
    with naming(path):
        if not path.exists():
            return None
        try:
            fields = from_json(path.read_bytes())
            check_version("replay owner", fields["format_version"], FORMAT_VERSION)
            return Owner.model_validate(fields)
        except NewerFormatError:
            raise
        except (UnrenderError, ValidationError, ValueError, KeyError, TypeError):
            _log.warning("%s is damaged, and is passed over", path)
            return None


def write_owner(folder: Path, owner: Owner) -> None:
    write_atomically(folder / FILE_NAME, owner.model_dump_json(indent=2).encode() + b"\n")
