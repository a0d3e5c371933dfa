# mypy: ignore-errors
"""Makes batches as the release a5940b9 does. It runs against a clone of that release, so it uses that one's names.

For each line of its input it makes one batch, and prints the CPU seconds that it took.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
import torch

from unrender.actors.explorer import Explorer
from unrender.deploy.cluster_file import load_config
from unrender.languages.registry import load_language
from unrender.learner.feed import Feed
from unrender.models.model_file import load_model
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.memory import MemoryShard


def main() -> None:
    name, traces, *settings = sys.argv[1:]
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    language, config = load_language(name), load_config("dual-3090.yaml", settings)
    model = load_model(Path("models", "weights", f"{name}.safetensors"))
    if "trains" in model.config:  # the shipped weights name their last run's value, and a new run has the default
        model.config.pop("trains")
        model.config.pop("crop", None)
    replay = ReplayBuffer([MemoryShard(1 << 30, Path("no-snapshot"))])
    Explorer(language, config.explorers, replay, 0).explore(range(int(traces)), model)
    feed = Feed(model.network(language), replay, config.learner, np.random.default_rng(0))
    for _ in sys.stdin:
        started = time.process_time()
        feed.next()
        print(time.process_time() - started, flush=True)


if __name__ == "__main__":
    main()
