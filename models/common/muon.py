"""Chooses the weights that Muon trains, for `Network.hidden_matrices`."""

from collections.abc import Collection

from torch import Tensor, nn

from unrender.models.common.layers import Conv


def muon_matrices(
    module: nn.Module, *, min_linear_side: int = 16, min_conv_side: int = 16, leave_out: Collection[nn.Module] = ()
) -> list[Tensor]:
    """The weights of the module's `nn.Linear` and `Conv` layers, except those of the layers in `leave_out`.

    Muon suits the layers between hidden features, and not a network's inputs and outputs. Those are usually narrow,
    so a matrix is also left out if it has fewer rows or columns than the minimum for its kind of layer.
    """
    return [
        layer.weight
        for layer in module.modules()
        if isinstance(layer, nn.Linear | Conv)
        and layer not in leave_out
        and min(layer.weight.shape) >= (min_conv_side if isinstance(layer, Conv) else min_linear_side)
    ]
