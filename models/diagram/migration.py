"""Fits the weights of a smaller `diagram` network into this one, so that it computes what they did.

The first stored weights lack some outputs, inputs, hidden units, residual blocks, the value and the end classifier. A
new output gets a constant that says "no". A new input or hidden unit gets no weight in the old ones, and a new block
adds nothing. What is new keeps its random incoming weights, so that it can learn.
"""

import re
from collections.abc import Mapping

import numpy as np

from unrender.arrays import Array
from unrender.models.diagram import channels, patches
from unrender.models.diagram.candidates.features import END_FEATURES, FIRST_SHAPES, LATER_SHAPES

_FIRST_FINE_COUNT = channels.DIVIDER
_FIRST_END_FEATURES, _FIRST_PATH_FEATURES = 38, 43
_NO = -6.0
"""The logit of an output that the weights do not know."""
_CERTAIN = 7.0
"""The logit of a value that sets off no warning, and from which training can still recover."""
_BLOCK_TENSOR = re.compile(r"mapper\.(down\.\d+|coarse|fine)\.\d+\.(?P<layer>[02])\.(weight|bias)")
_LAST_OF_BLOCK = "2"


def migrated(stored: Mapping[str, Array], fresh: Mapping[str, Array]) -> Mapping[str, Array]:
    """Returns `stored` as it is, unless it has the first layout. `fresh` are this network's own, untrained weights."""
    if len(stored.get("mapper.fine_head.bias", ())) != _FIRST_FINE_COUNT:
        return stored
    grown = {name: _grown(name, old, fresh[name]) if name in fresh else old for name, old in stored.items()}
    if "chooser.node.0.bias" in stored:  # a value that finds every node right changes next to no ranking
        grown |= {name: array * ("value.4" not in name) for name, array in fresh.items() if "chooser.value." in name}
        grown["chooser.value.4.bias"] = np.full_like(fresh["chooser.value.4.bias"], _CERTAIN)
    ends = {name: array for name, array in fresh.items() if name.startswith("end_classifier.")}
    grown |= {name: array * (".head." not in name) for name, array in ends.items()}  # so no class is likelier
    return with_idle_blocks(grown, {name: array for name, array in fresh.items() if name.startswith("mapper.fine.")})


def with_idle_blocks(stored: Mapping[str, Array], fresh: Mapping[str, Array]) -> dict[str, Array]:
    """Adds the residual blocks that only `fresh` has, with their last layers at 0."""
    blocks = {name: match["layer"] for name in fresh if (match := _BLOCK_TENSOR.fullmatch(name))}
    return {name: fresh[name] * np.float32(layer != _LAST_OF_BLOCK) for name, layer in blocks.items()} | dict(stored)


def _grown(name: str, old: Array, fresh: Array) -> Array:
    """A tensor that is larger than this network's is left for the loader to refuse."""
    if old.shape == fresh.shape or old.ndim != fresh.ndim or np.greater(old.shape, fresh.shape).any():
        return old
    layer, new = name.rpartition(".")[0], fresh.copy()
    rows = np.arange(len(old))
    if layer in _OUTPUT_LAYERS:
        later_shapes, unknown = _OUTPUT_LAYERS[layer]
        rows = np.delete(np.arange(len(new)), later_shapes)[: len(old)]
        new[:] = 0
        new[unknown] = _NO * name.endswith(".bias")
    if old.ndim != 2:
        new[rows] = old
    else:
        new[rows] = 0
        new[np.ix_(rows, _old_columns(layer, old.shape[1], new.shape[1]))] = old
    return new


def _old_columns(layer: str, old_count: int, new_count: int) -> Array:
    if layer == "chooser.edge.0":
        ends = np.arange(_FIRST_END_FEATURES)
        return np.r_[ends, END_FEATURES.width + ends, 2 * END_FEATURES.width + np.arange(_FIRST_PATH_FEATURES)]
    if layer.startswith("looker.layers."):  # a row of a `Conv` holds all inputs for each of 9 taps
        return np.arange(new_count).reshape(9, -1)[:, : old_count // 9].ravel()
    return np.arange(old_count)


def _later_shapes(first_shape: int) -> range:
    start = first_shape + len(FIRST_SHAPES) - 1  # the plate has no output
    return range(start, start + len(LATER_SHAPES))


_OUTPUT_LAYERS = {
    "mapper.fine_head": (range(0), range(_FIRST_FINE_COUNT, channels.FINE_COUNT)),
    "mapper.coarse_head.2": (_later_shapes(channels.SHAPE.start),) * 2,
    "looker.head": (_later_shapes(patches.SHAPE_LOGITS.start),) * 2,
}
"""For each: the outputs that were put in among the old ones, and those that say "no". Other new ones are 0."""
