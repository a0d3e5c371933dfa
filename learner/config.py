"""The `learner` and `schedule` keys of a cluster file."""

from typing import Literal, Self

from pydantic import Field, model_validator

from unrender.settings import Settings

RATE_KEYS = frozenset({"learning_rate", "matrix_learning_rate"})


class LearnerConfig(Settings):
    """The learner trains the network on batches of traces from the replay buffer."""

    device: Literal["cpu", "cuda"] = Field(default="cpu", description="With `cuda`, each rank takes one GPU.")
    ranks: int = Field(default=1, ge=1, le=64, description="Processes that share each batch equally.")
    force_ddp: bool = Field(default=False, description="Sends even a single rank through DDP and NCCL, to test them.")
    threads: int | None = Field(
        default=None, ge=1, description="CPU threads of each rank. If unset, they are chosen from the cores."
    )
    batchers: int | None = Field(
        default=None,
        ge=0,
        le=64,
        description="Processes that make each rank's batches. If unset, they are chosen from the cores. The rank "
        "makes its own at 0, in serial mode, and if batches need weights.",
    )
    precision: Literal["auto", "bf16", "fp32"] = Field(
        default="auto", description="`auto` is `bf16` where the hardware supports it, and `fp32` elsewhere."
    )
    batch_size: int = Field(
        default=16, ge=1, description="Traces in a step, over all ranks. It must be a multiple of `learner.ranks`."
    )
    states_per_trace: int = Field(
        default=2, ge=1, description="States trained on from each trace, which share its encoded target."
    )
    learning_rate: float = Field(default=0.003, gt=0, description="The peak rate of AdamW.")
    matrix_learning_rate: float = Field(
        default=0.01, ge=0, description="The peak rate of Muon. At 0, AdamW trains everything."
    )
    fine_tuning_share: float = Field(
        default=0.01,
        gt=0,
        le=1,
        description="With `--init`, both rates are multiplied by this. A rate that a file or `--set` gives without "
        "this key is used as it is.",
    )
    new_data_factor: float = Field(
        default=15,
        ge=1,
        description="With `--adapt` or `explorers.data` there is more to learn, so `learner.fine_tuning_share` is "
        "multiplied by this, up to 1.",
    )
    weight_decay: float = Field(default=0.05, ge=0, description="Applies only to the matrices that Muon trains.")
    max_gradient_norm: float = Field(default=2, gt=0, description="Larger gradients are scaled down to this norm.")
    steps_per_call: int = Field(default=5, ge=1, description="Steps between two reports to the supervisor.")

    @model_validator(mode="after")
    def _ranks_share_the_batch(self) -> Self:
        if self.batch_size % self.ranks:
            raise ValueError(f"batch_size ({self.batch_size}) must be a multiple of ranks ({self.ranks})")
        return self


class ScheduleConfig(Settings):
    """The schedule sets how long the run trains, and how the learning rate changes over that time."""

    minutes: float | None = Field(default=None, gt=0, description="The run's planned length, over all launches.")
    steps: int | None = Field(
        default=None, ge=1, description="The planned length in steps instead, for a repeatable run."
    )
    warmup_steps: int = Field(default=30, ge=0, description="Steps in which the learning rate rises to its peak.")
    decay_share: float = Field(
        default=0.7, gt=0, le=1, description="The last share of the run, in which the rate falls to 0."
    )

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.minutes and self.steps:
            raise ValueError("give minutes or steps, not both; set the other to null")
        return self
