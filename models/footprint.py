"""What training a network costs in memory, from which a run is planned."""

from typing import NamedTuple


class Footprint(NamedTuple):
    """MiB that a Ray worker holds for itself, apart from weights. `python -m benchmarks.memory` measures them.

    A network declares them with some margin. The defaults are those of the default network, on small pictures.
    """

    explorer_mib: float = 70
    """An explorer that has no network, and so no torch."""
    explorer_with_network_mib: float = 240
    """An explorer that follows the network, or the evaluator."""
    data_mib: float = 0
    """What `explorers.data` adds to each explorer."""
    batcher_mib: float = 200
    """A batcher, without its batches."""
    rank_mib: float = 500
    """A rank on the CPU, without batches and activations."""
    batch_mib_per_state: float = 0.06
    activation_mib_per_state: float = 10
    """For a network of a million parameters on the CPU. It grows with the square root of their number."""
