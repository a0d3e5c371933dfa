"""The base of all the baselines' networks."""

from torch import Tensor

from benchmarks.rivals.encoders import BaselineConfig, BaselineEncoder
from unrender.contracts.language import Learning
from unrender.models.common.muon import muon_matrices
from unrender.models.network import Network


class BaselineNetwork(Network):
    """It has an encoder for that many `pictures`: 1 for the target alone, or 2 for the target and the canvas."""

    def __init__(self, language: Learning, config: BaselineConfig, pictures: int) -> None:
        super().__init__(language, config)
        self.encoder = BaselineEncoder(language, config, pictures)

    def hidden_matrices(self) -> list[Tensor]:
        """Muon trains every `Conv`, as in the default network, but no head of 16 options, such as a coordinate."""
        return muon_matrices(self, min_linear_side=17, min_conv_side=1)
