"""All that the policy and the guide ask of the weights: six functions from arrays to arrays."""

from typing import NamedTuple, Protocol

from unrender.arrays import Array


class EncoderOutput(NamedTuple):
    """The maps of one picture, as float32 [row, column, channel]. `channels.py` says which are probabilities."""

    fine: Array
    coarse: Array
    backward: Array
    """The complements of the `FORWARD` channels, for mirror images. Subtracting from 1 would lose the small ones."""


class DiagramInference(Protocol):
    """Arguments are never changed, and may have any memory layout. The caller may change what is returned."""

    def encode(self, planes: Array) -> EncoderOutput:
        """Runs the map encoder on uint8 [row, column, plane], whose sides are multiples of `DEEPEST_CELL`."""

    def classify_nodes(self, patches: Array, log_sizes: Array) -> Array:
        """Runs the node classifier on the fields of `Patches`, and returns [node, output]."""

    def classify_ends(self, patches: Array) -> Array:
        """From uint8 [end, row, column] to the probability [end, class] of each of `END_CLASSES`."""

    def node_probabilities(self, features: Array) -> Array:
        """From [candidate, feature] to [candidate, 2]: that the program does not lack the node, and that it does."""

    def edge_probabilities(self, features: Array, allowed: Array) -> Array:
        """From [candidate, direction, feature] and bool [candidate, kind] to [candidate, kind]. See `edge_kinds.py`."""

    def node_values(self, features: Array) -> Array:
        """From [node, feature] to [node]: the log-probability that the node and its edges are right."""
