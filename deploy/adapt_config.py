"""The `adapt` group of a cluster file."""

from typing import Self

from pydantic import Field, model_validator

from unrender.contracts.trace import INPUTS_TABLE, RENDERINGS_TABLE, SAMPLED_TABLE
from unrender.settings import Settings


class AdaptConfig(Settings):
    """Explorers solve unlabelled inputs, and the learner trains on the best programs that they find."""

    folder: str | None = Field(default=None, description="A folder of unlabelled inputs. `--adapt` sets it.")
    inputs_share: float = Field(
        default=0.5, ge=0, lt=1, description="The share of a batch that pairs an input with its best program."
    )
    renderings_share: float = Field(
        default=0.25,
        ge=0,
        lt=1,
        description="The share that pairs a best program with its own rendering. The rest is synthetic.",
    )
    solvers: int | None = Field(
        default=None,
        ge=1,
        description="How many of the explorers only solve inputs. If unset, half. One more is started if none "
        "would be left to make traces.",
    )
    simulations: int | None = Field(
        default=None, ge=1, description="The search's budget for an input. If unset, the language's."
    )
    max_statements: int | None = Field(
        default=None, ge=1, le=500, description="The most calls of a program, as `solve --max-statements` limits it."
    )
    serial_share: float = Field(
        default=0.25, gt=0, lt=1, description="In serial mode, the share of the time that goes to solving."
    )
    steps_per_solve: float | None = Field(
        default=None,
        gt=0,
        description="If set, there is at most one solve for that many steps. It replaces `adapt.serial_share`, "
        "and makes a serial run repeatable.",
    )
    frozen: bool = Field(
        default=False, description="Explorers keep the weights that they started with, to measure what broadcasts gain."
    )

    @model_validator(mode="after")
    def _leaves_a_synthetic_share(self) -> Self:
        if self.inputs_share + self.renderings_share >= 1:
            raise ValueError("inputs_share and renderings_share must add up to less than 1")
        return self

    @property
    def shares(self) -> dict[str, float]:
        """The replay tables of the run, each with its share of a batch."""
        adapted = {INPUTS_TABLE: self.inputs_share, RENDERINGS_TABLE: self.renderings_share} if self.folder else {}
        return {SAMPLED_TABLE: 1 - sum(adapted.values())} | {name: share for name, share in adapted.items() if share}

    def split(self, explorers: int) -> tuple[int, int]:
        """Divides the explorers into those that make traces and those that solve."""
        solvers = (self.solvers or max(1, explorers // 2)) if self.folder else 0
        return max(1, explorers - solvers), solvers
