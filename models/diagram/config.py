"""The `model` keys of the `diagram` network."""

from typing import Literal

from pydantic import Field

from unrender.models.diagram.maps import DEEPEST_CELL
from unrender.settings import Settings


class DiagramConfig(Settings):
    width: int = Field(
        default=64, ge=8, le=512, multiple_of=8, description="The map encoder's features at an eighth of the picture."
    )
    blocks: int = Field(default=1, ge=1, le=16, description="Residual blocks at each resolution.")
    crop: int = Field(
        default=224,
        ge=64,
        le=1024,
        multiple_of=DEEPEST_CELL,
        description="The side, in pixels, of the square crops that the map encoder trains on.",
    )
    trains: Literal["all", "maps", "choices"] = Field(
        default="all",
        description="What learns: `maps` is the map encoder and the classifiers, and `choices` is the chooser.",
    )
