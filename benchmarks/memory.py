"""Measures what each kind of worker holds for a language, in real Ray workers, and the bytes of a trace and a batch.

These are the figures of a network's `footprint`, which it prints beside them. Memory is what a process holds for
itself, without the libraries' code, which all processes share. It needs Linux.
"""

import argparse
import re
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from unrender.actors.backends.backend import WorkerSpec
from unrender.actors.backends.ray.session import ray_session
from unrender.actors.workers.explorer import Explorer
from unrender.contracts.language import Language
from unrender.deploy.cluster_file import load_config
from unrender.deploy.config import Config
from unrender.languages.registry import BUILT_IN, load_language
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import decode
from unrender.replay.memory import MemoryShard

if TYPE_CHECKING:
    from unrender.models.model_file import Model

_TRACES = 32
_TIMEOUT_SECONDS = 900


def _status_mib(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+) kB", Path("/proc/self/status").read_text())[0]) / 1024


def _held_mib() -> float:
    return _status_mib("RssAnon")


def _peak_mib() -> float:
    return _status_mib("VmHWM") - _status_mib("RssFile") - _status_mib("RssShmem")


class Probe:
    """Does the work of one role after another, and reports the memory of its process."""

    def __init__(self, language: Language, config: Config) -> None:
        self._language = language
        self._config = config

    def explore(self, model: object) -> tuple[float, list[bytes]]:
        """Returns the memory and the traces. With a model, it follows the network on a quarter of the examples."""
        shard = MemoryShard(2**30, Path("no snapshot"))
        config = self._config.explorers.model_copy(update={"network_share": 0.25})
        Explorer(self._language, config, ReplayBuffer([shard]), seed=0).explore(range(_TRACES), model)  # type: ignore[arg-type]
        return _held_mib(), shard.sample([(index + 0.5) / _TRACES for index in range(_TRACES)])

    def learn(self, records: list[bytes]) -> dict[str, float]:
        """Makes batches of two sizes, and then takes the gradient of each."""
        from unrender.models.network import build_network

        network, rng = build_network(self._language, self._config.model), np.random.default_rng(0)
        states_per_trace = self._config.learner.states_per_trace
        small, large = (network.batch([*map(decode, records[:count])], states_per_trace, rng) for count in (4, 16))
        batch_mib = sum(tensor.nbytes for tensor in large.values()) / 2**20
        batcher_mib, peaks = _held_mib() - batch_mib, []
        for batch in (small, large):
            network(batch).total.backward()
            peaks.append(_peak_mib())
        millions = sum(parameter.numel() for parameter in network.parameters()) / 1e6
        per_state_mib = (peaks[1] - peaks[0]) / (12 * states_per_trace)
        return {
            "batcher_mib": batcher_mib,
            "rank_mib": peaks[0] - 4 * states_per_trace * per_state_mib,
            "batch_mib_per_state": batch_mib / (16 * states_per_trace),
            "activation_mib_per_state": per_state_mib / millions**0.5,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", action="append", help="A built-in name or a .py file. By default, all built-in.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="Overrides local.yaml.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ray_session(load_config("local.yaml"), Path(folder), cores=2):
        for name in options.language or BUILT_IN:
            _report(load_language(name), options.set)


def _explorers_model(language: Language) -> "Model":
    """The shipped weights, if there are any, without the value that a fresh network lacks."""
    from unrender.learner.starting_point import starting_point

    if language.name not in BUILT_IN:
        return starting_point(language, {}, 0, None, None).model
    shipped = Path(__file__).parents[1] / "models" / "weights" / f"{language.name}.safetensors"
    return starting_point(language, {"value_width": 0}, 0, None, shipped).model


def _report(language: Language, overrides: list[str]) -> None:
    from unrender.actors.backends.ray.backend import RayBackend

    config = load_config("local.yaml", overrides, language)
    if config.explorers.data:
        language = language.with_data(Path(config.explorers.data).absolute(), config.explorers.data_share)
    model = _explorers_model(language)
    spec = WorkerSpec("explorer", 0, partial(Probe, language, config))
    figures = {}
    explorer = RayBackend().start(spec)
    figures["explorer_mib"], _ = explorer.call(Probe.explore, None).result(_TIMEOUT_SECONDS)
    held_mib, records = explorer.call(Probe.explore, model).result(_TIMEOUT_SECONDS)
    figures["explorer_with_network_mib"] = held_mib - 2 * sum(array.nbytes for array in model.weights.values()) / 2**20
    explorer.stop()
    rank = RayBackend().start(WorkerSpec("learner", 0, spec.build))
    figures |= rank.call(Probe.learn, records).result(_TIMEOUT_SECONDS)
    rank.stop()
    trace_bytes = np.mean([len(record) for record in records])
    print(f"{language.name}: a trace has {trace_bytes:,.0f} bytes, so 100 MiB hold {100 * 2**20 / trace_bytes:,.0f}")
    declared = model.network(language).footprint()
    for field, value in figures.items():
        print(f"  {field:28}{value:9.3f}, declared {getattr(declared, field):g}", flush=True)


if __name__ == "__main__":
    main()
