"""The grid network's keys under `model` in a config."""

from pydantic import Field

from unrender.settings import Settings


class GridConfig(Settings):
    width: int = Field(default=48, ge=16, le=1024, multiple_of=8, description="Features of a cell, for each colour.")
    blocks: int = Field(default=4, ge=0, le=32, description="Rounds of message passing between cells.")
