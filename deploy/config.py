"""The schema of a cluster file. The reference of keys in the docs is generated from the descriptions."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from unrender.deploy.adapt_config import AdaptConfig
from unrender.languages.language_file import NAME_PATTERN
from unrender.learner.config import RATE_KEYS, LearnerConfig, ScheduleConfig
from unrender.replay.config import ReplayConfig
from unrender.settings import Settings


class ExplorersConfig(Settings):
    """Explorers sample examples and turn them into traces to train on."""

    count: int | None = Field(
        default=None, ge=1, le=5000, description="The number of explorers. If unset, it is chosen from the cores."
    )
    traces_per_call: int = Field(default=16, ge=1, description="Examples handed to an explorer at a time.")
    simulations: int = Field(default=2, ge=1, description="Orders of a program that the guided search follows.")
    network_share: float = Field(
        default=0,
        ge=0,
        le=1,
        description="The share of examples on which an explorer also follows the network, which teaches it OOF and "
        "gives a value its attempts. At 0 it needs no torch, unless the network has a `guide`.",
    )
    supervised: bool = Field(
        default=True,
        description="If false, training uses what the network's search finds, and not the examples' programs.",
    )
    search_simulations: int = Field(
        default=16, ge=1, description="Simulations of that search, and of the search for a value's attempts."
    )
    search_depth: int | None = Field(
        default=None, ge=1, description="Its longest program. If unset, the language's limit."
    )
    mistake_priority: int = Field(
        default=4, ge=1, le=1000, description="The sampling weight of a trace with a mistake; others have 1."
    )
    data: str | None = Field(default=None, description="A folder of labelled inputs to train on as well.")
    data_share: float = Field(
        default=0.5, gt=0, le=1, description="The share of examples that come from `explorers.data`."
    )
    max_weight_age_steps: int = Field(default=100, ge=1, description="No call starts with weights older than this.")
    cpus: float = Field(
        default=0, ge=0, description="Ray CPUs reserved by each explorer. At 0, explorers may outnumber the cores."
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
        description="Unseen problems to solve, the same each time. With 0 and no folder, there is no evaluator.",
    )
    data: str | None = Field(default=None, description="A folder of inputs to score on as well. `--validate` sets it.")
    interval_steps: int = Field(default=400, ge=1, description="Steps between two evaluations.")


class FaultsConfig(Settings):
    """These keys set how often the run saves, when it restarts a worker, and when it gives up."""

    checkpoint_seconds: float = Field(
        default=120, gt=0, description="The time between checkpoints, each with a snapshot of replay."
    )
    keep_checkpoints: int = Field(
        default=3, ge=2, description="How many of the newest checkpoints stay. Finished and best weights stay as well."
    )
    start_timeout_seconds: float = Field(
        default=300, gt=0, description="A worker that takes longer to start is restarted."
    )
    call_timeout_seconds: float = Field(
        default=180, gt=0, description="A worker that takes longer to answer is restarted."
    )
    stall_seconds: float = Field(default=900, gt=0, description="The run stops after this long with no learner step.")
    max_crashes: int = Field(
        default=8,
        ge=1,
        description="The run stops when a worker dies this often, starting or at work, with no work finished between, "
        "or the learner with no checkpoint between.",
    )


class MetricsConfig(Settings):
    """The run serves its metrics to Prometheus and writes them to `metrics.jsonl`."""

    host: str = Field(default="127.0.0.1", description="The address of the Prometheus endpoint, which has no password.")
    port: int | None = Field(
        default=None, ge=0, le=65535, description="Its port; 0 takes any. If unset, 9464, or any if that is taken."
    )
    interval_seconds: float = Field(default=5, gt=0, description="The time between lines of `metrics.jsonl`.")
    tensorboard: bool = Field(default=True, description="Whether the run also writes TensorBoard files.")


class DashboardConfig(Settings):
    """Ray's dashboard lists the workers and their logs."""

    port: int | None = Field(
        default=None,
        ge=0,
        le=65535,
        description="The port of a local Ray's dashboard; 0 takes any. If unset, 8265, or any if that is taken.",
    )


class RayConfig(Settings):
    """The run either starts a local Ray or joins a cluster."""

    address: str | None = Field(
        default=None,
        pattern=r"^[^/\s]+:\d{1,5}$",
        description="HOST:PORT of a cluster to join. If unset, a local Ray is started.",
    )
    token_file: str | None = Field(
        default=None, description="That cluster's token. If unset, Ray looks in its usual places."
    )
    object_store_mib: int = Field(default=256, ge=80, description="The size of a local Ray's object store.")


class KeySources(NamedTuple):
    """What a launch needs to know about where a config's values came from."""

    model_keys_from_file: frozenset[str] = frozenset()
    """The `model` keys that no override gave. Where a run starts from weights, their size replaces these."""
    exact_rates: frozenset[str] = frozenset()
    """The `learner` rates that `learner.fine_tuning_share` does not apply to."""
    given_keys: frozenset[str] = frozenset()
    """The dotted keys of the overrides, and of a cluster file that is not built in."""


class Config(Settings):
    """A cluster file holds these keys and groups of keys."""

    language: str | None = Field(
        default=None, description="The built-in language to train, unless `--language` is given."
    )
    options: dict[str, Any] = Field(default={}, description="The language's options. A flag wins over its key.")
    mode: Literal["ray", "serial"] = Field(
        default="ray", description="`serial` runs all workers in one process, without Ray."
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="Decides the initial weights and every example.")
    model: dict[str, Any] = Field(default={}, description="The keys of the language's network.")
    explorers: ExplorersConfig = ExplorersConfig()
    adapt: AdaptConfig = AdaptConfig()
    replay: ReplayConfig = ReplayConfig()
    learner: LearnerConfig = LearnerConfig()
    schedule: ScheduleConfig = ScheduleConfig()
    evaluator: EvaluatorConfig = EvaluatorConfig()
    faults: FaultsConfig = FaultsConfig()
    metrics: MetricsConfig = MetricsConfig()
    dashboard: DashboardConfig = DashboardConfig()
    ray: RayConfig = RayConfig()
    _sources: KeySources = PrivateAttr(default=KeySources())

    @property
    def model_keys_from_file(self) -> frozenset[str]:
        return self._sources.model_keys_from_file

    def is_given(self, key: str) -> bool:
        """Whether the user set this dotted key, and not a default or a built-in file."""
        return key in self._sources.given_keys or key.startswith("options.")

    def with_sources(self, sources: KeySources) -> Self:
        marked = self.model_copy()
        marked._sources = sources
        return marked

    def for_fine_tuning(self) -> Self:
        """Returns the config with the learning rates of a run that starts from trained weights."""
        factor = self.learner.new_data_factor if self.adapt.folder or self.explorers.data else 1
        share = min(1, factor * self.learner.fine_tuning_share)
        lowered = RATE_KEYS - self._sources.exact_rates
        rates = {key: float(f"{share * getattr(self.learner, key):.12g}") for key in lowered}
        return self.model_copy(update={"learner": self.learner.model_copy(update={**rates, "fine_tuning_share": 1.0})})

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
