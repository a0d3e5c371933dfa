"""Averaging the maps over mirror images."""

import numpy as np
import pytest

from tests.support.diagram_maps import BUSY, SIDE
from unrender.models.diagram import channels
from unrender.models.diagram.inference import EncoderOutput
from unrender.models.diagram.map_targets import map_targets
from unrender.models.diagram.views import MARGIN, Mirror, ScaledView


class PerfectEncoder:
    """Gives the true maps of those figures in turn, and keeps the pictures that it was shown."""

    def __init__(self, *figures):
        self._figures = iter(figures)
        self.pictures = []

    def encode(self, planes):
        self.pictures.append(planes)
        targets = map_targets(next(self._figures).moved(lambda point: point + MARGIN * (1 + 1j)), SIDE + 2 * MARGIN)
        return EncoderOutput(targets.fine, targets.coarse, 1 - targets.fine[..., channels.FORWARD])


@pytest.mark.parametrize("mirror", [Mirror(True, False), Mirror(False, True), Mirror(True, True)])
def test_the_maps_of_a_mirror_image_are_turned_back(mirror):
    def flipped(point):
        return complex(SIDE - point.real if mirror.x else point.real, SIDE - point.imag if mirror.y else point.imag)

    encoder, greys = PerfectEncoder(BUSY, BUSY.moved(flipped)), np.full((SIDE, SIDE), 255, np.uint8)
    greys[20, 50] = 0
    view = ScaledView(encoder, greys, 1)
    alone = view.maps()
    view.add_mirror(mirror)
    averaged, targets = view.maps(), map_targets(BUSY, SIDE)

    ((row, column),) = np.argwhere(encoder.pictures[1][..., 0])
    assert complex(column + 0.5, row + 0.5) - MARGIN * (1 + 1j) == flipped(50.5 + 20.5j)
    # A wrong sign or channel gives a difference of 0.5.
    for both, one, true, weights in zip(averaged[:2], alone[:2], targets[::2], targets[1::2], strict=True):
        picture = np.s_[: len(true), : len(true), : true.shape[2]]
        assert abs(both - one)[picture][weights > 0].max() < 0.25
        assert abs(both[picture] - true)[weights > 0].max() < 0.25


def test_the_encoder_gives_the_complement_of_each_direction(shipped):
    output = shipped.inference.encode(np.random.default_rng(0).integers(0, 256, (32, 64, 2), np.uint8))
    np.testing.assert_allclose(output.fine[..., channels.FORWARD] + output.backward, 1, atol=1e-6)
