import numpy as np

from unrender.models.common.tensors import as_tensors


def test_arrays_become_tensors_without_a_copy():
    array = np.zeros(3, np.uint8)
    as_tensors({"canvas": array})["canvas"][1] = 7
    assert array.tolist() == [0, 7, 0]
