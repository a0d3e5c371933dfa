"""Fits a config to a machine: what goes where, how much memory it needs, and what stands in its way."""

from dataclasses import dataclass

from unrender.deploy.config import Config
from unrender.deploy.machine import Machine

# MiB that a process of each kind holds for itself, measured with the `drawing` language.
_RAY_MIB = 800
_WITHOUT_TORCH_MIB = 75
_WITH_TORCH_MIB = 230
_CPU_LEARNER_MIB = 550
_CUDA_LEARNER_MIB = 2500  # a guess, which covers the CUDA libraries
_ACTIVATION_MIB_PER_STATE = 12
"""For a network of a million parameters. It grows with the square root of their number."""
_MAX_CPU_THREADS = 4
"""The default network is too small to use more."""
_EXPLORERS = "explorers"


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
    """The config with `learner.threads` and `explorers.count` filled in."""
    machine: Machine
    parts: list[PlanRow]
    obstacles: list[str]
    """Reasons why the run cannot start on this machine, each with a remedy."""
    warnings: list[str]

    @property
    def memory_mib(self) -> int:
        return sum(part.memory_mib for part in self.parts)


def make_plan(config: Config, machine: Machine, parameter_count: int) -> Plan:
    """`parameter_count` is the size of the network, from which memory is estimated."""
    config = _sized_to_machine(config, machine)
    parts = _parts(config, parameter_count)
    obstacles = [*_gpu_obstacles(config, machine), *_memory_obstacles(config, machine, parts)]
    warnings = []
    busy_threads = (config.explorers.count or 1) + config.learner.ranks * (config.learner.threads or 1)
    if config.mode == "ray" and not config.ray.address and busy_threads > machine.cores:
        warnings.append(f"{busy_threads} busy threads will share {machine.cores} cores, so the run will be slower")
    return Plan(config, machine, parts, obstacles, warnings)


def _sized_to_machine(config: Config, machine: Machine) -> Config:
    """Fills in the learner's threads and the number of explorers, where the config leaves them unset."""
    learner, serial = config.learner, config.mode == "serial"
    threads = learner.threads or 1  # a serial run must not depend on the machine
    if not learner.threads and not serial and learner.device == "cpu":
        threads = max(1, min(_MAX_CPU_THREADS, machine.cores // 2 // learner.ranks))
    # One explorer keeps up with one thread on a CPU. Idle ones still cost Ray's heartbeats.
    useful_explorers = threads * learner.ranks if learner.device == "cpu" else machine.cores
    free_cores = machine.cores - threads * learner.ranks
    explorers = config.explorers.count or (1 if serial else max(1, min(useful_explorers, free_cores)))
    return config.model_copy(
        update={
            "learner": learner.model_copy(update={"threads": threads}),
            "explorers": config.explorers.model_copy(update={"count": explorers}),
        }
    )


def _parts(config: Config, parameter_count: int) -> list[PlanRow]:
    learner, replay, explorers = config.learner, config.replay, config.explorers.count or 1
    weights_mib = 4 * parameter_count / 2**20
    with_network_mib = _WITH_TORCH_MIB + 2 * weights_mib
    rank_mib = 6 * weights_mib + (_CUDA_LEARNER_MIB if learner.device == "cuda" else _CPU_LEARNER_MIB)
    if learner.device == "cpu":
        states = learner.batch_size * learner.states_per_trace / learner.ranks
        rank_mib += states * _ACTIVATION_MIB_PER_STATE * (parameter_count / 1e6) ** 0.5
    traces_mib = 0 if replay.url else 1.1 * replay.capacity_mib
    if config.mode == "serial":
        return [PlanRow("all parts", 1, f"this process, learning on {learner.device}", round(rank_mib + traces_mib))]
    here, on_cluster = "this machine", bool(config.ray.address)
    shards_mib = 0 if replay.url else replay.shards * _WITHOUT_TORCH_MIB + traces_mib
    explorer_mib = with_network_mib if config.explorers.use_network else _WITHOUT_TORCH_MIB
    explorers_mib = 0 if on_cluster else explorers * explorer_mib
    devices = "one GPU each" if learner.device == "cuda" else f"{learner.threads} CPU thread(s) each"
    parts = [
        PlanRow("supervisor", 1, here, round(with_network_mib)),
        PlanRow("learner ranks", learner.ranks, f"{here}, {devices}", round(learner.ranks * rank_mib)),
        PlanRow("replay shards", replay.shards, "Redis" if replay.url else here, round(shards_mib)),
        PlanRow(_EXPLORERS, explorers, "any node" if on_cluster else here, round(explorers_mib)),
    ]
    if config.evaluator.problems:
        parts.append(PlanRow("evaluator", 1, here, round(with_network_mib)))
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
    if (missing_mib := needed_mib - machine.memory_mib) <= 0:
        return []
    remedies = []
    for part in parts:
        if part.name == _EXPLORERS and part.memory_mib:
            count_that_fits = part.count * (part.memory_mib - missing_mib) // part.memory_mib
            if count_that_fits > 0:
                remedies.append(f"--set explorers.count={count_that_fits}")
    if not config.replay.url and (capacity_that_fits := int(config.replay.capacity_mib - missing_mib)) > 0:
        remedies.append(f"--set replay.capacity_mib={capacity_that_fits}")
    remedy = " or ".join(remedies) or "--cluster local.yaml, with --set mode=serial if that is still too much"
    needed_gib, found_gib = needed_mib / 1024, machine.memory_mib / 1024
    return [f"the run needs about {needed_gib:.1f} GiB, but this machine has {found_gib:.1f}; use {remedy}"]
