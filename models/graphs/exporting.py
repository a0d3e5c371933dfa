"""Makes the ONNX graphs of a network from its torch modules."""

import logging
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from onnxscript import opset18
from torch import Tensor, nn

from unrender.models.graphs.schema import restricted
from unrender.models.network import InferenceFunction, Network

_log = logging.getLogger(__name__)
_PREFIX = "network."


def export_graphs(network: Network, stored: Collection[str]) -> dict[str, bytes]:
    """A graph for each of the network's `inference_functions`, which takes the `stored` weights as inputs.

    It gives none if they leave a weight unused, since solving with them would then drop a part of the model.
    """
    graphs, unused = {}, set(stored)
    for name, function in network.inference_functions().items():
        with _quiet():
            program = _traced(network, function)
            graph = program.model.graph
            for weight in stored:
                if (value := graph.initializers.pop(_PREFIX + weight, None)) and value.uses():
                    value.name, value.const_value = weight, None
                    graph.inputs.append(value)
                    unused.discard(weight)
            program.optimize()  # only now, or it would fold the weights into constants
        graphs[name] = restricted(program.model_proto.SerializeToString())
    if unused:
        _log.warning("this model runs only in the full install, since no ONNX graph uses its %s", min(unused))
        return {}
    return graphs


class _Function(nn.Module):
    """The exporter takes a module, and names each weight by its path from there."""

    def __init__(self, network: Network, function: Callable[..., Any]) -> None:
        super().__init__()
        self.network = network
        self._function = function

    def forward(self, *inputs: Tensor) -> Any:
        return self._function(*inputs)


def _traced(network: Network, function: InferenceFunction) -> Any:
    free = dict.fromkeys(function.free_axes, torch.export.Dim.DYNAMIC)
    return torch.onnx.export(
        _Function(network, function.compute).eval(),
        function.examples,
        dynamic_shapes=(tuple(free for _ in function.examples),),
        opset_version=opset18.version,
        custom_translation_table={torch.ops.aten.sigmoid.default: _sigmoid},
        optimize=False,
        verbose=False,
    )


def _sigmoid(logits: Any) -> Any:
    """ONNX Runtime's own is exact only to 1e-7, and so loses the small probabilities."""
    one: Any = opset18.Constant(value_float=1.0)
    return opset18.Reciprocal(opset18.Add(opset18.Exp(opset18.Neg(logits)), one))


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of its own internals, and of libraries that no network here uses."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)
