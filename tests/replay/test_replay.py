"""The codec, snapshots and the limiter."""

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from unrender.replay import snapshot
from unrender.replay.codec import decode, encode
from unrender.replay.limiter import RateLimiter
from unrender.replay.shard import Record

from tests.support.helpers import traces
from unrender.contracts.problem import Example, Problem
from unrender.contracts.trace import Trace, Visit
from unrender.files import NewerFormatError
from unrender.languages.drawing.grammar import circle
from unrender.program.statements import Loop

RECORDS = [Record(bytes([number]) * 40, number) for number in range(1, 6)]


def test_traces_survive_the_codec_and_are_small(drawing):
    originals = traces(drawing, 40)
    for trace in originals:
        back = decode(encode(trace))
        assert (back.example.program, back.visits) == (trace.example.program, trace.visits)
        assert np.array_equal(back.example.problem.target, trace.example.problem.target)
    assert np.mean([len(encode(trace)) for trace in originals]) < 6000


def test_loops_wrong_calls_and_a_start_survive_the_codec():
    loop, wrong = Loop("translate", 3, (1, 0), (circle((1, 1), 1),)), circle((9, 9), 2)
    visits = (Visit((), (loop,)), Visit((loop,), ()), Visit((loop, wrong), None))
    back = decode(encode(Trace(Example(Problem(np.eye(2), np.ones((3, 1), bool)), (loop,)), visits)))
    assert back.visits == visits
    assert back.example.program == (loop,)
    assert back.example.problem.start.tolist() == [[True]] * 3


@given(st.data())
def test_a_damaged_snapshot_gives_only_records_that_are_whole(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("snapshot") / "shard"
    snapshot.write(path, RECORDS)
    content = bytearray(path.read_bytes())
    at = data.draw(st.integers(20, len(content) - 1))
    content[at:] = data.draw(st.sampled_from([b"", bytes([content[at] ^ 1]) + content[at + 1 :]]))
    path.write_bytes(content)
    kept = list(snapshot.read(path))
    assert kept == RECORDS[: len(kept)]
    assert len(kept) >= at // 52 - 1


def test_a_newer_snapshot_is_refused_not_passed_over(tmp_path):
    (tmp_path / "shard").write_bytes(msgpack.packb({"format_version": 99}))
    with pytest.raises(NewerFormatError, match="upgrade"):
        list(snapshot.read(tmp_path / "shard"))


@pytest.mark.parametrize("shards", [2, 7])
def test_another_number_of_shards_inherits_all_records(tmp_path, shards):
    for index, record in enumerate(RECORDS):
        snapshot.write(snapshot.path_of(tmp_path, index), [record])
    (tmp_path / "shard-0 copy.msgpack").touch()
    snapshot.regroup(tmp_path, shards)
    assert len(list(tmp_path.iterdir())) == shards + 1
    assert sorted(record for path in tmp_path.iterdir() for record in snapshot.read(path)) == RECORDS


@given(st.sampled_from([0.25, 1, 2, 8]), st.floats(0.02, 0.98))
def test_the_limiter_holds_back_whichever_side_is_ahead(ratio, explorers_speed):
    limiter, rng = RateLimiter(ratio, lead=64), np.random.default_rng(0)
    inserted = sampled = 0
    for explorers_turn in rng.random(2000) < explorers_speed:
        assert limiter.may_insert(0) or limiter.may_sample(8)
        if explorers_turn and limiter.may_insert(0):
            limiter.inserted(4)
            inserted += 4
        elif not explorers_turn and limiter.may_sample(8):
            limiter.sampled(8)
            sampled += 8
        assert 0 <= inserted - sampled / ratio <= 64 + 4
    assert sampled
