"""A trained model as one file: weights, with the name of their language and the config of their network."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unrender.contracts.language import Learning
from unrender.errors import UnrenderError
from unrender.models.network import Network, Weights, build_network
from unrender.models.tensor_file import read_tensors, write_tensors

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Model:
    language: str
    """The language's name."""
    config: dict[str, Any]
    """The `model` keys that the network is built from."""
    weights: Weights
    steps: int
    """Learner steps in the run that made it."""

    def fields(self) -> dict[str, str]:
        """All but the weights, as the metadata of a model file or a checkpoint."""
        return {"language": self.language, "model_config": json.dumps(self.config), "steps": str(self.steps)}

    @classmethod
    def from_fields(cls, weights: Weights, fields: dict[str, str]) -> "Model":
        return cls(fields["language"], json.loads(fields["model_config"]), weights, int(fields["steps"]))

    def network(self, language: Learning) -> Network:
        """Builds the network and loads the weights. Raises `UnrenderError` if they are not for this language."""
        if language.name != self.language:
            raise UnrenderError(f"the model is for the {self.language} language, not for {language.name}")
        network = build_network(language, self.config)
        try:
            network.load_weights(self.weights)
        except RuntimeError as error:
            cause = str(error).splitlines()[-1].strip()
            raise UnrenderError(
                f"the weights do not fit the network of {language.name}; if its functions or its canvas have "
                f"changed, train it again in a new --run-dir ({cause})"
            ) from None
        return network


def save_model(path: Path, model: Model) -> None:
    write_tensors(path, "model", FORMAT_VERSION, model.weights, model.fields())


def load_model(path: Path) -> Model:
    return Model.from_fields(*read_tensors(path, "model", FORMAT_VERSION))
