"""The schema of a cluster file. The reference of keys in the docs is generated from the descriptions."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from unrender.languages.language_file import NAME_PATTERN
from unrender.learner.config import LearnerConfig, ScheduleConfig
from unrender.replay.config import ReplayConfig
from unrender.settings import Settings


class ExplorersConfig(Settings):
    """Explorers sample examples and turn them into traces to train on."""

    count: int | None = Field(
        default=None,
        ge=1,
        le=5000,
        description="The run has this many explorers. If it is unset, the number is chosen from the machine's cores.",
    )
    traces_per_call: int = Field(
        default=16, ge=1, description="An explorer is handed this many examples at a time, and makes one trace of each."
    )
    simulations: int = Field(
        default=2, ge=1, description="The guided search follows this many orderings of each example's program."
    )
    network_share: float = Field(
        default=0.1,
        ge=0,
        le=1,
        description="On this share of the examples, an explorer also follows the network to find its mistakes. At 0, a"
        " supervised explorer never imports torch, unless the network has a `guide`, which sets a least share.",
    )
    supervised: bool = Field(
        default=True,
        description="If this is false, explorers do not see the examples' programs, and the learner trains on what the"
        " network's own search finds.",
    )
    search_simulations: int = Field(
        default=16,
        ge=1,
        description="If `explorers.supervised` is false, the network's search runs this many simulations on each "
        "problem.",
    )
    search_depth: int | None = Field(
        default=None,
        ge=1,
        description="If `explorers.supervised` is false, the network's search writes at most this many statements. If "
        "it is unset, the language's limit applies.",
    )
    mistake_priority: int = Field(
        default=4,
        ge=1,
        le=1000,
        description="A trace with a mistake of the network is drawn this many times as often as another trace.",
    )
    data: str | None = Field(
        default=None,
        description="Training also takes examples from this folder of real inputs with their ground truth, if the "
        "language supports that.",
    )
    data_share: float = Field(
        default=0.5, gt=0, le=1, description="This share of the examples comes from `explorers.data`, if that is set."
    )
    max_weight_age_steps: int = Field(
        default=100,
        ge=1,
        description="An explorer never starts a call with weights that are more than this many steps old.",
    )
    cpus: float = Field(
        default=0,
        ge=0,
        description="Each explorer reserves this many of Ray's CPUs. At 0, explorers may outnumber the cores.",
    )

    @property
    def use_network(self) -> bool:
        """Whether explorers need the learner's weights."""
        return self.network_share > 0 or not self.supervised


class EvaluatorConfig(Settings):
    """The evaluator measures the newest weights on problems that training never sees."""

    problems: int = Field(
        default=100,
        ge=0,
        description="Each evaluation solves this many unseen problems, which are the same every time. At 0, there is "
        "no evaluator.",
    )
    interval_steps: int = Field(
        default=400, ge=1, description="The learner takes this many steps between two evaluations."
    )


class FaultsConfig(Settings):
    """These keys set how often the run saves, when it restarts a worker, and when it gives up."""

    checkpoint_seconds: float = Field(
        default=120,
        gt=0,
        description="A checkpoint and a snapshot of the replay buffer are saved at intervals of this many seconds.",
    )
    start_timeout_seconds: float = Field(
        default=300, gt=0, description="A worker that takes more than this many seconds to start is restarted."
    )
    call_timeout_seconds: float = Field(
        default=180, gt=0, description="A worker that does not answer a call within this many seconds is restarted."
    )
    stall_seconds: float = Field(
        default=900, gt=0, description="The run stops if the learner takes no step for this many seconds."
    )
    max_crashes: int = Field(
        default=8,
        ge=1,
        description="The run stops if one worker dies this many times with no work between, or the learner with no "
        "checkpoint between.",
    )


class MetricsConfig(Settings):
    """The run serves its metrics to Prometheus and writes them to `metrics.jsonl`."""

    host: str = Field(
        default="127.0.0.1", description="The Prometheus endpoint listens on this address. It has no password."
    )
    port: int | None = Field(
        default=None,
        ge=0,
        le=65535,
        description="The Prometheus endpoint listens on this port, and 0 means any free one. If it is unset, the port "
        "is 9464, or any if that is taken.",
    )
    interval_seconds: float = Field(
        default=5,
        gt=0,
        description="A line is added to `metrics.jsonl` at intervals of this many seconds. Rates and means cover one "
        "interval.",
    )


class DashboardConfig(Settings):
    """Ray's dashboard lists the workers and their logs."""

    port: int | None = Field(
        default=None,
        ge=0,
        le=65535,
        description="The dashboard of a local Ray listens on this port, and 0 means any free one. If it is unset, the "
        "port is 8265, or any if that is taken.",
    )


class RayConfig(Settings):
    """The run either starts a local Ray or joins a cluster."""

    address: str | None = Field(
        default=None,
        pattern=r"^[^/\s]+:\d{1,5}$",
        description="The run joins the Ray cluster at this HOST:PORT. If it is unset, the run starts a local Ray.",
    )
    token_file: str | None = Field(
        default=None,
        description="This file holds the token of the cluster at `ray.address`. If it is unset, Ray looks in its usual"
        " places.",
    )
    object_store_mib: int = Field(
        default=256,
        ge=80,
        description="A local Ray has an object store of this many MiB, which carries weights and batches between "
        "workers.",
    )


class Config(Settings):
    """A cluster file holds these keys and groups of keys."""

    language: str | None = Field(
        default=None,
        description="The run trains the built-in language of this name, unless `--language` is given. If both are "
        "unset, it trains the default language.",
    )
    options: dict[str, Any] = Field(
        default={}, description="These keys set the language's options. A flag wins over the key of its name."
    )
    mode: Literal["ray", "serial"] = Field(
        default="ray",
        description="With `ray`, each worker runs in a Ray actor. With `serial`, all take turns in one process, "
        "without Ray.",
    )
    seed: int = Field(
        default=0, ge=0, lt=2**63, description="The seed decides the initial weights and every training example."
    )
    model: dict[str, Any] = Field(
        default={}, description="These keys configure the language's network, and each network has its own."
    )
    explorers: ExplorersConfig = ExplorersConfig()
    replay: ReplayConfig = ReplayConfig()
    learner: LearnerConfig = LearnerConfig()
    schedule: ScheduleConfig = ScheduleConfig()
    evaluator: EvaluatorConfig = EvaluatorConfig()
    faults: FaultsConfig = FaultsConfig()
    metrics: MetricsConfig = MetricsConfig()
    dashboard: DashboardConfig = DashboardConfig()
    ray: RayConfig = RayConfig()
    _model_keys_from_file: frozenset[str] = PrivateAttr(default=frozenset())

    @property
    def model_keys_from_file(self) -> frozenset[str]:
        """The `model` keys that no override gave. Where a run starts from weights, their size replaces these."""
        return self._model_keys_from_file

    def with_model_keys_from_file(self, keys: Iterable[str]) -> Self:
        marked = self.model_copy()
        marked._model_keys_from_file = frozenset(keys)
        return marked

    @field_validator("language")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not NAME_PATTERN.fullmatch(name):
            raise ValueError(f"must be a language's name, not {name!r}; only --language can give a file")
        return name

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
