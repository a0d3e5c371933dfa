"""Scores how `shape` places ModelNet's furniture: which way is up, straightening, and leaving out a floor.

A mesh is the outside of a shape's voxels. Times are the process's CPU time.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from benchmarks.runs import ROOT, verdict
from unrender.arrays import Array
from unrender.contracts.problem import Problem
from unrender.languages.shape.frames import Frame, reoriented, upright_array_axes, upright_axes
from unrender.languages.shape.language import Shape
from unrender.languages.shape.options import AXES

CLASSES = ("chair", "table", "bed", "sofa", "cabinet")
_STANDING = upright_axes("z")
"""A trimesh object is expected to have z up."""
_CLOSE = np.cos(np.radians(2))


def surface_of(cells: Array) -> Array:
    """The faces between filled and empty cells, [triangle, corner, axis]."""
    square = np.array([[(0, 0, 0), (0, 1, 0), (0, 1, 1)], [(0, 0, 0), (0, 1, 1), (0, 0, 1)]])
    places = [np.argwhere(np.diff(cells, axis=axis, prepend=False, append=False)) for axis in range(3)]
    faces = [places[axis][:, None, None] + np.roll(square, axis, 2) for axis in range(3)]
    return np.concatenate(faces).reshape(-1, 3, 3).astype(float)


def _read(triangles: Array, axes: Array) -> Problem:
    vertices = triangles.reshape(-1, 3) @ axes.T
    return Shape().convert(trimesh.Trimesh(vertices, np.arange(len(vertices)).reshape(-1, 3), process=False))


def _cosines(problem: Problem, axes: Array) -> Array:
    """Between the true axes and those that were found, [true, found]."""
    return axes.T @ (Frame.of_transform(problem.source.transform).axes if problem.source else np.eye(3))


def _is_straight(problem: Problem, axes: Array) -> bool:
    cosines = _cosines(problem, axes)
    return bool(cosines[0, 0] > _CLOSE and np.abs(cosines[1]).max() > _CLOSE)


def _about_z(radians: float) -> Array:
    return Rotation.from_rotvec([0, 0, radians]).as_matrix()


def mesh_kept(cells: Array, rng: np.random.Generator) -> bool:
    return not _read(surface_of(cells), _STANDING).notes


def array_kept(cells: Array, rng: np.random.Generator) -> bool:
    return np.array_equal(Shape().convert(cells).target, cells)


def mesh_six_ways(cells: Array, rng: np.random.Generator) -> bool:
    axes = upright_axes(AXES[rng.integers(6)])
    return _is_straight(_read(surface_of(cells), axes), axes)


def array_six_ways(cells: Array, rng: np.random.Generator) -> bool:
    axes = upright_array_axes(AXES[rng.integers(6)])
    return _is_straight(Shape().convert(reoriented(cells, axes.T)), axes)


def turned(cells: Array, rng: np.random.Generator) -> bool:
    axes = _about_z(rng.uniform(0, 2 * np.pi)) @ _STANDING
    return _is_straight(_read(surface_of(cells), axes), axes)


def any_rotation(cells: Array, rng: np.random.Generator) -> bool:
    axes = Rotation.from_quat(rng.normal(size=4)).as_matrix() @ _STANDING
    return _is_straight(_read(surface_of(cells), axes), axes)


def on_floor(cells: Array, rng: np.random.Generator) -> bool:
    """A sheet or a slab, 1.5 to 10 times as wide as the shape is long, with y or z up."""
    piece, radius, thickness = surface_of(cells), 18 * (20 / 3) ** rng.random(), rng.choice([0, 1])
    top = piece[..., 0].min()
    floor = trimesh.creation.box(bounds=[(top - thickness, 16 - radius, 16 - radius), (top, 16 + radius, 16 + radius)])
    axes = upright_axes(str(rng.choice(["y", "z"])))
    problem = _read(np.concatenate([piece, floor.triangles]), axes)
    is_gone = problem.source is not None and Frame.of_transform(problem.source.transform).cell_size < 1.2
    return is_gone and _is_straight(problem, axes)


TRIALS: tuple[Callable[[Array, np.random.Generator], bool], ...] = (
    *(mesh_kept, array_kept, mesh_six_ways, array_six_ways),
    *(turned, any_rotation, on_floor),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data" / "shapes")
    parser.add_argument("--count", type=int, help="of each class; by default all")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    shapes = {name: np.load(arguments.data / f"{name}.npz")["voxels"][: arguments.count] > 0 for name in CLASSES}
    results: dict[str, dict[str, list[bool]]] = {}
    print(f"{'':15}" + "".join(f"{name:>9}" for name in (*CLASSES, "ms")))
    for trial in TRIALS:
        rng, seconds = np.random.default_rng(arguments.seed), []
        row = results[trial.__name__] = {name: [] for name in CLASSES}
        for name in CLASSES:
            for cells in shapes[name]:
                start = time.process_time()
                row[name].append(trial(cells, rng))
                seconds.append(time.process_time() - start)
        counts = "".join(f"{sum(row[name])}/{len(row[name])}".rjust(9) for name in CLASSES)
        print(f"{trial.__name__:15}{counts}{1000 * median(seconds):9.0f}", flush=True)
    checks = {}
    for form in ("mesh", "array"):
        found = fmean(results[f"{form}_six_ways"]["chair"] + results[f"{form}_six_ways"]["table"])
        kept = fmean(outcome for outcomes in results[f"{form}_kept"].values() for outcome in outcomes)
        checks[f"{form}: up is found for 90% of chairs and tables ({found:.1%})"] = found >= 0.9
        checks[f"{form}: 98% of upright shapes stay as they are ({kept:.1%})"] = kept >= 0.98
    verdict(checks)


if __name__ == "__main__":
    main()
