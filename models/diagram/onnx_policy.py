"""The `diagram` policy on a model's ONNX graphs, which needs no torch."""

from collections.abc import Mapping, Sequence

from unrender.arrays import Array
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Problem, Reflection
from unrender.models.diagram.inference import EncoderOutput
from unrender.models.diagram.policy import begin_episode
from unrender.models.graphs.sessions import Session


class DiagramOnnxInference:
    """Implements `DiagramInference` with the graphs that were exported from `DiagramTorchInference.functions`."""

    def __init__(self, graphs: Mapping[str, bytes], weights: Mapping[str, Array]) -> None:
        self._encode = Session("encode", graphs, weights)
        self._classify_nodes = Session("classify_nodes", graphs, weights)
        self._classify_ends = Session("classify_ends", graphs, weights)
        self._node_probabilities = Session("node_probabilities", graphs, weights)
        self._edge_probabilities = Session("edge_probabilities", graphs, weights)
        self._node_values = Session("node_values", graphs, weights)

    def encode(self, planes: Array) -> EncoderOutput:
        return EncoderOutput(*self._encode(planes))

    def classify_nodes(self, patches: Array, log_sizes: Array) -> Array:
        return self._classify_nodes(patches, log_sizes)[0]

    def classify_ends(self, patches: Array) -> Array:
        return self._classify_ends(patches)[0]

    def node_probabilities(self, features: Array) -> Array:
        return self._node_probabilities(features)[0]

    def edge_probabilities(self, features: Array, allowed: Array) -> Array:
        return self._edge_probabilities(features, allowed)[0]

    def node_values(self, features: Array) -> Array:
        return self._node_values(features)[0]


class DiagramOnnxPolicy:
    def __init__(self, graphs: Mapping[str, bytes], weights: Mapping[str, Array]) -> None:
        self.inference = DiagramOnnxInference(graphs, weights)

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return begin_episode(self.inference, problem)
