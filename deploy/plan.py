"""Fits a config to a machine: what goes where, how much memory it needs, and what stands in its way."""

from dataclasses import dataclass
from typing import NamedTuple

from unrender.deploy.config import Config
from unrender.deploy.machine import Machine
from unrender.learner.feed import BATCHES_AHEAD
from unrender.models.network import Network

MEMORY_SHARE = 0.92
"""A run may plan for this share of the machine's memory. Ray kills workers once 95% is in use, by any process."""
# MiB that do not depend on the language. Those that do are in the network's `footprint`.
_RAY_MIB = 800
_SHARD_MIB = 60
_CUDA_LIBRARIES_MIB = 2000  # a guess
_BATCHES_IN_A_RANK = BATCHES_AHEAD + 2
"""Those in its queue, the one that is trained on, and one on its way."""
_BATCHES_IN_A_BATCHER = 4
"""A batch's rows, the batch, its copy in shared memory, and the rank's copy that waits for room in the queue."""
_MAX_CPU_THREADS = 4
"""The default network is too small to use more."""
_MAX_DEFAULT_BATCHERS = 8
_EXPLORERS, _BATCHERS = "explorers", "batchers"


@dataclass(frozen=True)
class PlanRow:
    """One kind of process in the run, as `unrender train --dry-run` lists it."""

    name: str
    count: int
    where: str
    memory_mib: int
    """On the launching machine, for all `count` of them."""


@dataclass(frozen=True)
class Plan:
    config: Config
    """The config with `learner.threads`, `learner.batchers` and `explorers.count` filled in."""
    machine: Machine
    parts: list[PlanRow]
    obstacles: list[str]
    """Reasons why the run cannot start on this machine, each with a remedy."""
    warnings: list[str]

    @property
    def memory_mib(self) -> int:
        return sum(part.memory_mib for part in self.parts)


def make_plan(config: Config, machine: Machine, network: Network) -> Plan:
    """`network` is the one that the run trains. Its size and its `footprint` give the memory."""
    warnings = []
    if config.learner.batchers and network.batch_needs_weights:
        warnings.append("learner.batchers is ignored, since the network does not set `batch_needs_weights = False`")
    config = _sized_to_machine(config, machine, network)
    parts = _parts(config, network)
    obstacles = [*_gpu_obstacles(config, machine), *_memory_obstacles(config, machine, parts)]
    learner = config.learner
    busy_threads = sum(config.adapt.split(config.explorers.count or 1)) + learner.ranks * (
        (learner.threads or 1) + (learner.batchers or 0)
    )
    if config.mode == "ray" and not config.ray.address and busy_threads > machine.cores:
        warnings.append(f"{busy_threads} busy threads will share {machine.cores} cores, so the run will be slower")
    return Plan(config, machine, parts, obstacles, warnings)


def _sized_to_machine(config: Config, machine: Machine, network: Network) -> Config:
    """Fills in the learner's threads and the numbers of batchers and explorers, where the config leaves them unset."""
    learner, serial = config.learner, config.mode == "serial"
    threads = learner.threads or 1  # a serial run must not depend on the machine
    if not learner.threads and not serial and learner.device == "cpu":
        threads = max(1, min(_MAX_CPU_THREADS, machine.cores // 2 // learner.ranks))
    # One explorer keeps up with one thread on a CPU. Idle ones still cost Ray's heartbeats.
    useful_explorers = threads * learner.ranks if learner.device == "cpu" else machine.cores
    free_cores = machine.cores - threads * learner.ranks
    if serial or network.batch_needs_weights:
        batchers = 0
    elif learner.batchers is not None:
        batchers = learner.batchers
    elif learner.device == "cpu":  # a step takes far longer than its batch, so one helps only if it has a core
        batchers = int(free_cores - (config.explorers.count or useful_explorers) >= learner.ranks)
    else:  # making the batches costs about as much as making the traces
        batchers = max(0, min(_MAX_DEFAULT_BATCHERS, free_cores // 2 // learner.ranks))
    free_cores -= batchers * learner.ranks
    explorers = config.explorers.count or (1 if serial else max(1, min(useful_explorers, free_cores)))
    return config.model_copy(
        update={
            "learner": learner.model_copy(update={"threads": threads, "batchers": batchers}),
            "explorers": config.explorers.model_copy(update={"count": explorers}),
        }
    )


class _ProcessMemory(NamedTuple):
    """MiB for one process of each kind."""

    explorer: float
    evaluator: float
    batcher: float
    rank: float


def _process_memory(config: Config, network: Network) -> _ProcessMemory:
    learner, footprint = config.learner, network.footprint()
    parameter_count = sum(parameter.numel() for parameter in network.parameters())
    weights_mib = 4 * parameter_count / 2**20
    states = learner.batch_size * learner.states_per_trace / learner.ranks
    batch_mib = states * footprint.batch_mib_per_state
    rank_mib = footprint.rank_mib + 6 * weights_mib + _BATCHES_IN_A_RANK * batch_mib
    if learner.device == "cpu":
        rank_mib += states * footprint.activation_mib_per_state * (parameter_count / 1e6) ** 0.5
    else:
        rank_mib += _CUDA_LIBRARIES_MIB
    with_network_mib = footprint.explorer_with_network_mib + 2 * weights_mib
    has_network = config.explorers.use_network or network.guide_share(network.config) > 0
    explorer_mib = with_network_mib if has_network else footprint.explorer_mib
    return _ProcessMemory(
        explorer=explorer_mib + (footprint.data_mib if config.explorers.data else 0),
        evaluator=with_network_mib,
        batcher=footprint.batcher_mib + weights_mib + _BATCHES_IN_A_BATCHER * batch_mib,
        rank=rank_mib,
    )


def _parts(config: Config, network: Network) -> list[PlanRow]:
    learner, replay, mib = config.learner, config.replay, _process_memory(config, network)
    traces_mib = 0 if replay.url else 1.1 * replay.capacity_mib
    if config.mode == "serial":
        return [PlanRow("all parts", 1, f"this process, learning on {learner.device}", round(mib.rank + traces_mib))]
    explorers, solvers = config.adapt.split(config.explorers.count or 1)
    batchers = learner.ranks * (learner.batchers or 0)
    here, on_cluster = "this machine", bool(config.ray.address)
    shards_mib = 0 if replay.url else replay.shards * _SHARD_MIB + traces_mib
    explorers_mib = 0 if on_cluster else explorers * mib.explorer + solvers * mib.evaluator
    devices = "one GPU each" if learner.device == "cuda" else f"{learner.threads} CPU thread(s) each"
    batching = f"{here}, {learner.batchers} for each rank" if batchers else "each rank makes its own batches"
    parts = [
        PlanRow("supervisor", 1, here, round(mib.evaluator)),
        PlanRow("learner ranks", learner.ranks, f"{here}, {devices}", round(learner.ranks * mib.rank)),
        PlanRow(_BATCHERS, batchers, batching, round(batchers * mib.batcher)),
        PlanRow("replay shards", replay.shards, "Redis" if replay.url else here, round(shards_mib)),
        PlanRow(_EXPLORERS, explorers + solvers, "any node" if on_cluster else here, round(explorers_mib)),
    ]
    if config.evaluator.problems or config.evaluator.data:
        parts.append(PlanRow("evaluator", 1, here, round(mib.evaluator)))
    if not on_cluster:
        parts.append(PlanRow("Ray and its object store", 1, here, _RAY_MIB + config.ray.object_store_mib))
    return parts


def _gpu_obstacles(config: Config, machine: Machine) -> list[str]:
    ranks = config.learner.ranks
    if config.learner.device == "cpu" or machine.gpus >= ranks:
        return []
    found = machine.cuda_problem or f"this machine has {machine.gpus}"
    fewer = f"--set learner.ranks={machine.gpus}, or " if machine.gpus else ""
    return [f"the learner needs {ranks} GPU(s), but {found}; use {fewer}--set learner.device=cpu"]


def _memory_obstacles(config: Config, machine: Machine, parts: list[PlanRow]) -> list[str]:
    needed_mib = sum(part.memory_mib for part in parts)
    allowed_mib = int(MEMORY_SHARE * machine.memory_mib)
    if (missing_mib := needed_mib - allowed_mib) <= 0:
        return []
    remedies, rows = [], {part.name: part for part in parts}
    if (explorers := _count_that_fits(rows.get(_EXPLORERS), missing_mib)) > 0:
        remedies.append(f"--set explorers.count={explorers}")
    if (batchers := _count_that_fits(rows.get(_BATCHERS), missing_mib)) >= 0:
        remedies.append(f"--set learner.batchers={batchers // config.learner.ranks}")
    if not config.replay.url and (capacity_that_fits := int(config.replay.capacity_mib - missing_mib)) > 0:
        remedies.append(f"--set replay.capacity_mib={capacity_that_fits}")
    remedy = " or ".join(remedies) or "--cluster local.yaml, with --set mode=serial if that is still too much"
    return [
        f"the run needs about {needed_mib / 1024:.1f} GiB, but may take only {allowed_mib / 1024:.1f}, which is "
        f"{MEMORY_SHARE:.0%} of this machine's memory; use {remedy}"
    ]


def _count_that_fits(part: PlanRow | None, missing_mib: int) -> int:
    """How many of its processes may stay if the others must free that much. It is negative if they cannot."""
    return part.count * (part.memory_mib - missing_mib) // part.memory_mib if part and part.memory_mib else -1
