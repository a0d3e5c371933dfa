"""The shape network's keys under `model` in a config."""

from pydantic import Field

from unrender.settings import Settings


class ShapeConfig(Settings):
    width: int = Field(default=128, ge=32, le=1024, multiple_of=32, description="Features of a token.")
    blocks: int = Field(default=3, ge=0, le=32, description="Attention blocks of the encoder.")
