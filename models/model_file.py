"""A trained model as one file: weights, with the name of their language and the config of their network.

Reading one needs no torch.
"""

import base64
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unrender.arrays import Array
from unrender.contracts.language import Learning
from unrender.errors import UnrenderError
from unrender.models.tensor_file import read_metadata, read_tensors, write_tensors

if TYPE_CHECKING:
    from unrender.models.network import Network

FORMAT_VERSION = 1
GRAPHS_VERSION = 1
"""Raise it when a policy asks other things of its graphs. Those of another version are ignored."""


@dataclass(frozen=True)
class Origin:
    """The run that made a model."""

    run_id: str
    run_name: str
    """The name of the run's directory."""
    seed: int | None
    settings: dict[str, Any] | None
    """The value of every key in the launch that saved the weights. It is None if the run has no record of them."""
    version: str
    """The release of Unrender."""
    path_digest: str | None = None
    """A hash of the directory's whole path, which tells a run from its copies."""
    init_digest: str | None = None
    """The SHA-256 of the model file that the run started from."""


@dataclass(frozen=True, eq=False)
class Model:
    language: str
    """The language's name."""
    config: dict[str, Any]
    """The `model` keys that the network is built from."""
    weights: dict[str, Array]
    steps: int
    """Learner steps in the run that made it."""
    origin: Origin | None = None
    graphs: dict[str, bytes] = field(default_factory=dict)
    """The network's `inference_functions` in ONNX, which take the weights as inputs. Only an export has them."""

    def fields(self) -> dict[str, str]:
        """All but the weights and the graphs, as the metadata of a model file or a checkpoint."""
        fields = {"language": self.language, "model_config": json.dumps(self.config), "steps": str(self.steps)}
        return fields | ({"origin": json.dumps(asdict(self.origin), default=str)} if self.origin else {})

    @classmethod
    def from_fields(cls, weights: dict[str, Array], fields: dict[str, str]) -> "Model":
        origin = Origin(**json.loads(fields["origin"])) if "origin" in fields else None
        return cls(fields["language"], json.loads(fields["model_config"]), weights, int(fields["steps"]), origin)

    def require_language(self, language: Learning) -> None:
        if language.name != self.language:
            raise UnrenderError(f"the model is for the {self.language} language, not for {language.name}")

    def network(self, language: Learning) -> "Network":
        """Builds the network and loads the weights. Raises `UnrenderError` if they are not for this language."""
        from unrender.models.network import build_network

        self.require_language(language)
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
    fields = model.fields()
    if model.graphs:
        encoded = {name: base64.b64encode(graph).decode() for name, graph in model.graphs.items()}
        fields |= {"graphs": json.dumps(encoded), "graphs_version": str(GRAPHS_VERSION)}
    write_tensors(path, "model", FORMAT_VERSION, model.weights, fields)


def is_model_file(path: Path) -> bool:
    """It reads only the header."""
    try:
        return path.is_file() and bool(read_metadata(path, "model", FORMAT_VERSION))
    except UnrenderError:
        return False


def load_model(path: Path) -> Model:
    weights, fields = read_tensors(path, "model", FORMAT_VERSION)
    try:
        encoded = json.loads(fields["graphs"]) if fields.get("graphs_version") == str(GRAPHS_VERSION) else {}
        graphs = {name: base64.b64decode(text) for name, text in encoded.items()}
        return replace(Model.from_fields(weights, fields), graphs=graphs)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UnrenderError(f"{path}: damaged: its metadata cannot be read ({error!r})") from None
