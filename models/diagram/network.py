"""Joins the `diagram` network's batches, modules and policy."""

from collections.abc import Mapping, Sequence

import numpy as np
from torch import Tensor

from unrender.arrays import Array
from unrender.contracts.guide import Guide
from unrender.contracts.language import Learning
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Example, Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.models.common.scores import detached, summed_loss
from unrender.models.common.tensors import as_tensors
from unrender.models.diagram.batches import FINE_UNIT, DiagramBatches
from unrender.models.diagram.config import DiagramConfig
from unrender.models.diagram.guide import DiagramGuide, matched_candidates
from unrender.models.diagram.migration import migrated, with_idle_blocks
from unrender.models.diagram.modules.chooser import Chooser
from unrender.models.diagram.modules.end_classifier import EndClassifier
from unrender.models.diagram.modules.map_encoder import MapEncoder
from unrender.models.diagram.modules.node_classifier import NodeClassifier
from unrender.models.diagram.modules.torch_inference import DiagramTorchInference
from unrender.models.diagram.policy import begin_episode
from unrender.models.footprint import Footprint
from unrender.models.network import Batch, InferenceFunction, Losses, Network, Weights

_GUIDE_SHARES = {"maps": 0.0, "all": 1 / 16, "choices": 1.0}
"""While the maps learn, few pictures are searched, since a whole one costs as much as a dozen crops."""
_NO_PICTURE = np.zeros((0, 0), np.uint8)
_MEASURED_CROP = 224
"""The side of the crops on which the footprint was measured."""


class DiagramNetwork(Network):
    """It learns no OOF. A wrong node or edge only lowers the probability of the program that holds it."""

    Config = DiagramConfig
    training_keys = ("crop", "trains")
    growing_keys = ("blocks",)
    batch_needs_weights = False
    config: DiagramConfig

    def __init__(self, language: Learning, config: DiagramConfig) -> None:
        super().__init__(language, config)
        # These four names begin the tensor names in model files, checkpoints and optimizer state, so they must stay.
        self.mapper = MapEncoder(config.width, config.blocks)
        self.looker = NodeClassifier()
        self.chooser = Chooser()
        self.end_classifier = EndClassifier()
        self.inference = DiagramTorchInference(self.mapper, self.looker, self.end_classifier, self.chooser)
        self._batches = DiagramBatches(language, config)
        self._has_chooser = config.trains != "maps"

    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        return as_tensors(self._batches.batch(traces, states_per_trace, rng))

    def forward(self, batch: Batch) -> Losses:
        batch = {name: _widened(name, tensor) for name, tensor in batch.items()}
        heads = self.mapper.scores(batch) | self.looker.scores(batch) | self.end_classifier.scores(batch)
        heads |= self.chooser.scores(batch)
        # Maps with no candidate may leave the batch without a head, and the loss must still have a gradient.
        zero = 0 * self.chooser.get_parameter("node.0.bias").sum()
        return Losses(summed_loss(heads, start=zero) / batch["states"], detached(heads))

    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        return begin_episode(self.inference, problem)

    def inference_functions(self) -> dict[str, InferenceFunction]:
        return self.inference.functions()

    @classmethod
    def guide_share(cls, config: DiagramConfig) -> float:
        return _GUIDE_SHARES[config.trains]

    def guide(self, example: Example, rng: np.random.Generator) -> Guide:
        candidates = matched_candidates(self.inference, example)
        if self.config.trains == "choices":  # only the maps learn from the picture, which is most of a trace's size
            example = example._replace(problem=Problem(_NO_PICTURE))
        return DiagramGuide(self.inference, example, candidates, rng)

    def footprint(self) -> Footprint:
        area = (self.config.crop / _MEASURED_CROP) ** 2
        return Footprint(
            explorer_mib=85,
            explorer_with_network_mib=240,
            data_mib=100,  # the ground truth of hdBPMN's train writers, and the cache of their pictures
            batcher_mib=230,
            rank_mib=350,
            batch_mib_per_state=0.4 * area,
            activation_mib_per_state=10 * area,
        )

    def hidden_matrices(self) -> list[Tensor]:
        return self.mapper.hidden_matrices() + self.looker.hidden_matrices() + self.end_classifier.hidden_matrices()

    def weights(self) -> Weights:
        """Leaves out a chooser that is untrained: one that was not loaded, in a run that trains only the maps."""
        return {name: array for name, array in super().weights().items() if self._has_chooser or not _is_chooser(name)}

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        """Also takes the first stored weights. Keeps its own chooser if the weights have none."""
        weights = migrated(weights, super().weights())
        if any(map(_is_chooser, weights)):
            self._has_chooser = True
        else:
            weights = {**{name: array for name, array in super().weights().items() if _is_chooser(name)}, **weights}
        super().load_weights(weights)

    def grow_from(self, smaller: Network) -> None:
        self.load_weights(with_idle_blocks(smaller.weights(), self.weights()))


def _widened(name: str, tensor: Tensor) -> Tensor:
    """A batch travels to the device in small types, and its real numbers become float32 there."""
    if name in ("fine", "fine_weights"):
        return tensor.float() / FINE_UNIT
    return tensor.float() if tensor.is_floating_point() else tensor


def _is_chooser(tensor_name: str) -> bool:
    return tensor_name.startswith("chooser.")
