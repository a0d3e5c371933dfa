import os
from unittest import mock

import pytest
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

from unrender.learner.config import LearnerConfig
from unrender.learner.ranks import RankInfo, data_parallel


@pytest.fixture(autouse=True)
def own_process_group():
    with mock.patch.dict(os.environ):
        os.environ.pop("NCCL_CUMEM_HOST_ENABLE", None)
        yield
    if distributed.is_initialized():
        distributed.destroy_process_group()


def single_rank(rendezvous_file, force_ddp=True):
    return data_parallel(nn.Linear(1, 1), LearnerConfig(force_ddp=force_ddp), RankInfo(0, rendezvous_file, 60))


def test_a_single_rank_goes_through_ddp_only_if_forced_to(tmp_path):
    assert isinstance(single_rank(tmp_path / "plain", force_ddp=False), nn.Linear)
    for start in ("first", "second"):
        assert isinstance(single_rank(tmp_path / start), DistributedDataParallel)


@pytest.mark.parametrize(("given", "used"), [({}, "0"), ({"NCCL_CUMEM_HOST_ENABLE": "1"}, "1")])
def test_nccl_avoids_cumem_host_memory_unless_the_user_asks_for_it(tmp_path, given, used):
    os.environ.update(given)
    single_rank(tmp_path / "rendezvous")
    assert os.environ["NCCL_CUMEM_HOST_ENABLE"] == used
