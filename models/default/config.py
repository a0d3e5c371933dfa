"""The default network's keys under `model` in a config."""

from pydantic import Field

from unrender.settings import Settings


class ModularConfig(Settings):
    width: int = Field(default=64, ge=16, le=1024, multiple_of=8, description="Features at each lattice point.")
    target_blocks: int = Field(default=2, ge=0, le=32, description="Residual blocks that run once for a picture.")
    state_blocks: int = Field(default=1, ge=0, le=32, description="Residual blocks that run for every state.")
    pair_width: int = Field(default=64, ge=8, le=512, multiple_of=8, description="Features of a pair of points.")
