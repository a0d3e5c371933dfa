import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import torch

from tests.support.helpers import TINY_MODEL, same_arrays, traces
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.deploy.cluster_file import load_config
from unrender.languages.drawing.grammar import circle, line
from unrender.languages.drawing.language import Drawing
from unrender.learner.checkpoint import Checkpoints, Progress
from unrender.learner.config import LearnerConfig
from unrender.learner.learner import Learner
from unrender.learner.ranks import RankInfo
from unrender.learner.starting_point import starting_point
from unrender.models.network import build_network
from unrender.replay.buffer import ReplayBuffer
from unrender.replay.codec import encode
from unrender.replay.memory import MemoryShard
from unrender.replay.shard import Record

ARROW_HEAD = "function_line.head_arrow.scores.0.weight"


@pytest.fixture
def initial_weights(drawing, tmp_path):
    checkpoint = starting_point(drawing, TINY_MODEL, 0, None, None)
    Checkpoints(tmp_path).save(checkpoint)
    return checkpoint.model.weights


def make_learner(folder, rank=0, shards=(), **config):
    rank_info, replay = RankInfo(rank, folder / "rendezvous", timeout_seconds=60), ReplayBuffer(shards)
    return Learner(Drawing(), LearnerConfig(**config), Checkpoints(folder), replay, rank_info, seed=0, prefetch=False)


def batch_of(some_traces):
    return build_network(Drawing(), TINY_MODEL).batch(some_traces, 1, np.random.default_rng(0))


def train_on(folder, rank, ranks, programs):
    """Returns the weights after three steps on the first state of each program."""
    learner = make_learner(folder, rank, ranks=ranks, precision="fp32")
    examples = [Example(Problem(Drawing().execute(program)), program) for program in programs]
    batch = batch_of([Trace(example, (Visit((), example.program),)) for example in examples])
    for _ in range(3):
        learner.step(batch, 1.0)
    assert learner.train([1.0], publish=False).steps == 0  # with nothing in the buffer, no rank waits for another
    return learner.model().weights


def test_two_ranks_make_the_same_update_as_one_process(tmp_path, initial_weights):
    """The first rank sees no line, so its heads for arrow and dash get no gradient. Neither sees a rectangle."""
    halves = [
        [(circle((3, 3), 1),), (circle((8, 8), 2), circle((3, 12), 1))],
        [(line((1, 1), (9, 4), arrow=True),), (line((2, 9), (2, 3), solid=False), circle((9, 9), 1))],
    ]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        first, second = pool.map(train_on, [tmp_path] * 2, [0, 1], [2, 2], halves)
    alone = train_on(tmp_path, 0, 1, halves[0] + halves[1])
    assert same_arrays(first, second)
    for name, before in initial_weights.items():
        update = alone[name] - before
        assert np.linalg.norm(first[name] - alone[name]) <= 0.01 * np.linalg.norm(update), name
    assert not np.array_equal(first[ARROW_HEAD], initial_weights[ARROW_HEAD])


def test_a_head_with_no_example_stays_as_it_is(tmp_path, initial_weights):
    weights = train_on(tmp_path, 0, 1, [(circle((3, 3), 1),)])
    assert np.array_equal(weights[ARROW_HEAD], initial_weights[ARROW_HEAD])


def test_a_checkpoint_resumes_weights_and_optimizer_exactly(drawing, tmp_path, initial_weights):
    batches = [batch_of(traces(drawing, 8, seed)) for seed in range(4)]
    first = make_learner(tmp_path)
    for batch in batches[:2]:
        first.step(batch, 1.0)
    first.save(Progress("run", step=2))
    resumed = make_learner(tmp_path)
    for batch in batches[2:]:
        first.step(batch, 1.0)
        resumed.step(batch, 1.0)
    assert same_arrays(first.model().weights, resumed.model().weights)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_mixed_precision_learns_as_full_precision_does(drawing, tmp_path, initial_weights, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    fixed, losses = batch_of(traces(drawing, 4)), {}
    for precision in ("fp32", "bf16"):
        learner = make_learner(tmp_path, device=device, precision=precision)
        losses[precision] = [float(learner.step(fixed, 1.0).total) for _ in range(12)]
    assert losses["bf16"] == pytest.approx(losses["fp32"], rel=0.1)
    assert losses["bf16"] != losses["fp32"]
    assert losses["bf16"][-1] < 0.95 * losses["bf16"][0]


def test_each_rank_samples_traces_of_its_own(drawing, tmp_path, initial_weights):
    shard = MemoryShard(10**6, tmp_path / "shard")
    shard.push([Record(encode(trace), 1) for trace in traces(drawing, 8)])
    learners = [make_learner(tmp_path, rank, shards=[shard], batch_size=2) for rank in (0, 0, 1)]
    first, first_again, second = (learner.train([1.0], publish=False).loss for learner in learners)
    assert first == first_again != second


def test_the_large_network_keeps_a_step_on_its_device(drawing):
    """This checks the GPU path with no GPU.

    On the meta device, a tensor left on the CPU is an error, and so is reading a value, which would stall a GPU.
    """
    network = build_network(drawing, load_config("dual-3090.yaml").model).to("meta")
    batch = network.batch(traces(drawing, 16), 2, np.random.default_rng(0))
    losses = network({name: tensor.to("meta") for name, tensor in batch.items()})
    losses.total.backward()
    assert {tensor.device for tensor in (losses.total, *losses.heads.values())} == {torch.device("meta")}
    assert network.target.layers[0].weight.grad is not None
