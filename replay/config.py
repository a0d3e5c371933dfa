"""The `replay` keys of a cluster file."""

import re

from pydantic import Field, field_validator

from unrender.settings import Settings


class ReplayConfig(Settings):
    """The replay buffer holds traces on their way from the explorers to the learner."""

    url: str | None = Field(
        default=None, description="A Redis server to hold the shards. If unset, the run's own processes do."
    )
    shards: int = Field(default=1, ge=1, le=256, description="Shards, which share the capacity equally.")
    capacity_mib: float = Field(
        default=64, ge=0.1, description="The size of all shards together. The oldest traces are dropped first."
    )
    min_traces: int = Field(
        default=256, ge=1, description="The learner waits until the buffer holds this many, or is full."
    )
    samples_per_insert: float = Field(
        default=2, ge=0.01, description="How often a trace is drawn, on average. The side that is ahead waits."
    )

    @field_validator("url")
    @classmethod
    def _is_a_redis_url(cls, url: str | None) -> str | None:
        if url is not None and not url.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("must start with redis://, rediss:// or unix://")  # the URL may hold a password
        if url is not None and "@" in re.sub(r"^\w+://[^/?#]*", "", url):
            raise ValueError("percent-encode any /, ? or # in the password, or put it in UNRENDER_REDIS_PASSWORD")
        return url

    @property
    def shard_bytes(self) -> int:
        """The capacity of one shard."""
        return int(self.capacity_mib * 2**20 / self.shards)
