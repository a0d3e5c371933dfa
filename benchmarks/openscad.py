"""How true OpenSCAD's output is to furniture of known dimensions, and whether it holds together when it is resized.

    python -m benchmarks.openscad [--known 48] [--shapes FOLDER] [--each 50] [--rendered 12] [--programs FOLDER]

OpenSCAD takes seconds to render a model. So for all but the first `--rendered` of each set, it only evaluates the file
into convex solids, and manifold3d joins them.
"""

import argparse
import json
import re
import subprocess
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh
from manifold3d import Manifold, OpType
from scipy import ndimage

import unrender
from benchmarks.known_furniture import known_piece

_HEIGHT_TOLERANCE, _VOLUME_TOLERANCE = 0.02, 0.08
_MIN_WHOLE_SHARE = 0.9
_FACTORS = (0.8, 1.2)
_CLASSES = ("chair", "table", "bed", "sofa", "cabinet")
_DIMENSION = re.compile(r"^(\w+) = ([0-9.]+);", re.MULTILINE)


def variants(text: str) -> dict[str, str]:
    """The file with each named dimension made smaller, and larger."""
    return {
        f"{found[1]} x {factor}": f"{text[: found.start(2)]}{float(found[2]) * factor}{text[found.end(2) :]}"
        for found in _DIMENSION.finditer(text)
        for factor in _FACTORS
    }


def _exported(text: str, suffix: str) -> bytes:
    with TemporaryDirectory() as folder:
        Path(folder, "in.scad").write_text(text)
        command = ["openscad", "--hardwarnings", "-o", f"out.{suffix}", "in.scad"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
        return Path(folder, f"out.{suffix}").read_bytes()


def rendered(text: str) -> trimesh.Trimesh:
    """OpenSCAD's own STL."""
    return trimesh.load_mesh(trimesh.util.wrap_as_stream(_exported(text, "stl")), "stl")


def evaluated(texts: Sequence[str]) -> list[Manifold]:
    """The solid of each file, apart from its `scale`, from one run of OpenSCAD."""
    joined = "".join(f"module file{n}() {{\n{text}}}\nrender() file{n}();\n" for n, text in enumerate(texts))
    files = _exported(joined, "csg").decode().split("render(")[1:]
    hulls = ([np.array(json.loads(points)) for points in re.findall(r"points = (.*?), faces", file)] for file in files)
    return [Manifold.batch_boolean(list(map(Manifold.hull_points, solids)), OpType.Add) for solids in hulls]


def is_whole(solid: Manifold | trimesh.Trimesh) -> bool:
    """A closed cavity has a surface of its own, but is no loose piece."""
    if isinstance(solid, Manifold):
        return sum(piece.volume() > 0 for piece in solid.decompose()) == 1
    return bool(solid.is_watertight) and sum(piece.volume > 0 for piece in solid.split(repair=False)) == 1


def _scad(source: object, saved: Path, seconds: list[float]) -> str:
    """Solves the source, unless its program is saved already. The time that the fit takes is added to `seconds`."""
    if not saved.exists():
        result, start = unrender.solve(source), time.process_time()
        text = result.to("text")
        seconds.append(time.process_time() - start)
        saved.write_text(str(text))
    return str(unrender.load(saved).to("scad"))


def _known(count: int, real: int, folder: Path) -> bool:
    errors, seconds = [], list[float]()
    for seed in range(count):
        piece = known_piece(seed)
        piece.mesh.export(path := folder / f"{piece.name}.{'obj' if piece.up == 'y' else 'stl'}")
        text = _scad(path, path.with_suffix(".txt"), seconds)
        if seed < real:
            height, volume = (mesh := rendered(text)).extents[2], mesh.volume * is_whole(mesh)
        else:
            height, volume = (solid := evaluated([text])[0]).bounding_box()[5], solid.volume() * is_whole(solid)
        errors.append(error := np.abs([height / piece.height - 1, volume / piece.volume - 1]))
        if error[0] > _HEIGHT_TOLERANCE or error[1] > _VOLUME_TOLERANCE:
            print(f"{piece.name}: the height is off by {error[0]:.1%}, and the volume by {error[1]:.1%}")
    right = int((np.array(errors) <= (_HEIGHT_TOLERANCE, _VOLUME_TOLERANCE)).all(1).sum())
    print(f"known dimensions: {right} of {count} are right")
    print(
        "  error in height and volume: mean {:.2%}, {:.2%}; worst {:.2%}, {:.2%}".format(
            *np.mean(errors, 0), *np.max(errors, 0)
        )
    )
    if seconds:
        print(f"  CPU seconds to fit: median {np.median(seconds):.2f}")
    return right == count


def _connected_shapes(shapes: Path, each: int) -> Iterator[tuple[str, np.ndarray]]:
    stacks = {name: np.load(shapes / f"{name}.npz")["voxels"] for name in _CLASSES}
    for index in range(each):
        for name, stack in stacks.items():
            if index < len(stack) and ndimage.label(stack[index], np.ones((3, 3, 3)))[1] == 1:
                yield f"{name} {index + 1}", stack[index]


def _resized(shapes: Path, each: int, real: int, folder: Path) -> bool:
    wholes: list[bool] = []
    for name, voxels in _connected_shapes(shapes, each):
        text = _scad(voxels, folder / f"{name}.txt", [])
        files = {"as it is": text, **variants(text)}
        solids = map(rendered, files.values()) if len(wholes) < real else evaluated(list(files.values()))
        if broken := [change for change, solid in zip(files, solids, strict=True) if not is_whole(solid)]:
            print(f"{name}: in pieces with {', '.join(broken)}")
        wholes.append(not broken)
    print(f"resized by 20% either way: {sum(wholes)} of {len(wholes)} stay in one piece")
    return sum(wholes) >= _MIN_WHOLE_SHARE * len(wholes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--known", type=int, default=48, help="how many pieces of known dimensions to build")
    parser.add_argument("--shapes", type=Path, help=f"a folder with {', '.join(_CLASSES)} as .npz stacks of voxels")
    parser.add_argument("--each", type=int, default=50, help="how many shapes to take of each stack")
    parser.add_argument("--rendered", type=int, default=12, help="how many of each set OpenSCAD renders itself")
    parser.add_argument("--programs", type=Path, help="a folder that keeps the solved programs between runs")
    flags = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    with TemporaryDirectory() as scratch:
        (folder := flags.programs or Path(scratch)).mkdir(parents=True, exist_ok=True)
        met = [_known(flags.known, flags.rendered, folder)] if flags.known else []
        met += [_resized(flags.shapes, flags.each, flags.rendered, folder)] if flags.shapes else []
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
