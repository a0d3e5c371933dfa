import os

import pytest
import torch

from unrender.learner.batch_file import BatchReader, create_batch_file, write_batch


@pytest.mark.parametrize("has_memfd", [True, False])
def test_any_tensors_come_back_equal_and_outlast_the_next_batch(monkeypatch, has_memfd):
    if not has_memfd:
        monkeypatch.delattr(os, "memfd_create", raising=False)
    numbers = torch.arange(24).reshape(2, 3, 4)
    batch = {
        "odd length": torch.tensor([True, False, True]),
        "scalar": torch.tensor(2.5),
        "empty": torch.zeros(0, 3),
        "transposed": numbers.transpose(0, 2),
        "one of many": numbers[1:, 1, 1],
        "unknown to numpy": numbers.bfloat16(),
        "with a gradient": torch.ones(2, requires_grad=True),
    }
    descriptor = create_batch_file()
    reader = BatchReader(descriptor, pin_memory=False)
    assert reader.read(write_batch(descriptor, {"small": torch.tensor(1)})) == {"small": 1}
    received = reader.read(write_batch(descriptor, batch))
    size = os.fstat(descriptor).st_size
    write_batch(descriptor, {"next": torch.zeros(size, dtype=torch.uint8)})
    assert os.fstat(descriptor).st_size == size
    os.close(descriptor)
    torch.testing.assert_close(received, batch, rtol=0, atol=0)
