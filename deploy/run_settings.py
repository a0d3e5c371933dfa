"""The record of the settings that a run's last launch used, and how those of another launch differ from them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml

from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.files import check_version, naming, read_text, write_atomically
from unrender.replay.redis_shard import without_password
from unrender.settings import flattened, validated
from unrender.version import VERSION

FORMAT_VERSION = 1
_RECORD = "last-launch.json"
_CLUSTER_FILE = "config.yaml"


class Change(NamedTuple):
    key: str
    old: Any
    new: Any

    def __str__(self) -> str:
        old, new = ("unset" if value is None else json.dumps(value, ensure_ascii=False) for value in self[1:])
        return f"{self.key} was {old} and is now {new}"


@dataclass(frozen=True)
class RunSettings:
    values: dict[str, Any]
    """Every key of the cluster file's schema, in its groups. There is no Redis password among them."""
    sized_keys: list[str] | None
    """The keys that were left unset, and chosen from the machine. None if that is not known."""
    fine_tuning: bool
    """Whether the run has the lower learning rates of one that starts from trained weights."""
    flags: dict[str, Any] = field(default_factory=dict)
    """What sets runs apart besides their keys: the start of the `--init` model's hash, and the planned `--minutes`."""
    version: str | None = VERSION
    """The release that launched it."""

    @classmethod
    def of(cls, given: Config, used: Config, fine_tuning: bool) -> Self:
        values = used.model_dump(mode="json")
        if used.replay.url:
            values["replay"]["url"] = without_password(used.replay.url)
        unset = {key for key, value in flattened(given.model_dump()) if value is None}
        return cls(values, [key for key, value in flattened(values) if key in unset and value is not None], fine_tuning)

    def changes_from(self, earlier: "RunSettings") -> list[Change]:
        """Leaves out the keys that the machine decided both times."""
        old, new = dict(flattened(earlier.values)), dict(flattened(self.values))
        sized = {key for key in self.sized_keys or () if earlier.sized_keys is None or key in earlier.sized_keys}
        defaults = dict(flattened(Config().model_dump(mode="json")))  # for keys that are newer than the record
        return [
            Change(key, before, new.get(key))
            for key in {**new, **old}
            if (before := old.get(key, defaults.get(key))) != new.get(key) and key not in {*sized, "language"}
        ]


def recorded_settings(run_dir: Path) -> dict[str, Any] | None:
    """The values that the run's last launch used, or None if the folder does not say."""
    settings = read_settings(run_dir)
    return settings.values if settings else None


def read_settings(run_dir: Path) -> RunSettings | None:
    if not (path := run_dir / _RECORD).exists():
        return _from_cluster_file(run_dir / _CLUSTER_FILE)
    text = read_text(path)
    with naming(path):
        try:
            fields = json.loads(text)
            check_version("launch record", fields["format_version"], FORMAT_VERSION)
            flags = dict(fields.get("flags", {}))
            return RunSettings(
                dict(fields["values"]), fields["sized_keys"], fields["fine_tuning"], flags, fields.get("version")
            )
        except (ValueError, TypeError, KeyError, RecursionError):
            raise UnrenderError("not a launch's record of its settings; move it away") from None


def write_settings(run_dir: Path, settings: RunSettings, cluster_file: Path | None) -> None:
    """Writes the record, and the same values to `config.yaml` unless that is a file which the user wrote or edited.

    `cluster_file` is the file that this launch was given.
    """
    path, is_ours = run_dir / _CLUSTER_FILE, True
    with naming(path):
        if path.exists():
            # With no record to hold it against, a launch's file cannot be told from one whose values were edited.
            may_be_edited = not (run_dir / _RECORD).exists() and cluster_file and path.samefile(cluster_file)
            earlier = read_settings(run_dir)
            is_ours = bool(earlier and not may_be_edited and path.read_bytes() == _as_yaml(earlier.values))
    record = {"format_version": FORMAT_VERSION, **asdict(settings)}
    if is_ours and not path.is_symlink():
        write_atomically(path, _as_yaml(settings.values))
    write_atomically(run_dir / _RECORD, json.dumps(record, indent=1).encode())


def _as_yaml(values: Mapping[str, Any]) -> bytes:
    return yaml.safe_dump(values, sort_keys=False).encode()


def _from_cluster_file(path: Path) -> RunSettings | None:
    """A run that has no record has its settings in `config.yaml`, if a launch has been there to write that."""
    if not (path.parent / "train.log").exists() or not any(path.parent.glob("checkpoints/*")):
        return None
    try:
        values = yaml.safe_load(read_text(path))
        validated(Config, values)
    except (UnrenderError, yaml.YAMLError):
        return None
    return RunSettings(values, sized_keys=None, fine_tuning=False, version=None)
