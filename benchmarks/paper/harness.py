"""What the experiments share: training for equal CPU time, their flags, and a folder of results that resumes."""

import argparse
import io
import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from matplotlib.figure import Figure
from unrender.actors.workers.explorer import Explorer
from unrender.deploy.cluster_file import load_config
from unrender.deploy.config import Config
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.learner import Learner
from unrender.learner.ranks import RankInfo
from unrender.learner.schedule import Schedule
from unrender.learner.starting_point import starting_point
from unrender.models.model_file import FORMAT_VERSION, Model
from unrender.models.network import Network, Weights
from unrender.models.tensor_file import read_tensors, write_tensors
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.limiter import RateLimiter
from unrender.replay.memory import MemoryShard

from unrender.contracts.language import Language
from unrender.files import write_atomically

T = TypeVar("T")
_REPORTS = 8


class Trained(NamedTuple):
    """`network` is in eval mode. `examples` counts those made, which are the first of the seed's training stream."""

    network: Network
    states: int
    examples: int

    @property
    def parameters(self) -> int:
        return sum(each.numel() for each in self.network.parameters())


def train(
    language: Language, settings: Sequence[str], minutes: float, seed: int, weights: Weights | None = None
) -> Trained:
    """Runs an explorer, a shard and the learner in turn on one thread, for `minutes` of this process's CPU time.

    `settings` are KEY=VALUE overrides of `local.yaml`. With `schedule.steps` it is repeatable, and may end sooner.
    """
    config = load_config("local.yaml", [*settings, "learner.threads=1"])
    start = starting_point(language, config.model, seed, None, None)
    if weights is not None:
        start = replace(start, model=replace(start.model, weights=weights))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (checkpoints := Checkpoints(folder)).save(start)
        shard = MemoryShard(config.replay.shard_bytes * config.replay.shards, folder / "shard")
        replay = ReplayBuffer([shard])
        learner = Learner(language, config.learner, checkpoints, replay, RankInfo(0, folder, 0), seed, prefetch=False)
    steps, examples = _take_turns(Explorer(language, config.explorers, replay, seed), shard, learner, config, minutes)
    states = steps * config.learner.batch_size * config.learner.states_per_trace
    return Trained(learner.model().network(language).eval(), states, examples)


def _take_turns(
    explorer: Explorer, shard: MemoryShard, learner: Learner, config: Config, minutes: float
) -> tuple[int, int]:
    """Gives the steps taken and the examples made."""
    schedule = Schedule(config.schedule, minutes, trained=0, planned=0)
    batch_size, per_call = config.learner.batch_size, config.explorers.traces_per_call
    limiter = RateLimiter(config.replay.samples_per_insert, lead=batch_size / config.replay.samples_per_insert)
    step = examples = reports = 0
    losses: list[float] = []
    handed_at, started = -config.explorers.max_weight_age_steps, time.process_time()
    while schedule.steps_left(step, seconds := time.process_time() - started):
        stats = shard.stats()
        filled = stats.records >= config.replay.min_traces or stats.evicted
        if filled and limiter.may_sample(batch_size):
            losses.append(learner.train([schedule.rate(step, seconds)], publish=False).loss)
            limiter.sampled(batch_size)
            step += 1
        else:
            if config.explorers.use_network and step - handed_at >= config.explorers.max_weight_age_steps:
                explorer.receive(learner.model())
                handed_at = step
            limiter.inserted(explorer.explore(range(examples, examples + per_call), None).traces)
            examples += per_call
            if not filled:
                limiter.forgive()
        if losses and (due := int(_REPORTS * (time.process_time() - started) / (60 * minutes))) > reports:
            print(f"  {seconds:4.0f} s, step {step}: loss {sum(losses) / len(losses):.3f}", file=sys.stderr, flush=True)
            reports, losses = due, []
    return step, examples


def flags(description: str | None, minutes: float = 4) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--minutes", type=float, default=minutes, help="CPU time to train each model")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/paper"), help="for the table, the plot and the cache")
    return parser


class Experiment:
    """Writes NAME.md and NAME.png into `out`, and keeps finished work under NAME/ by row, budget and seed.

    Nothing else is in the key, so delete that folder after changing a model.
    """

    def __init__(self, name: str, out: Path, minutes: float, seed: int) -> None:
        torch.set_num_threads(1)
        self.minutes = minutes
        self.seed = seed
        self._stem = out / name

    def cached(self, row: str, measure: Callable[[], T]) -> T:
        """What `measure` gives, after a trip through JSON."""
        if not (path := self._path(row, "json")).exists():
            write_atomically(path, json.dumps(measure()).encode())
        return json.loads(path.read_text())

    def trained(self, row: str, language: Language, settings: Sequence[str] = ()) -> Trained:
        return self.kept(row, language, lambda: train(language, settings, self.minutes, self.seed))

    def kept(self, row: str, language: Language, training: Callable[[], Trained]) -> Trained:
        """For a model that takes more than one call of `train`."""
        if not (path := self._path(row, "safetensors")).exists():
            print(f"training {row}", file=sys.stderr, flush=True)
            network, states, examples = training()
            model = Model(language.name, network.config.model_dump(), network.weights(), 0)
            counts = {"counts": json.dumps([states, examples])}
            write_tensors(path, "model", FORMAT_VERSION, model.weights, model.fields() | counts)
        weights, fields = read_tensors(path, "model", FORMAT_VERSION)
        return Trained(Model.from_fields(weights, fields).network(language).eval(), *json.loads(fields["counts"]))

    def write_table(self, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> None:
        """Also prints it."""
        text = markdown_table(header, rows) + (f"\n{note}\n" if note else "")
        write_atomically(self._stem.with_suffix(".md"), text.encode())
        print(text)

    def save_plot(self, figure: Figure) -> None:
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=100)
        write_atomically(self._stem.with_suffix(".png"), file.getvalue())

    def _path(self, row: str, suffix: str) -> Path:
        name = re.sub(r"\W+", "-", row.lower()).strip("-")
        return self._stem / f"{name}.{self.minutes:g}min.seed{self.seed}.{suffix}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:], ""])
