"""What a launch does about replay before it trains: it checks the Redis server, and sorts out the stored traces."""

import itertools
import logging
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import redis

from unrender.contracts.language import Language
from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.learner.checkpoint import Checkpoint, Progress
from unrender.models.network import guide_share
from unrender.replay import snapshot
from unrender.replay.codec import decode
from unrender.replay.config import ReplayConfig
from unrender.replay.owner import FILE_NAME, Owner, read_owner, replay_folder, write_owner
from unrender.replay.redis_shard import PASSWORD_VARIABLE, RedisConnection, RedisShard, key_prefix
from unrender.replay.redis_store import RedisStore
from unrender.replay.shard import ShardUnavailableError

_log = logging.getLogger(__name__)
SERVER_MEMORY_PER_CAPACITY = 1.5
"""The memory that a Redis server needs for the shards, as a multiple of their capacity."""


def require_usable_replay(config: ReplayConfig) -> None:
    """Refuses a Redis server that does not answer, or that would delete shards when it is full. It writes nothing."""
    if not config.url:
        return
    try:
        RedisShard(config.shard_bytes, config.url, namespace="probe", index=0).stats()
        policy = _memory_info(config.url).get("maxmemory_policy", "")
    except ShardUnavailableError as error:
        raise UnrenderError(f"replay.url: {error} (a password goes in the URL or {PASSWORD_VARIABLE})") from None
    if policy.startswith("allkeys"):
        raise UnrenderError(
            f"replay.url: the server's maxmemory-policy is {policy}, so it would delete whole shards when it is full; "
            "set that to noeviction, or to a volatile- policy"
        )


def prepare_replay(language: Language, config: ReplayConfig, run_dir: Path, start: Checkpoint) -> None:
    """Leaves the shards with this run's usable traces, in keys that no other directory writes to.

    Call it with the run directory locked, before this launch has written anything else there.
    """
    folder = replay_folder(run_dir)
    with naming(folder):
        owner = _claim_folder(run_dir, start.progress, config)
    # A network that guides every example learns only from a trace's arrays, which older traces may lack.
    needs_arrays = guide_share(language, start.model.config) >= 1
    unused = snapshot.set_aside(folder, _lacks_arrays) if needs_arrays else 0
    if config.url:
        try:
            _warn_of_little_memory(config.url, config)
            store = _claim_keys(config.url, config, run_dir, owner)
            unused += _set_aside_in_redis(store, config.shards, folder, _lacks_arrays) if needs_arrays else 0
        except ShardUnavailableError as error:
            raise UnrenderError(f"replay.url: {error}") from None
    elif owner.redis_shards:
        _log.info("Without replay.url, the run's traces in Redis (%s*) are not used.", key_prefix(owner.namespace))
    if unused:
        _log.warning("%d saved traces would teach this network nothing, and were moved to replay/unused-*.", unused)


def _lacks_arrays(data: bytes) -> bool:
    return not decode(data).arrays


def _claim_folder(run_dir: Path, progress: Progress, config: ReplayConfig) -> Owner:
    """Makes `replay/` this run's. Another run's is renamed, and comes back if that run's checkpoints do."""
    folder, run_id = replay_folder(run_dir), progress.run_id
    owner = read_owner(folder)
    is_ours = owner.run_id == run_id if owner else progress.step > 0
    if not is_ours:
        _set_folder_aside(folder, owner, config)
    if not any(folder.glob("*")) and (earlier := folder.with_name(f"replay-{run_id}")).is_dir():
        earlier.rename(folder)
    if (owner := read_owner(folder)) and owner.run_id == run_id:
        return owner
    owner = Owner(run_id=run_id, namespace=run_id)
    if not progress.step or _is_where_it_last_ran(run_dir):
        owner = owner.held_by(run_dir)
    write_owner(folder, owner)
    return owner


def _set_folder_aside(folder: Path, owner: Owner | None, config: ReplayConfig) -> None:
    if not folder.exists():
        return
    keys = ""
    if owner and owner.redis_shards and (not config.url or RedisStore(config.url, owner.namespace).tables()):
        keys = f" Its keys in Redis, {key_prefix(owner.namespace)}*, are left as they are."
    if keys or any(path.name != FILE_NAME for path in folder.iterdir()):
        stem = f"replay-{owner.run_id if owner else 'earlier'}"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        aside = next(path for path in map(folder.with_name, names) if not path.exists())
        folder.rename(aside)
        _log.warning("replay/ belongs to another run, and was moved to %s/.%s", aside.name, keys)
    else:
        (folder / FILE_NAME).unlink(missing_ok=True)


def _is_where_it_last_ran(run_dir: Path) -> bool:
    """For a run of a release that wrote no owner. Under Ray, it left a link with the directory's absolute path."""
    link = run_dir / "monitoring" / "ray-token"
    is_of_that_release = not (run_dir / "last-launch.json").exists()
    return is_of_that_release and link.is_symlink() and link.readlink() == run_dir.resolve() / "ray-token"


def _claim_keys(url: str, config: ReplayConfig, run_dir: Path, owner: Owner) -> RedisStore:
    """Returns the directory's own keys, with the traces spread over this launch's shards."""
    folder, store = replay_folder(run_dir), RedisStore(url, owner.namespace)
    if not owner.is_held_by(run_dir):
        owner = owner.model_copy(update={"namespace": f"{owner.run_id}-{uuid.uuid4().hex[:8]}"})
        original, store = store, RedisStore(url, owner.namespace)
        _copy(original, store, config)
    elif owner.redis_shards != config.shards:
        for table in store.tables():
            store.rewrite(table, config.shards)
    if not owner.redis_shards and not store.tables():  # the run has kept its traces on disk so far
        for table in snapshot.tables_in(folder):
            store.add(table, snapshot.read_table(folder, table), config.shards, config.shard_bytes)
    write_owner(folder, owner.held_by(run_dir).model_copy(update={"redis_shards": config.shards}))
    _log.info("The traces are in the Redis keys %s*.", store.prefix)
    return store


def _copy(original: RedisStore, copy: RedisStore, config: ReplayConfig) -> None:
    """The original's keys are only read, so it may be training meanwhile."""
    tables = original.tables()
    try:
        for table, indices in tables.items():
            copy.add(table, original.read(table, indices), config.shards, config.shard_bytes)
    except ShardUnavailableError as error:
        copy.delete()
        raise UnrenderError(
            f"replay.url: this directory may be a copy of a run, so it needs its own copy of the traces, but: {error}\n"
            f"Give the server more memory, or delete the keys {original.prefix}* if no other directory uses them."
        ) from None
    if tables:
        _log.warning(
            "This directory may be a copy of a run, so it has its own copy of the traces. "
            "Delete the Redis keys %s* if no other directory uses them.",
            original.prefix,
        )


def _set_aside_in_redis(store: RedisStore, shards: int, folder: Path, is_unused: Callable[[bytes], bool]) -> int:
    """Moves the records whose data `is_unused` from the server to files, and returns their number."""
    count = 0
    for table, indices in store.tables().items():
        if unused := [record for record in store.read(table, indices) if is_unused(record.data)]:
            snapshot.add_unused(snapshot.path_of(snapshot.folder_of(folder, table), 0), unused)
            store.rewrite(table, shards, keep=lambda data: not is_unused(data))
            count += len(unused)
    return count


def _warn_of_little_memory(url: str, config: ReplayConfig) -> None:
    limit_mib = _memory_info(url).get("maxmemory", 0) / 2**20
    if 0 < limit_mib < (needed_mib := SERVER_MEMORY_PER_CAPACITY * config.capacity_mib):
        _log.warning(
            "Redis may use %.0f MiB (maxmemory), and replay.capacity_mib needs %.0f. The buffer will hold what fits.",
            limit_mib,
            needed_mib,
        )


def _memory_info(url: str) -> dict[str, Any]:
    """It is empty if the server does not let this user ask."""
    with RedisConnection(url).client() as client, suppress(redis.ResponseError):
        return client.info("memory")
    return {}
