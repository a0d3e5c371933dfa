import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unrender.files import NewerFormatError
from unrender.replay import snapshot
from unrender.replay.shard import Record

RECORDS = [Record(bytes([number]) * 40, number) for number in range(1, 6)]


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


def test_a_save_removes_what_a_killed_one_left_but_not_another_shards(tmp_path):
    for name in (".shard-1.msgpack.partial", ".shard-1.msgpack.x2_k.partial", ".shard-10.msgpack.x2_k.partial"):
        (tmp_path / name).touch()
    snapshot.write(snapshot.path_of(tmp_path, 1), RECORDS)
    assert {path.name for path in tmp_path.iterdir()} == {"shard-1.msgpack", ".shard-10.msgpack.x2_k.partial"}


def test_a_newer_snapshot_is_refused_not_passed_over(tmp_path):
    (tmp_path / "shard").write_bytes(msgpack.packb({"format_version": 99}))
    with pytest.raises(NewerFormatError, match="upgrade"):
        list(snapshot.read(tmp_path / "shard"))


@pytest.mark.parametrize("shards", [2, 7])
def test_another_number_of_shards_inherits_all_records(tmp_path, shards):
    for index, record in enumerate(RECORDS):
        snapshot.write(snapshot.path_of(tmp_path, index), [record])
    (tmp_path / "shard-0 copy.msgpack").touch()
    snapshot.reshard(tmp_path, shards)
    assert len(list(tmp_path.iterdir())) == shards + 1
    assert sorted(record for path in tmp_path.iterdir() for record in snapshot.read(path)) == RECORDS
