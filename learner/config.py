"""The `learner` and `schedule` keys of a cluster file."""

from typing import Literal, Self

from pydantic import Field, model_validator

from unrender.settings import Settings


class LearnerConfig(Settings):
    """The learner trains the network on batches of traces from the replay buffer."""

    device: Literal["cpu", "cuda"] = Field(
        default="cpu", description="The learner trains on this kind of device. With `cuda`, each rank takes one GPU."
    )
    ranks: int = Field(
        default=1, ge=1, le=64, description="The learner runs as this many processes, which share each batch equally."
    )
    force_ddp: bool = Field(
        default=False,
        description="A single rank also goes through DDP, and on a GPU through NCCL. This tests them with one GPU.",
    )
    threads: int | None = Field(
        default=None,
        ge=1,
        description="Each rank uses this many CPU threads. If it is unset, the number is chosen from the machine's "
        "cores.",
    )
    batchers: int | None = Field(
        default=None,
        ge=0,
        le=64,
        description="Each rank has this many processes that make its batches. If it is unset, the number is chosen "
        "from the machine's cores. A rank makes its own at 0, in serial mode, and if the network's batches need "
        "its weights.",
    )
    precision: Literal["auto", "bf16", "fp32"] = Field(
        default="auto",
        description="The learner computes in this precision. `auto` chooses bf16 where the hardware supports it, and "
        "fp32 elsewhere.",
    )
    batch_size: int = Field(
        default=16,
        ge=1,
        description="Each step trains on this many traces, over all ranks. It must be a multiple of `learner.ranks`.",
    )
    states_per_trace: int = Field(
        default=2,
        ge=1,
        description="This many states are trained on from each trace. They share the work of encoding its target.",
    )
    learning_rate: float = Field(default=0.003, gt=0, description="This is the peak learning rate of AdamW.")
    matrix_learning_rate: float = Field(
        default=0.01,
        ge=0,
        description="This is the peak learning rate of Muon, which trains the hidden matrices. At 0, AdamW trains all "
        "parameters.",
    )
    weight_decay: float = Field(
        default=0.05,
        ge=0,
        description="This weight decay applies to the matrices that Muon trains, and to no other parameters.",
    )
    max_gradient_norm: float = Field(
        default=2, gt=0, description="A gradient with a larger norm is scaled down to this one."
    )
    steps_per_call: int = Field(
        default=5, ge=1, description="The learner takes this many steps between two reports to the supervisor."
    )

    @model_validator(mode="after")
    def _ranks_share_the_batch(self) -> Self:
        if self.batch_size % self.ranks:
            raise ValueError(f"batch_size ({self.batch_size}) must be a multiple of ranks ({self.ranks})")
        return self


class ScheduleConfig(Settings):
    """The schedule sets how long the run trains, and how the learning rate changes over that time."""

    minutes: float | None = Field(
        default=None, gt=0, description="The run is planned to train for this many minutes, over all its launches."
    )
    steps: int | None = Field(
        default=None,
        ge=1,
        description="The run is planned to take this many steps. Set it in place of `schedule.minutes` for a "
        "repeatable run.",
    )
    warmup_steps: int = Field(default=30, ge=0, description="The learning rate rises to its peak over this many steps.")
    decay_share: float = Field(
        default=0.7, gt=0, le=1, description="The learning rate falls to 0 over this last share of the run."
    )

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.minutes and self.steps:
            raise ValueError("give minutes or steps, not both; set the other to null")
        return self
