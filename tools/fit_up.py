"""Fits the small network that finds which way is up, on the sampler's furniture and on random solids alone.

python -m tools.fit_up
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from scipy import ndimage

from unrender.arrays import Array
from unrender.languages.shape.options import AXES
from unrender.languages.shape.reading.pose_features import cropped, pose_features
from unrender.languages.shape.reading.up import WEIGHTS
from unrender.languages.shape.sampling.sampler import sample_design

_UPRIGHT, _NO_FURNITURE = AXES.index("x"), len(AXES)
_HIDDEN = 96
_EPOCHS = 14
_BATCH = 128


def furniture(rng: np.random.Generator) -> Array:
    """The sampler's pieces, stretched, and at times as thick as a second voxelising makes them."""
    piece = cropped(sample_design(rng).problem.target)
    if rng.random() < 0.6:
        sides = np.array(piece.shape) * np.exp(rng.normal(0, 0.15, 3))
        piece = _resized(piece, sides * 24 / sides.max())
    if rng.random() < 0.2:
        piece = ndimage.binary_dilation(np.pad(piece, 1), np.ones(rng.integers(1, 3, 3), bool))
    return ndimage.binary_fill_holes(piece)


def pedestal_table(rng: np.random.Generator) -> Array:
    """On a plate, which may be wider than the top. The sampler has few of these."""
    height, top = rng.integers(10, 25), rng.uniform(6, 12)
    radii = np.full(height, rng.uniform(1, 3))
    radii[: rng.integers(1, 3)], radii[-rng.integers(1, 3) :] = top * rng.uniform(0.4, 1.3), top
    offsets = np.moveaxis(np.mgrid[:32, :32] - 15.5, 0, -1) / radii[:, None, None, None]
    return _scaled(cropped(_is_inside(offsets, int(rng.choice([0, 2, 2])))))


def stand(rng: np.random.Generator) -> Array:
    """A table less its top. This is what remains when the top is mistaken for a floor."""
    while True:
        piece = pedestal_table(rng) if rng.random() < 0.03 else cropped(sample_design(rng).problem.target)
        is_wide = piece.mean((1, 2)) > 0.55
        if is_wide[-2:].any() and len(piece) > 7 and not is_wide[-5] and piece[:-4].any():
            return _scaled(cropped(piece[:-4]))


def solids(rng: np.random.Generator) -> Array:
    """A few boxes, cylinders and ellipsoids, of which the first may be hollowed out into a tub or a tube."""
    points = np.moveaxis(np.mgrid[:24, :24, :24].astype(np.float32), 0, -1) / 11.5 - 1
    cells = np.zeros((24,) * 3, bool)
    is_hollow = rng.random() < 0.35
    for index in range(rng.integers(1, 3 if is_hollow else 6)):
        radii = rng.uniform(0.1 if index else 0.3, 0.7 if index else 1, 3)
        offsets = (points - rng.uniform(-0.7, 0.7, 3) * bool(index)) / radii
        rounded = int(rng.choice([0, 2, 3]))
        cells |= _is_inside(offsets, rounded)
        if is_hollow and not index:
            opening = np.eye(3)[rng.choice([0, 2])] * rng.uniform(0.3, 0.6)
            cells &= ~_is_inside((offsets - opening) / (opening + rng.uniform(0.6, 0.85)), rounded)
    return cells if cells.any() else solids(rng)


def _is_inside(offsets: Array, rounded: int) -> Array:
    """Of a unit solid that is round in its first `rounded` axes, and square in the others."""
    return ((offsets[..., :rounded] ** 2).sum(-1) <= 1) & (np.abs(offsets) <= 1).all(-1)


def _scaled(piece: Array) -> Array:
    return _resized(piece, np.array(piece.shape) * 24 / max(piece.shape))


def _resized(piece: Array, sides: Array) -> Array:
    """Fills every new cell that holds the middle of a filled one, or whose own middle lies in one."""
    for axis, side in enumerate(np.rint(sides).clip(2).astype(int)):
        starts = ((np.arange(side) + 0.5 * (side > piece.shape[axis])) * piece.shape[axis] / side).astype(int)
        piece = np.logical_or.reduceat(piece, starts, axis)
    return piece


def examples(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Returns the features, [example, up, turn, feature], and the labels."""
    kinds = [furniture] * 42 + [solids] * 5 + [stand] * 2 + [pedestal_table]
    makers = [kinds[index % len(kinds)] for index in range(count)]
    labels = [_NO_FURNITURE if make in (solids, stand) else _UPRIGHT for make in makers]
    grids = (make(rng) for make in makers)
    return np.array([[pose_features(cells, up) for up in AXES] for cells in grids]), np.array(labels)


def fitted(features: Array, labels: Array) -> dict[str, Array]:
    """The weights that `up.py` reads. Noise and dropout keep the network from leaning on the sampler's habits."""
    mean, spread = features[:1000].mean((0, 1, 2)), features[:1000].std((0, 1, 2)) + 0.05
    inputs, targets = torch.from_numpy((features - mean) / spread), torch.from_numpy(labels)
    hidden, output = torch.nn.Linear(len(mean), _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
    optimiser = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=_EPOCHS * -(-len(labels) // _BATCH))
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(labels)).split(_BATCH):
            noisy = inputs[batch] + 0.5 * torch.randn(len(batch), len(AXES), 1, len(mean))
            kept = torch.nn.functional.dropout(torch.ones(len(batch), 1, 1, _HIDDEN), 0.15)
            scores = output(hidden(noisy).relu() * kept)[..., 0].logsumexp(2)
            loss = torch.nn.functional.cross_entropy(torch.nn.functional.pad(scores, (0, 1)), targets[batch])
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
    matrix = hidden.weight.detach().numpy() / spread
    return {
        "hidden.weight": matrix,
        "hidden.bias": hidden.bias.detach().numpy() - matrix @ mean,
        "output.weight": output.weight.detach().numpy()[0],
        "output.bias": output.bias.detach().numpy(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=8000)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    save_file(fitted(*examples(arguments.examples, np.random.default_rng(0))), arguments.output)


if __name__ == "__main__":
    main()
