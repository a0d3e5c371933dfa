import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import torch
from unrender.learner.checkpoint import Checkpoints, Progress
from unrender.learner.config import LearnerConfig, ScheduleConfig
from unrender.learner.learner import Learner
from unrender.learner.ranks import RankInfo
from unrender.learner.schedule import Schedule
from unrender.learner.starting_point import starting_point
from unrender.models.network import build_network
from unrender.replay.buffer import ReplayBuffer

from tests.support.helpers import TINY_MODEL, same_arrays, traces
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.languages.drawing.grammar import circle, line
from unrender.languages.drawing.language import Drawing

ARROW_HEAD = "function_line.head_arrow.scores.0.weight"


@pytest.fixture
def start(drawing, tmp_path):
    checkpoint = starting_point(drawing, TINY_MODEL, 0, None, None)
    Checkpoints(tmp_path).save(checkpoint)
    return checkpoint.model.weights


def learner(folder, rank=0, **config):
    rank_info = RankInfo(rank, folder / "meeting", 60)
    return Learner(
        Drawing(), LearnerConfig(**config), Checkpoints(folder), ReplayBuffer([]), rank_info, 0, prefetch=False
    )


def batch(some):
    return build_network(Drawing(), TINY_MODEL).batch(some, 1, np.random.default_rng(0))


def train_on(folder, rank, ranks, programs):
    each = learner(folder, rank, ranks=ranks, precision="fp32")
    some = [Trace(Example(Problem(Drawing().execute(calls)), calls), (Visit((), calls),)) for calls in programs]
    for _ in range(3):
        each.step(batch(some), 1.0)
    assert each.train([1.0], publish=False).steps == 0  # with nothing in the buffer, no rank waits for another
    return each.model().weights


def test_two_ranks_make_the_same_update_as_one_process(tmp_path, start):
    """The first rank sees no line, so its heads for arrow and dash get no gradient. Neither sees a rectangle."""
    halves = [
        [(circle((3, 3), 1),), (circle((8, 8), 2), circle((3, 12), 1))],
        [(line((1, 1), (9, 4), arrow=True),), (line((2, 9), (2, 3), solid=False), circle((9, 9), 1))],
    ]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        first, second = pool.map(train_on, [tmp_path] * 2, [0, 1], [2, 2], halves)
    alone = train_on(tmp_path, 0, 1, halves[0] + halves[1])
    assert same_arrays(first, second)
    for name, before in start.items():
        update = alone[name] - before
        assert np.linalg.norm(first[name] - alone[name]) <= 0.01 * np.linalg.norm(update), name
    assert not np.array_equal(first[ARROW_HEAD], start[ARROW_HEAD])


def test_a_head_with_no_example_stays_as_it_is(tmp_path, start):
    weights = train_on(tmp_path, 0, 1, [(circle((3, 3), 1),)])
    assert np.array_equal(weights[ARROW_HEAD], start[ARROW_HEAD])


def test_a_checkpoint_resumes_weights_and_optimizer_exactly(drawing, tmp_path, start):
    batches = [batch(traces(drawing, 8, seed)) for seed in range(4)]
    first = learner(tmp_path)
    for each in batches[:2]:
        first.step(each, 1.0)
    first.save(Progress("run", step=2))
    resumed = learner(tmp_path)
    for each in batches[2:]:
        first.step(each, 1.0)
        resumed.step(each, 1.0)
    assert same_arrays(first.model().weights, resumed.model().weights)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_mixed_precision_learns_as_full_precision_does(drawing, tmp_path, start, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    fixed, losses = batch(traces(drawing, 4)), {}
    for precision in ("fp32", "bf16"):
        each = learner(tmp_path, device=device, precision=precision)
        losses[precision] = [float(each.step(fixed, 1.0).total) for _ in range(12)]
    assert losses["bf16"] == pytest.approx(losses["fp32"], rel=0.1)
    assert losses["bf16"] != losses["fp32"]
    assert losses["bf16"][-1] < 0.95 * losses["bf16"][0]


def test_the_rate_warms_up_holds_and_decays():
    schedule = Schedule(ScheduleConfig(steps=100, warmup_steps=9, decay_share=0.5), None, 0, 0)
    assert [schedule.rate(step, 0) for step in (0, 9, 50, 75, 100)] == pytest.approx([0.1, 1, 1, 0.5, 0])
    assert schedule.steps_left(97, 1e6) == 3


@pytest.mark.parametrize(
    ("configured", "minutes", "trained", "planned", "left", "now_planned"),
    [
        (None, 10, 0, 0, 600, 600),
        (None, None, 0, 0, 600, 600),
        (None, 2, 240, 600, 120, 600),  # a resume continues the schedule
        (None, None, 240, 600, 360, 600),
        (None, 10, 240, 600, 600, 840),  # or extends it
        (60, 10, 0, 0, 600, 3600),
        (60, None, 600, 3600, 3000, 3600),
        (60, None, 3600, 3600, 0, 3600),
    ],
)
def test_a_launch_trains_for_its_minutes_within_the_plan(configured, minutes, trained, planned, left, now_planned):
    schedule = Schedule(ScheduleConfig(minutes=configured), minutes, trained, planned)
    assert (schedule.seconds_left(1, trained), schedule.planned) == (left, now_planned)
