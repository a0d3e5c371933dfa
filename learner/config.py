"""The `learner` and `schedule` keys of a cluster file."""

from typing import Literal, Self

from pydantic import Field, model_validator

from unrender.settings import Settings


class LearnerConfig(Settings):
    device: Literal["cpu", "cuda"] = Field(default="cpu", description="With `cuda`, each rank takes one GPU.")
    ranks: int = Field(default=1, ge=1, le=64, description="Processes that share each batch.")
    threads: int | None = Field(default=None, ge=1, description="CPU threads of each rank. Unset: sized to the cores.")
    precision: Literal["auto", "bf16", "fp32"] = Field(
        default="auto", description="`auto` is bf16 where hardware has it."
    )
    batch_size: int = Field(default=16, ge=1, description="Traces in a step, over all ranks.")
    states_per_trace: int = Field(
        default=2, ge=1, description="States trained from each, which share its encoded target."
    )
    learning_rate: float = Field(default=0.003, gt=0, description="The peak rate of AdamW.")
    matrix_learning_rate: float = Field(
        default=0.01, ge=0, description="The peak rate of Muon. At 0, AdamW trains all."
    )
    weight_decay: float = Field(default=0.05, ge=0, description="Of the matrices that Muon trains.")
    max_gradient_norm: float = Field(default=2, gt=0, description="Larger gradients are scaled down to this.")
    steps_per_call: int = Field(default=5, ge=1, description="Steps between two reports to the supervisor.")

    @model_validator(mode="after")
    def _ranks_share_the_batch(self) -> Self:
        if self.batch_size % self.ranks:
            raise ValueError(f"batch_size ({self.batch_size}) must be a multiple of ranks ({self.ranks})")
        return self


class ScheduleConfig(Settings):
    minutes: float | None = Field(default=None, gt=0, description="The run's planned length, over all launches.")
    steps: int | None = Field(
        default=None, ge=1, description="The planned length in steps instead, for repeatable runs."
    )
    warmup_steps: int = Field(default=30, ge=0, description="Steps in which the learning rate rises to its peak.")
    decay_share: float = Field(
        default=0.7, gt=0, le=1, description="The last share of the run, in which it falls to 0."
    )

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.minutes and self.steps:
            raise ValueError("give minutes or steps, not both; set the other to null")
        return self
