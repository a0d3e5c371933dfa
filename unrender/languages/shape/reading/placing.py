"""Stands a mesh on the grid: takes its floor off, straightens it, voxelises it, and finds which way is up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unrender.arrays import Array
from unrender.languages.shape.frames import reoriented, upright_axes
from unrender.languages.shape.options import AXES, ShapeOptions
from unrender.languages.shape.reading.floors import Plate, plates_of
from unrender.languages.shape.reading.pose_features import cropped, stability
from unrender.languages.shape.reading.straightening import straight_axes
from unrender.languages.shape.reading.up import MIN_ODDS, found_up, note_on_up, up_score
from unrender.languages.shape.reading.voxeliser import FittedGrid, voxelised

_SURE = 2.0
"""An `up_score`, or a lead in it, that leaves little doubt."""
_BULKY = 0.6
"""A piece that fills this share of its bounding box is more often a cabinet than the stand of a table."""
_STEADY = 0.25
"""The least `stability` of a piece on a floor. A pedestal that is upside down has less."""
_DOUBTFUL_TIP = np.cos(np.radians(20))
"""Once a mesh is tipped further than this, its format says little about which way is up."""


class Placement(NamedTuple):
    triangles: Array
    """Those that were kept, in the file's coordinates."""
    rotation: Array
    """Its columns are the axes of `grid`, in the file."""
    grid: FittedGrid
    up: str
    """An axis of `grid`."""
    notes: tuple[str, ...] = ()


def placed(triangles: Array, usual_up: str, options: ShapeOptions) -> Placement:
    """`usual_up` is the up axis of the file's format."""
    placement = None if options.keep_floor else next(_without_floor(triangles, usual_up, options), None)
    if placement is None:
        placement = _straightened(triangles, _direction(options.up or usual_up), options, is_known=bool(options.up))
    if options.up:
        return placement
    is_tipped = np.abs(placement.rotation @ _direction(placement.up)).max() < _DOUBTFUL_TIP
    up = found_up(placement.grid.cells, placement.up, 1 if is_tipped else MIN_ODDS)
    return placement._replace(up=up, notes=placement.notes + note_on_up(up, usual_up))


def _without_floor(triangles: Array, usual_up: str, options: ShapeOptions) -> Iterator[Placement]:
    for plate in plates_of(triangles):
        cosine = float(plate.normal @ _direction(options.up or usual_up))
        is_below, is_above = cosine > np.sqrt(0.5), cosine < -np.sqrt(0.5)
        if (options.up and not is_below) or (is_above and not (plate.is_sheet or plate.is_vast)):
            continue
        pole = _direction(options.up) if options.up else plate.normal
        rest = _straightened(plate.rest, pole, options, is_known=True)
        if options.up or plate.is_vast or (is_below and plate.is_sheet) or _is_floor(plate, is_below, rest, triangles):
            yield rest._replace(notes=("a floor under the model was left out; --keep-floor keeps it", *rest.notes))


def _is_floor(plate: Plate, is_below: bool, rest: Placement, whole: Array) -> bool:
    """Decides between the `rest` standing on a floor, and the `whole` as a table that lies on its top."""
    piece = reoriented(cropped(rest.grid.cells), upright_axes(rest.up))
    if is_below and piece.mean() > _BULKY:
        return True
    as_piece = up_score(rest.grid.cells, rest.up)
    as_table = up_score(voxelised(whole @ rest.rotation).cells, _name_of(-_direction(rest.up)))
    if is_below and as_table < 0:
        return True
    return stability(piece, 2) > _STEADY and as_piece > max(0 if is_below else _SURE, as_table - _SURE)


def _straightened(triangles: Array, upright: Array, options: ShapeOptions, *, is_known: bool) -> Placement:
    """Up is the axis nearest to `upright`. If that `is_known`, the mesh is only turned about it."""
    rotation = straight_axes(triangles, upright if is_known else None) if options.straighten else None
    notes: tuple[str, ...] = ()
    if rotation is None:
        rotation = np.eye(3, dtype=int)
    else:
        degrees = np.degrees(np.arccos((np.trace(rotation) - 1) / 2))
        notes = (f"the model is turned by {degrees:.0f}°, and was straightened; --no-straighten reads it as it is",)
    up = _name_of(upright @ rotation)
    return Placement(triangles, rotation, voxelised(triangles @ rotation if notes else triangles), up, notes)


def _direction(axis: str) -> Array:
    return upright_axes(axis)[:, 0]


def _name_of(direction: Array) -> str:
    return max(AXES, key=lambda axis: float(_direction(axis) @ direction))
