"""Builds the default network's layers for a language."""

from typing import NamedTuple

from torch import nn

from unrender.models.default.config import ModularConfig
from unrender.models.default.modules.lattice import LatticeParameters, LatticeTransition, StateEncoder, TargetEncoder
from unrender.models.default.modules.parameters import ParameterModule
from unrender.models.default.modules.plain import PlainEncoder, PlainParameters, PlainTransition
from unrender.models.default.representation import LatticeRepresentation, PlainRepresentation


class ModularLayers(NamedTuple):
    """No layer mixes the rows of a batch."""

    target: nn.Module
    """Encodes a target's planes, once for all its states."""
    state: nn.Module
    """From encoded targets, canvases and marks to features [state, place, width]."""
    transition: nn.Module
    """From those features to the logits of OOF [state], and of the anchors given no OOF [state, function, anchor]."""
    functions: dict[str, ParameterModule]

    def by_stored_name(self) -> dict[str, nn.Module]:
        """Model files and checkpoints depend on these names and on their order."""
        functions = {f"function_{name}": module for name, module in self.functions.items()}
        return {"target": self.target, "state": self.state, "transition": self.transition, **functions}


def build_layers(representation: LatticeRepresentation | PlainRepresentation, config: ModularConfig) -> ModularLayers:
    if isinstance(representation, LatticeRepresentation):
        return _lattice_layers(representation, config)
    return _plain_layers(representation, config)


def _lattice_layers(representation: LatticeRepresentation, config: ModularConfig) -> ModularLayers:
    width, (channels, rows, _) = config.width, representation.planes_shape
    return ModularLayers(
        target=TargetEncoder(channels, rows // representation.size, width, config.target_blocks),
        state=StateEncoder(
            channels + representation.extra_channels, representation.mark_count, width, config.state_blocks
        ),
        transition=LatticeTransition(width, len(representation.functions)),
        functions={
            name: LatticeParameters(parameters, representation.fine_points[name], width, config.pair_width)
            for name, parameters in representation.parameters.items()
        },
    )


def _plain_layers(representation: PlainRepresentation, config: ModularConfig) -> ModularLayers:
    width = config.width
    encoder = PlainEncoder(
        representation.planes_shape,
        representation.extra_channels,
        representation.mark_count,
        width,
        config.state_blocks,
    )
    return ModularLayers(
        target=nn.Identity(),
        state=encoder,
        transition=PlainTransition(width, len(representation.functions)),
        functions={
            name: PlainParameters(fields, width, encoder.cells) for name, fields in representation.fields.items()
        },
    )
