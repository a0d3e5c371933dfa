"""The copy of the learner's network that an explorer or the evaluator holds."""

from typing import TYPE_CHECKING

from unrender.contracts.language import Language

if TYPE_CHECKING:
    from unrender.models.model_file import Model
    from unrender.models.network import Network


class NetworkCopy:
    """It is empty until the first model arrives, and only then is torch imported."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self.network: Network | None = None
        self.step: int | None = None
        """The learner's step at which these weights were published."""

    def update(self, model: "Model") -> "Network":
        """Loads the model's weights, and returns the network, which is in evaluation mode."""
        if self.network is None:
            self.network = model.network(self._language).eval()
        else:
            self.network.load_weights(model.weights)
        self.step = model.steps
        return self.network
