"""Fits a config to a machine: what goes where, how much memory it needs, and what stands in its way."""

from dataclasses import dataclass

from unrender.deploy.config import Config
from unrender.deploy.machine import Machine

# MiB that a process of each kind holds for itself, measured with the `drawing` language.
_RAY_MIB = 800
_BARE_MIB = 75
_TORCH_MIB = 230
_CPU_LEARNER_MIB = 550
_CUDA_LEARNER_MIB = 2500  # a guess, which covers the CUDA libraries
_MIB_PER_STATE_AND_MEGAWEIGHT = 12
_MAX_CPU_THREADS = 4
"""The default network is too small to use more."""


@dataclass(frozen=True)
class Part:
    name: str
    count: int
    where: str
    memory_mib: int
    """On the launching machine, for all `count` of them."""


@dataclass(frozen=True)
class Plan:
    """`config` has no size left unset."""

    config: Config
    machine: Machine
    parts: list[Part]
    obstacles: list[str]
    warnings: list[str]

    @property
    def memory_mib(self) -> int:
        return sum(part.memory_mib for part in self.parts)


def make_plan(config: Config, machine: Machine, weights: int) -> Plan:
    """`weights` is the number of the network's parameters."""
    config = _sized(config, machine)
    parts = _parts(config, weights)
    obstacles = [*_gpu_obstacles(config, machine), *_memory_obstacles(config, machine, parts)]
    warnings = []
    busy = (config.explorers.count or 1) + config.learner.ranks * (config.learner.threads or 1)
    if config.mode == "ray" and not config.ray.address and busy > machine.cores:
        warnings.append(f"{busy} busy threads will share {machine.cores} cores, so the run will be slower")
    return Plan(config, machine, parts, obstacles, warnings)


def _sized(config: Config, machine: Machine) -> Config:
    learner, serial = config.learner, config.mode == "serial"
    threads = learner.threads or 1  # a serial run must not depend on the machine
    if not learner.threads and not serial and learner.device == "cpu":
        threads = max(1, min(_MAX_CPU_THREADS, machine.cores // 2 // learner.ranks))
    # One explorer keeps up with one thread on a CPU. Idle ones still cost Ray's heartbeats.
    useful = threads * learner.ranks if learner.device == "cpu" else machine.cores
    explorers = config.explorers.count or (
        1 if serial else max(1, min(useful, machine.cores - threads * learner.ranks))
    )
    return config.model_copy(
        update={
            "learner": learner.model_copy(update={"threads": threads}),
            "explorers": config.explorers.model_copy(update={"count": explorers}),
        }
    )


def _parts(config: Config, weights: int) -> list[Part]:
    learner, replay, explorers = config.learner, config.replay, config.explorers.count or 1
    weights_mib = 4 * weights / 2**20
    with_network = _TORCH_MIB + 2 * weights_mib
    rank = 6 * weights_mib + (_CUDA_LEARNER_MIB if learner.device == "cuda" else _CPU_LEARNER_MIB)
    if learner.device == "cpu":
        states = learner.batch_size * learner.states_per_trace / learner.ranks
        rank += states * _MIB_PER_STATE_AND_MEGAWEIGHT * (weights / 1e6) ** 0.5
    stored = 0 if replay.url else 1.1 * replay.capacity_mib
    if config.mode == "serial":
        return [Part("all parts", 1, f"this process, learning on {learner.device}", round(rank + stored))]
    here, joined = "this machine", bool(config.ray.address)
    anywhere = "any node" if joined else here
    explorer = with_network if config.explorers.use_network else _BARE_MIB
    devices = "one GPU each" if learner.device == "cuda" else f"{learner.threads} CPU thread(s) each"
    parts = [
        Part("supervisor", 1, here, round(with_network)),
        Part("learner ranks", learner.ranks, f"{here}, {devices}", round(learner.ranks * rank)),
        Part("replay shards", replay.shards, "Redis", 0)
        if replay.url
        else Part("replay shards", replay.shards, here, round(replay.shards * _BARE_MIB + stored)),
        Part("explorers", explorers, anywhere, 0 if joined else round(explorers * explorer)),
    ]
    if config.evaluator.problems:
        parts.append(Part("evaluator", 1, here, round(with_network)))
    if not joined:
        parts.append(Part("Ray and its object store", 1, here, _RAY_MIB + config.ray.object_store_mib))
    return parts


def _gpu_obstacles(config: Config, machine: Machine) -> list[str]:
    ranks = config.learner.ranks
    if config.learner.device == "cpu" or machine.gpus >= ranks:
        return []
    found = machine.cuda_trouble or f"this machine has {machine.gpus}"
    fewer = f"--set learner.ranks={machine.gpus}, or " if machine.gpus else ""
    return [f"the learner needs {ranks} GPU(s), but {found}; use {fewer}--set learner.device=cpu"]


def _memory_obstacles(config: Config, machine: Machine, parts: list[Part]) -> list[str]:
    needed = sum(part.memory_mib for part in parts)
    if (short := needed - machine.memory_mib) <= 0:
        return []
    remedies = []
    for part in parts:
        if (
            part.name == "explorers"
            and (fitting := part.count * (part.memory_mib - short) // (part.memory_mib or 1)) > 0
        ):
            remedies.append(f"--set explorers.count={fitting}")
    if not config.replay.url and (room := int(config.replay.capacity_mib - short)) > 0:
        remedies.append(f"--set replay.capacity_mib={room}")
    remedy = " or ".join(remedies) or "--cluster local.yaml, with --set mode=serial if that is still too much"
    found = machine.memory_mib / 1024
    return [f"the run needs about {needed / 1024:.1f} GiB, but this machine has {found:.1f}; use {remedy}"]
