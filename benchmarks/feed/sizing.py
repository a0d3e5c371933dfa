"""Works out how many explorers and batchers two GPUs need, and whether `dual-3090.yaml` has that many."""

import math

from torch.utils.flop_counter import FlopCounterMode

from unrender.deploy.config import Config
from unrender.models.network import Batch, Network

# With no measured speed, a GPU's step is guessed from these two. `python -m benchmarks.gpu` measures it.
_GPU_FLOPS = 15e12
"""About a fifth of an RTX 3090's peak in bf16, since the networks' layers are narrow."""
_STEP_OVERHEAD_SECONDS = 0.05
"""For launching kernels, averaging gradients and the optimizer."""


def count_flops(network: Network, batch: Batch) -> int:
    """The floating-point operations of a forward and a backward pass."""
    with FlopCounterMode(display=False) as counter:
        network(batch).total.backward()
    return counter.get_total_flops()


def report_sizing(
    config: Config, explorer_seconds: float, batcher_seconds: float, flops: float, gpu_speed: float | None
) -> dict[str, bool]:
    """Prints the sizes and returns the check. Costs are for one trace, and `gpu_speed` is in traces a second."""
    learner, explorers, batchers = config.learner, config.explorers.count or 1, config.learner.batchers or 0
    traces = learner.batch_size // learner.ranks
    speed = gpu_speed or traces / (_STEP_OVERHEAD_SECONDS + traces * flops / _GPU_FLOPS)
    guess = f"a guess from {flops / 1e9:.1f} GFLOP a trace at {_GPU_FLOPS / 1e12:.0f} TFLOP/s"
    source = "as given" if gpu_speed else f"{guess}, and {_STEP_OVERHEAD_SECONDS} s a step"
    explorer_seconds *= learner.ranks / config.replay.samples_per_insert  # for each trace that one GPU trains on
    needed_explorers, needed_batchers = math.ceil(speed * explorer_seconds), math.ceil(speed * batcher_seconds)
    fastest = min(explorers / explorer_seconds, max(1, batchers) / batcher_seconds)
    print(f"  a GPU that trains on {speed:,.0f} traces a second ({source}):")
    print(
        f"    {learner.ranks} of them need {needed_explorers} explorers, and {needed_batchers} batchers each, "
        f"on {needed_explorers + learner.ranks * (needed_batchers + 1)} cores like this one"
    )
    print(f"    the file has {explorers} and {batchers}, enough for up to {fastest:,.0f} traces a second")
    return {"the file has enough explorers and batchers": needed_explorers <= explorers and needed_batchers <= batchers}
