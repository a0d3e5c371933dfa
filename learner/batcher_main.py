"""The program that a batcher process runs. `batcher_process.py` starts it, and is the other end of its socket.

Each message is one pickle. The rank sends the language with the network's config, and is answered with None once the
network is built. Then it sends encoded traces with a random state, and is answered with the layout of their batch,
which is in the batch file by then. Any answer may be an `UnrenderError` instead.
"""

import gc
import os
import pickle
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

import cv2
import torch

from unrender.contracts.blame import blaming
from unrender.errors import UnrenderError
from unrender.learner.batch_file import write_batch
from unrender.learner.batcher import make_batch
from unrender.models.network import build_network

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    _title, socket_descriptor, file_descriptor = sys.argv[1:]
    threading.Thread(target=_exit_with_the_rank, daemon=True).start()
    with suppress(OSError):
        Path("/proc/self/comm").write_text("batcher")  # the name that `top` shows
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    with socket.socket(fileno=int(socket_descriptor)) as rank, suppress(EOFError, ConnectionError):
        try:
            _serve(rank, int(file_descriptor))
        except UnrenderError as error:
            rank.sendall(pickle.dumps(UnrenderError(str(error))))


def _serve(rank: socket.socket, batch_file: int) -> None:
    requests = rank.makefile("rb")
    language, model_keys, states_per_trace = pickle.load(requests)
    network = build_network(language, model_keys)
    # Decoded traces are many small tuples, which would set off the garbage collector many times in each batch.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    rank.sendall(pickle.dumps(None))
    while True:
        records, rng = pickle.load(requests)
        torch.default_generator.manual_seed(int(rng.integers(2**63)))  # a user's network may draw its noise from torch
        with blaming(language, "a batch", passing=UnrenderError):
            layout = write_batch(batch_file, make_batch(network, records, states_per_trace, rng) or {})
        rank.sendall(pickle.dumps(layout))


def _exit_with_the_rank() -> None:
    """Ends this process even in the middle of a batch. The rank holds the other end of its input, and never writes."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
