import pytest
import torch

from unrender.models.common.layers import Conv, mlp


@pytest.mark.parametrize(("stride", "dilation"), [(1, 1), (2, 1), (1, 2)])
def test_the_matrix_of_a_convolution_is_ordered_by_row_column_and_channel(stride, dilation):
    conv, picture = Conv(2, 1, stride, dilation), torch.arange(128.0).view(1, 2, 8, 8)
    with torch.no_grad():
        conv.weight.zero_()[0, (1 * 3 + 2) * 2 + 1] = 1  # the middle row, the right column, the second channel
    shifted = torch.nn.functional.pad(picture[:, 1:, :, dilation:], (0, dilation))
    assert torch.equal(conv(picture), shifted[:, :, ::stride, ::stride])


def test_an_mlp_has_the_tensor_names_that_stored_weights_use():
    shapes = {name: tuple(tensor.shape) for name, tensor in mlp(3, 5, 2).state_dict().items()}
    assert shapes == {"0.weight": (5, 3), "0.bias": (5,), "2.weight": (2, 5), "2.bias": (2,)}
