"""Random tables and chairs of known dimensions, as meshes. Lengths are in metres, with z up and the back at +y."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import trimesh
from manifold3d import Manifold, OpType

_Span = Sequence[float]
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_SIGNS = (-1, 1)


class Piece(NamedTuple):
    name: str
    mesh: trimesh.Trimesh
    up: str
    height: float
    volume: float


def known_piece(seed: int) -> Piece:
    """A table or a chair, y up or z up, in metres or millimetres, as one surface or as parts that overlap."""
    rng = np.random.default_rng(seed)
    kind, design = (("table", _table), ("chair", _chair))[seed % 2]
    up, unit = "yz"[seed // 2 % 2], rng.choice([1, 1000])
    parts = [part.scale((unit,) * 3).rotate((-90 * (up == "y"), 0, 0)) for part in design(rng)]
    whole = Manifold.batch_boolean(parts, OpType.Add)
    surface = [part.to_mesh() for part in (parts if rng.random() < 0.5 else [whole])]
    meshes = [trimesh.Trimesh(mesh.vert_properties, mesh.tri_verts, process=False) for mesh in surface]
    mesh = trimesh.Scene(meshes).to_mesh()
    return Piece(f"{kind} {seed}", mesh, up, float(mesh.extents["xyz".index(up)]), whole.volume())


def _box(x: _Span, y: _Span, z: _Span) -> Manifold:
    return Manifold.hull_points(np.array(list(product(x, y, z))))


def _post(foot: _Span, head: _Span, thickness: float, is_round: bool, taper: float = 1.0) -> Manifold:
    """Its ends are level, and it may lean. Its foot is `taper` times as thick as its head."""
    outline = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) if is_round else list(product(_SIGNS, _SIGNS))
    section = np.pad(np.array(outline) * thickness / 2, ((0, 0), (0, 1)))
    return Manifold.hull_points(np.concatenate([taper * section + foot, section + head]))


def _around(centre: float, size: float) -> _Span:
    return centre - size / 2, centre + size / 2


def _table(rng: np.random.Generator) -> Iterator[Manifold]:
    width, height, thickness = rng.uniform(0.6, 2), rng.uniform(0.4, 1), rng.uniform(0.015, 0.07)
    is_round = rng.random() < 0.25
    width = min(width, 1.3) if is_round else width
    depth = width if is_round or (width < 1.2 and rng.random() < 0.4) else rng.uniform(0.45, min(width, 1))
    under = height - thickness
    if is_round:
        yield _post((0, 0, under), (0, 0, height), width, True)
    else:
        yield _box(_around(0, width), _around(0, depth), (under, height))
    if rng.random() < (0.6 if is_round else 0.1):
        yield from _pedestal(rng, depth, under)
    elif not is_round and rng.random() < 0.15:
        panel, x = rng.uniform(0.018, 0.05), width / 2 - rng.choice([0, 0.05])
        yield from (_box((side * x, side * (x - panel)), _around(0, depth), (0, under)) for side in _SIGNS)
        if rng.random() < 0.5:
            yield _box((-x, x), (depth / 2 - panel, depth / 2), (under / 2, under))
    else:
        inset = 0.17 * width if is_round else rng.choice([0, rng.uniform(0.01, 0.08)])
        yield from _legs(rng, width / 2 - inset, depth / 2 - inset, under, rng.choice([0.016, 0.025, 0.04, 0.06, 0.1]))


def _pedestal(rng: np.random.Generator, size: float, height: float) -> Iterator[Manifold]:
    foot = rng.uniform(0.02, 0.05)
    yield _post((0, 0, 0), (0, 0, height), rng.uniform(0.06, 0.2) * size, rng.random() < 0.7)
    if rng.random() < 0.6:
        yield _post((0, 0, 0), (0, 0, foot), rng.uniform(0.5, 0.8) * size, rng.random() < 0.7)
    else:
        arms, arm = rng.integers(4, 6), _box(_around(0, 0.04), (0, 0.5 * size), (0, foot))
        yield from (arm.rotate((0, 0, 360 * index / arms)) for index in range(arms))


def _legs(rng: np.random.Generator, x: float, y: float, height: float, thickness: float) -> Iterator[Manifold]:
    """`x` and `y` are the legs' outer faces. They may taper, be splayed, or have an apron, stretchers or a shelf."""
    x, y, is_round = x - thickness / 2, y - thickness / 2, rng.random() < 0.35
    splay = rng.uniform(0.04, 0.08) * (rng.random() < 0.15)
    taper = rng.uniform(0.5, 0.8) if rng.random() < 0.2 else 1
    for i, j in product(_SIGNS, _SIGNS):
        yield _post((i * x, j * y, 0), (i * (x - splay), j * (y - splay), height), thickness, is_round, taper)
    if splay:
        return
    rail, level = min(rng.uniform(0.015, 0.03), 0.8 * thickness), rng.uniform(0.2, 0.4) * height
    rings: list[Sequence[float]] = [(height - rng.uniform(0.04, 0.1), height)] * (rng.random() < 0.5)
    if (extra := rng.random()) < 0.25:
        rings.append(_around(level, rail))
    elif extra < 0.35:
        yield _box((-x, x), (-y, y), _around(level, rail))
    elif extra < 0.45:
        across = _box(_around(0, 2 * np.hypot(x, y)), _around(0, rail), _around(level, rail))
        yield from (across.rotate((0, 0, side * np.degrees(np.arctan2(y, x)))) for side in _SIGNS)
    for z, side in product(rings, _SIGNS):
        yield _box((-x, x), _around(side * y, rail), z)
        yield _box(_around(side * x, rail), (-y, y), z)


def _chair(rng: np.random.Generator) -> Iterator[Manifold]:
    x, y, seat = rng.uniform(0.19, 0.29), rng.uniform(0.19, 0.27), rng.uniform(0.4, 0.5)
    height, under, post = rng.uniform(0.78, 1.1), seat - rng.uniform(0.018, 0.08), rng.uniform(0.016, 0.06)
    yield _box((-x, x), (-y, y), (under, seat))
    yield from _pedestal(rng, 2 * x, under) if rng.random() < 0.15 else _legs(rng, x, y, under, post)
    thickness, slope = rng.uniform(0.01, 0.06), rng.uniform(0.08, 0.3) * (rng.random() < 0.4)
    shear = np.array([[1, 0, 0, 0], [0, 1, slope, -slope * seat], [0, 0, 1, 0]])
    yield from (part.transform(shear) for part in _back(rng, x, (y - thickness, y), (seat, height), post))
    if rng.random() < 0.35:
        rest = _around(seat + rng.uniform(0.17, 0.23), rng.uniform(0.02, 0.04))
        for side in _SIGNS:
            across = side * x, side * (x - post)
            yield _box(across, (-y, y - thickness / 2 + slope * (rest[0] - seat) + 0.005), rest)
            yield _box(across, (-y, post - y), (seat, rest[0]))


def _back(rng: np.random.Generator, x: float, y: _Span, z: _Span, post: float) -> Iterator[Manifold]:
    style, rail = rng.choice(["solid", "solid", "raised", "slats", "spindles", "ladder"]), rng.uniform(0.04, 0.08)
    if style == "solid":
        yield _box((-x, x), y, z)
        return
    yield from (_box((side * x, side * (x - post)), y, z) for side in _SIGNS)
    yield _box((-x, x), y, (z[1] - (rng.uniform(0.12, 0.25) if style == "raised" else rail), z[1]))
    if style == "slats":
        width = rng.uniform(0.02, 0.05)
        yield from (_box(_around(at, width), y, z) for at in np.linspace(-x, x, rng.integers(4, 7))[1:-1])
    elif style == "spindles":
        places = np.linspace(-x, x, rng.integers(5, 9))[1:-1]
        middle = (y[0] + y[1]) / 2
        yield from (_post((at, middle, z[0]), (at, middle, z[1]), min(y[1] - y[0], 0.02), True) for at in places)
    elif style == "ladder":
        yield from (_box((-x, x), y, (at - rail, at)) for at in np.linspace(z[0], z[1], 4)[1:-1])
