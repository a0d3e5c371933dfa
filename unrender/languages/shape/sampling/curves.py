"""Gives a chair the curves that no program can draw: round outlines, a shell that wraps and reclines, bowed legs."""

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE
from unrender.languages.shape.refining.measurements import top_height
from unrender.languages.shape.sampling.roughening import warped

_X, _Y, _Z = np.ix_(*[np.arange(SIZE, dtype=np.float32)] * 3)


def curved(voxels: Array, rng: np.random.Generator) -> Array:
    """Left stays the mirror of right."""
    cells = np.argwhere(voxels)
    (floor, _, left), (top, _, right), seat = cells.min(0).tolist(), cells.max(0).tolist(), top_height(voxels)
    front, rear = np.flatnonzero(voxels[seat - 1].any(1))[[0, -1]].tolist()
    # Across and along the seat, these run from -1 to 1. From the seat to the top or to the floor, they run from 0 to 1.
    across, along = (2 * _Z - left - right) / (right - left + 1), (2 * _Y - front - rear) / (rear - front + 1)
    above, below = (_X - seat).clip(0) / max(top - seat, 4), (seat - 2 - _X).clip(0) / max(seat - 2 - floor, 4)

    def amount(probability: float, low: float, high: float) -> float:
        return float(rng.uniform(low, high) * (rng.random() < probability))

    if rng.random() < 0.4:  # round shoulders
        power = rng.choice([2, 3, 5])
        voxels = voxels & ((np.abs(across) ** power + (above / 1.05) ** 3 <= 1.02) | (above < 0.4))
    if rng.random() < 0.3:  # a seat with a round front
        voxels = voxels & (
            (across**4 + along.clip(-1, 0) ** 4 <= 1.1) | (below > 0) | (above > 0) | _posts(voxels, seat)
        )
    shell, behind = 1 - below.clip(0, 0.3) / 0.3, (along + 0.5).clip(0, 1.5) / 1.5
    wrap = (amount(0.6, 0.5, 2.5) + amount(0.2, 1, 4)) * (across**2 - 0.4) * behind * shell
    recline = amount(0.4, -1, 3) * above**2 + amount(0.25, -1, 1) * np.sin(6 * above)
    bow = amount(0.5, 0, 3) * behind + amount(0.3, 0, 2.5) * along
    slope = amount(0.5, -0.3, 1.5) * along.clip(-1, 1) - amount(0.3, 0, 2) * (across**2 - 0.4)
    widening = amount(0.3, -0.25, 0.2) * above + amount(0.3, 0, 0.25) * below - amount(0.3, 0, 0.15) * along
    x = _X + slope * (1 - below) * (1 - above)
    y = _Y + wrap - recline - bow * below ** rng.choice([1, 2])
    z = _Z - widening * across * (right - left) / 2
    return warped(voxels, (x, y, z), float(rng.uniform(0.1, 0.45)))


def _posts(voxels: Array, seat: int) -> Array:
    """The columns that go on well below the seat, bool [y, z]."""
    return voxels[max(seat - 6, 0)]


def with_castors(star: Array, rng: np.random.Generator) -> Array:
    """Adds a lump at the outer end of each arm of a swivel base."""
    columns = np.argwhere(star.any(0))
    reaches, floor = np.linalg.norm(columns - columns.mean(0), axis=1), star.any((1, 2)).argmax()
    star, height = star.copy(), rng.integers(2, 4)
    for y, z in columns[reaches > reaches.max() - rng.uniform(1, 2.2)]:
        star[floor : floor + height, y : y + 2, z] = True
    return star
