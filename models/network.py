"""The network contract: traces to a batch, a batch to losses, and a policy."""

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from unrender.arrays import Array
from unrender.contracts.blame import blaming
from unrender.contracts.guide import Guide
from unrender.contracts.language.learning import DEFAULT_NETWORK, Learning
from unrender.contracts.policy import Episode
from unrender.contracts.problem import Example, Problem, Reflection
from unrender.contracts.trace import Trace
from unrender.errors import UnrenderError
from unrender.models.footprint import Footprint
from unrender.models.value.config import ValueConfig, names_a_value, with_value_keys
from unrender.program.statements import Program
from unrender.settings import Settings, validated

Batch: TypeAlias = dict[str, Tensor]
Weights: TypeAlias = dict[str, Array]


class Score(NamedTuple):
    """How one head did: its summed loss, and how many of its `choices` put a good option first."""

    loss: float
    right: float
    choices: float


class Losses(NamedTuple):
    """What a network makes of one batch."""

    total: Tensor
    """The loss to minimise. Its divisor must be equal in all batches, so that ranks average to one large batch."""
    heads: dict[str, Tensor]
    """For each head that the batch used, a tensor with the fields of `Score`. They are only reported."""


class InferenceFunction(NamedTuple):
    """A function from tensors to tensors through which a policy reaches the weights."""

    compute: Callable[..., Tensor | tuple[Tensor, ...]]
    examples: tuple[Tensor, ...]
    """Arguments to trace it with. A free axis must stay longer than 1 in every layer."""
    free_axes: tuple[int, ...] = (0,)
    """The axes of each argument that may have another length."""


class Network(nn.Module, ABC):
    """A `Policy` that can be trained. It is built from a language and an instance of its own `Config`."""

    Config: ClassVar[type[Settings]] = Settings
    training_keys: ClassVar[tuple[str, ...]] = ()
    """Keys of `Config` that leave the weights' shapes alone, so that a run may set them anew."""
    growing_keys: ClassVar[tuple[str, ...]] = ()
    """Keys of `Config` that a run with `--init` may raise. A network that has some implements `grow_from`."""
    batch_needs_weights: ClassVar[bool] = True
    """Set it to False if `batch` uses no weights and no torch device. Batcher processes can then run it."""
    fixed_shapes: ClassVar[bool] = False
    """Set it to True if the convolutions always see the same shapes, so that cuDNN may time its algorithms."""

    def __init__(self, language: Learning, config: Settings) -> None:
        super().__init__()
        self.language = language
        self.config = config

    @abstractmethod
    def batch(self, traces: Sequence[Trace], states_per_trace: int, rng: np.random.Generator) -> Batch:
        """CPU tensors for that many states of each trace. It may run in another thread than `forward`."""

    @abstractmethod
    def forward(self, batch: Batch) -> Losses:
        """The losses on a batch, which the learner has moved to the network's device."""

    @abstractmethod
    def begin(self, problem: Problem, reflections: Sequence[Reflection] = ()) -> Episode:
        """Starts work on one problem, as `Policy.begin` describes."""

    def inference_functions(self) -> dict[str, InferenceFunction]:
        """What `unrender export` turns into ONNX graphs, if the registry gives the language an `onnx_policy`."""
        return {}

    @classmethod
    def guide_share(cls, config: Any) -> float:
        """The least share of the examples that explorers search with `guide`, given an instance of `Config`.

        Above 0, they get the weights whatever `explorers.network_share` is, and follow the network only in this way.
        """
        return 0.0

    def guide(self, example: Example, rng: np.random.Generator) -> Guide:
        """Does the work on a training example that needs the weights. An explorer calls it on its own copy."""
        raise UnrenderError(f"{type(self).__name__} has a `guide_share`, so it must define `guide`")

    def writable(self, program: Program) -> Program:
        """The nearest program that the network can write, to train on in place of one that a refiner made."""
        return program

    def footprint(self) -> Footprint:
        """What the workers that train this network hold in memory. A launch is planned from it."""
        return Footprint()

    def hidden_matrices(self) -> list[Tensor]:
        """The two-dimensional weights between hidden layers, which Muon trains. AdamW trains the others."""
        return []

    def weights(self) -> Weights:
        """A copy that later training leaves as it is."""
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load_weights(self, weights: Mapping[str, Array]) -> None:
        """Raises torch's `RuntimeError` if their names or shapes are not this network's."""
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def grow_from(self, smaller: "Network") -> None:
        """Takes weights that compute the same as those of a network with lower values for the `growing_keys`."""
        raise NotImplementedError


def network_config(language: Learning, values: Mapping[str, Any]) -> Settings:
    """Checks the `model` keys of a config against the language's network."""
    schema = _network_class(language).Config
    return validated(with_value_keys(schema) if names_a_value(schema, values) else schema, dict(values), "model.")


def guide_share(language: Learning, values: Mapping[str, Any]) -> float:
    """The `guide_share` of the network with these `model` keys. Above 0, explorers need its weights."""
    return _network_class(language).guide_share(network_config(language, values))


def growing_keys(language: Learning) -> tuple[str, ...]:
    return _network_class(language).growing_keys


def inapplicable_keys(language: Learning, keys: Iterable[str]) -> list[str]:
    """Those of the `model` keys that size the default network, and that the language's own network lacks."""
    default, own = pkgutil.resolve_name(DEFAULT_NETWORK).Config, _network_class(language).Config
    return [key for key in keys if key in default.model_fields and key not in own.model_fields]


def build_network(language: Learning, values: Mapping[str, Any]) -> Network:
    """The language's network with random weights, from the `model` keys of a config."""
    network_class, config = _network_class(language), network_config(language, values)
    if not isinstance(config, ValueConfig):
        return network_class(language, config)
    if config.value_width:
        from unrender.models.value.network import with_value  # it imports this module

        return with_value(network_class)(language, config)
    if config.value_only:
        raise UnrenderError("model.value_only is set, but the network has no value; set model.value_width")
    return build_network(language, {key: values[key] for key in values if key not in ValueConfig.model_fields})


def _network_class(language: Learning) -> type[Network]:
    found: Any = language.network
    with blaming(language, "finding its `network`"):
        found = pkgutil.resolve_name(found) if isinstance(found, str) else found
        found = found() if callable(found) and not isinstance(found, type) else found
    if not (isinstance(found, type) and issubclass(found, Network)):
        raise UnrenderError(f"the `network` of {language.name} must give a subclass of Network, not {found!r}")
    if missing := sorted(found.__abstractmethods__):
        raise UnrenderError(f"{found.__name__} must define {', '.join(f'`{name}`' for name in missing)}")
    return found
