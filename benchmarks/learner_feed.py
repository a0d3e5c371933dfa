"""Compares the learner's speed under `local.yaml` with the same learner alone, fed ready batches from memory."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.runs import Run, verdict
from unrender.actors.launch import Launch
from unrender.deploy.cluster_file import load_config
from unrender.languages.registry import load_language
from unrender.learner.checkpoint import Checkpoints
from unrender.learner.learner import Learner
from unrender.learner.ranks import RankInfo
from unrender.learner.starting_point import starting_point
from unrender.replay.buffer import ReplayBuffer
from unrender.search.traces import guided_trace

_WARM_UP_SECONDS = 20
_READY_BATCHES = 40


def speed_from_memory(folder: Path, settings: list[str], seconds: float) -> float:
    """The states a second that the learner trains on when its batches are made beforehand."""
    language, rng = load_language("drawing"), np.random.default_rng(0)
    config = Launch(language, load_config("local.yaml", settings), folder).plan().config
    start = starting_point(language, config.model, 0, None, None)
    Checkpoints(folder).save(start)
    learner = Learner(language, config.learner, Checkpoints(folder), ReplayBuffer([]), RankInfo(0, folder, 1), 0, False)
    network, batches = start.model.network(language), []
    for _ in range(_READY_BATCHES):
        examples = [language.sample(rng) for _ in range(config.learner.batch_size)]
        traces = [guided_trace(language, example, config.explorers.simulations, rng) for example in examples]
        batches.append(network.batch(traces, config.learner.states_per_trace, rng))
    for batch in batches:
        learner.step(batch, 0.1)
    steps, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < seconds:
        learner.step(batches[steps % len(batches)], 0.1)
        steps += 1
    return steps * config.learner.batch_size * config.learner.states_per_trace / elapsed


def speed_in_a_run(folder: Path, settings: list[str], seconds: float) -> float:
    """The states a second that it trains on in a launch, after the warm-up."""
    with Run(folder, "local.yaml", *settings, minutes=(seconds + _WARM_UP_SECONDS) / 60) as run:
        if run.process.wait():
            raise SystemExit(run.output)
        lines = [line for line in run.lines()[:-1] if line["seconds_left"] <= seconds]
    for role in ("learner", "explorer"):
        print(f"the {role} waits {statistics.fmean(line['wait_share'][role] for line in lines[1:]):.0%} of the time")
    first, last = lines[0], lines[-1]
    return (last["learner_states_total"] - first["learner_states_total"]) / (last["time"] - first["time"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        before = speed_from_memory(Path(folder, "before"), options.set, options.seconds / 4)
        running = speed_in_a_run(Path(folder, "run"), options.set, options.seconds)
        after = speed_from_memory(Path(folder, "after"), options.set, options.seconds / 4)
    print(f"fed from memory: {before:.0f} states/s before the run, {after:.0f} after")
    share = 2 * running / (before + after)
    print(f"in the run: {running:.0f} states/s, which is {share:.0%}")
    verdict({"at least 80%": share >= 0.8})


if __name__ == "__main__":
    main()
