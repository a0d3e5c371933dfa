from torch import nn

from unrender.models.common.layers import Conv
from unrender.models.common.muon import muon_matrices

LAYERS = nn.ModuleDict(
    {
        "narrow_conv": Conv(1, 32),
        "conv": Conv(16, 16),
        "torch_conv": nn.Conv2d(32, 32, 3),
        "embedding": nn.Embedding(32, 32),
        "linear": nn.Linear(16, 32),
        "output": nn.Linear(32, 15),
    }
)


def chosen(**rules):
    matrices = set(muon_matrices(LAYERS, **rules))
    return [name.removesuffix(".weight") for name, tensor in LAYERS.named_parameters() if tensor in matrices]


def test_muon_gets_the_wide_matrices_of_linear_layers_and_convolutions():
    assert chosen() == ["conv", "linear"]


def test_each_kind_of_layer_has_its_own_minimum():
    assert chosen(min_linear_side=17, min_conv_side=1) == ["narrow_conv", "conv"]


def test_layers_can_be_left_out():
    assert chosen(min_linear_side=1, leave_out=[LAYERS["linear"]]) == ["conv", "output"]
