"""Makes the record of its run that a checkpoint or an exported model carries."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from unrender.models.model_file import Origin
from unrender.replay.redis_shard import without_password
from unrender.version import VERSION


def origin_of(run_dir: Path, run_id: str, settings: Mapping[str, Any] | None, init_digest: str | None = None) -> Origin:
    """Models are passed around, so the Redis password is left out of the settings."""
    values = dict(settings or {})
    if isinstance(replay := values.get("replay"), dict) and replay.get("url"):
        values["replay"] = replay | {"url": without_password(str(replay["url"]))}
    path = run_dir.resolve()
    path_digest = hashlib.sha256(bytes(path)).hexdigest()[:16]
    return Origin(run_id, path.name, values.get("seed"), values or None, VERSION, path_digest, init_digest)
