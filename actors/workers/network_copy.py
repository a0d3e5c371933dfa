"""The copy of the network that an explorer or the evaluator holds."""

from typing import TYPE_CHECKING

from unrender.contracts.language import Language

if TYPE_CHECKING:
    from unrender.models.model_file import Model
    from unrender.models.network import Network


class NetworkCopy:
    """Its version is the learner's step. Torch is imported only when the first model arrives."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.network: Network | None = None
        self.version: int | None = None

    def update(self, model: "Model") -> "Network":
        if self.network is None:
            self.network = model.network(self._language).eval()
        else:
            self.network.load_weights(model.weights)
        self.version = model.steps
        return self.network
