"""The schema of a cluster file."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator
from unrender.learner.config import LearnerConfig, ScheduleConfig
from unrender.replay.config import ReplayConfig

from unrender.settings import Settings


class ExplorersConfig(Settings):
    count: int | None = Field(default=None, ge=1, le=5000, description="Unset: sized to the cores.")
    traces_per_call: int = Field(default=16, ge=1, description="Examples that an explorer is handed at a time.")
    simulations: int = Field(default=2, ge=1, description="Orders of a program that the guided search follows.")
    network_share: float = Field(
        default=0.1,
        ge=0,
        le=1,
        description="Examples on which it also follows the network. At 0 it never imports torch.",
    )
    supervised: bool = Field(
        default=True, description="If false, explorers see no programs, and teach what the network's search finds."
    )
    search_simulations: int = Field(default=16, ge=1, description="Descents of that search, if not `supervised`.")
    search_depth: int | None = Field(default=None, ge=1, description="Its longest program. Unset: the language's.")
    mistake_priority: int = Field(
        default=4, ge=1, le=1000, description="Priority of a trace with a mistake; others have 1."
    )
    data: str | None = Field(default=None, description="A folder of labelled real pictures to train on as well.")
    data_share: float = Field(default=0.5, gt=0, le=1, description="Examples that come from it.")
    max_weight_age_steps: int = Field(default=100, ge=1, description="No call starts with weights older than this.")
    cpus: float = Field(default=0, ge=0, description="Ray CPUs that each reserves. At 0 they may outnumber the cores.")

    @property
    def use_network(self) -> bool:
        return self.network_share > 0 or not self.supervised


class EvaluatorConfig(Settings):
    problems: int = Field(
        default=100, ge=0, description="Unseen problems, the same each time. At 0 there is no evaluator."
    )
    interval_steps: int = Field(default=400, ge=1, description="Steps between evaluations.")


class FaultsConfig(Settings):
    checkpoint_seconds: float = Field(default=120, gt=0, description="Time between checkpoints and replay snapshots.")
    start_timeout_seconds: float = Field(
        default=300, gt=0, description="A worker that takes longer to start is restarted."
    )
    call_timeout_seconds: float = Field(
        default=180, gt=0, description="A worker that is silent for longer is restarted."
    )
    stall_seconds: float = Field(default=900, gt=0, description="The run stops after this long with no learner step.")
    max_crashes: int = Field(default=8, ge=1, description="The run stops when a worker dies this often in a row.")


class MetricsConfig(Settings):
    host: str = Field(default="127.0.0.1", description="Where the Prometheus endpoint listens. It has no password.")
    port: int | None = Field(default=None, ge=0, le=65535, description="Unset: 9464 if free, else any. 0: any.")
    interval_seconds: float = Field(default=5, gt=0, description="Time between lines of `metrics.jsonl`.")


class DashboardConfig(Settings):
    port: int | None = Field(default=None, ge=0, le=65535, description="Of a local Ray. Unset: 8265 if free, else any.")


class RayConfig(Settings):
    address: str | None = Field(
        default=None,
        pattern=r"^[^/\s]+:\d{1,5}$",
        description="HOST:PORT of a cluster to join. Unset: start a local Ray.",
    )
    token_file: str | None = Field(default=None, description="That cluster's token. Unset: where Ray looks by itself.")
    object_store_mib: int = Field(default=256, ge=80, description="Of a local Ray. It carries weights and batches.")


class Config(Settings):
    mode: Literal["ray", "serial"] = Field(
        default="ray", description="`serial` runs every part in one process, without Ray."
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="Decides the first weights and every example.")
    model: dict[str, Any] = Field(default={}, description="The keys of the language's network.")
    explorers: ExplorersConfig = ExplorersConfig()
    replay: ReplayConfig = ReplayConfig()
    learner: LearnerConfig = LearnerConfig()
    schedule: ScheduleConfig = ScheduleConfig()
    evaluator: EvaluatorConfig = EvaluatorConfig()
    faults: FaultsConfig = FaultsConfig()
    metrics: MetricsConfig = MetricsConfig()
    dashboard: DashboardConfig = DashboardConfig()
    ray: RayConfig = RayConfig()

    @model_validator(mode="after")
    def _no_conflicts(self) -> Self:
        conflicts = []
        if self.mode == "serial" and self.learner.ranks > 1:
            conflicts.append(f"mode is serial, which needs learner.ranks=1, not {self.learner.ranks}")
        if self.mode == "serial" and self.ray.address:
            conflicts.append("mode is serial, which cannot join ray.address")
        if self.metrics.port and self.metrics.port == self.dashboard.port:
            conflicts.append(f"metrics.port and dashboard.port are both {self.metrics.port}")
        if conflicts:
            raise ValueError("\n".join(conflicts))
        return self
