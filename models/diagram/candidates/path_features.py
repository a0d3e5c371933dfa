"""Computes the groups of edge features that depend on the picture alone.

Each function returns its group's columns, as arrays [path]. `features.py` declares the groups and their order.
"""

from collections.abc import Sequence

import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.scale import NODE_SIZE
from unrender.models.diagram import channels
from unrender.models.diagram.candidates.chords import chord_support
from unrender.models.diagram.candidates.features import END_FEATURES, PATH_FEATURES, scaled_logit
from unrender.models.diagram.candidates.geometry import Polylines
from unrender.models.diagram.candidates.paths import InkPath
from unrender.models.diagram.end_patches import IS_ARROWHEAD
from unrender.models.diagram.maps import FINE_CELL, Maps

NEIGHBOUR_OFFSETS = FINE_CELL * (np.arange(-1, 2) + 1j * np.arange(-1, 2)[:, None]).ravel()
"""From a point to the 3 x 3 points around it that are one fine cell apart, row by row."""
_NEAR_END_STEPS = 6
_DIRECTIONS = 12


class PathSamples:
    """The maps, sampled along all the paths. An array is [point] unless it says otherwise."""

    def __init__(self, maps: Maps, paths: Sequence[InkPath], lines: Polylines, connector_ends: Array) -> None:
        self.maps = maps
        self.lines = lines
        self.costs = np.array([path.cost for path in paths])
        """[path]."""
        self.is_faint = np.array([path.is_faint for path in paths])
        """[path]."""
        self.is_chord = np.array([path.is_chord for path in paths])
        """[path]."""
        self.end_indices = np.array([path.ends for path in paths], int)
        """[path, end], into the connector ends."""
        self.end_points = connector_ends[self.end_indices]
        """[path, end]."""
        around_ends = maps.at(self.end_points[..., None] + NEIGHBOUR_OFFSETS / 2)
        self.heads = around_ends[..., channels.HEAD].mean(2)
        """[path, end, head]."""
        self.end_peaks = around_ends[..., channels.ENDS].max(2)
        """[path, end, 2]: the confidence of an arrow's tip there, and that of a plain end."""

        points = self.points = lines.points()
        self.headings = _unit(points[lines.shifted_indices(1)] - points[lines.shifted_indices(-1)])
        incoming = _unit(points - points[lines.shifted_indices(-4)])
        outgoing = _unit(points[lines.shifted_indices(4)] - points)
        self.outward = np.column_stack([-outgoing[lines.first], incoming[lines.last]])
        """[path, end]: the direction in which the path would go on past that end."""
        self.end_classes = _end_classes(maps, self.end_indices, self.end_points, self.outward)
        """[path, end, class]."""
        self.steps_from_end = lines.steps_from_ends.min(0)
        self.is_inner = self.steps_from_end >= 3
        self.turns = abs(np.angle(outgoing * incoming.conj())) * self.is_inner
        """In radians."""

        self.values = maps.at(points)
        """[point, channel]."""
        self.ink, self.forward = _ink_along(maps, points, self.headings)
        self.ink_weights = self.ink + 0.01
        self.ink_ahead = np.stack([_ink_along(maps, points + 10 * way, way)[0] for way in (incoming, -outgoing)])
        """[end, point]: the ink straight ahead of a walker who comes from that end."""
        self.dashed = lines.mean(self.values[:, channels.DASHED], self.ink_weights)
        """[path]: the probability that it is dashed."""
        self.darkness = self.values[:, channels.DARKNESS]
        self.mean_darkness = lines.mean(self.darkness)
        """[path]."""
        self.usual_darkness = np.average(self.darkness, weights=self.ink**4 + 1e-9) + 0.05
        """One number, for the picture's sure connectors."""
        self.is_pale = self.darkness < 0.4 * self.usual_darkness


def _end_classes(maps: Maps, end_indices: Array, points: Array, outward: Array) -> Array:
    """Paths that reach one end from about the same direction share a patch."""
    keys = end_indices * _DIRECTIONS + (np.angle(outward) / (2 * np.pi) * _DIRECTIONS).round().astype(int) % _DIRECTIONS
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return maps.classify_ends(points.ravel()[firsts], outward.ravel()[firsts])[inverse.reshape(keys.shape)]


def path_features(samples: PathSamples) -> Array:
    """Returns [path, feature], with the groups of `PATH_FEATURES` that depend on the picture alone filled in."""
    lines = samples.lines
    return PATH_FEATURES.write(
        PATH_FEATURES.allocate(len(lines)),
        length_and_cost=_length_and_cost(samples),
        ink=_ink(samples),
        dashes=_dashes(samples),
        turns=_turns(samples),
        passed_marks=_passed_marks(samples),
        axis_alignment=[lines.mean(abs((samples.headings**4).real))],
        darkness=_darkness(samples),
        direction_certainty=[lines.mean(abs(2 * samples.forward - 1), samples.ink_weights)],
        faint_connector=_faint_connector(samples),
        chord=_chord(samples),
        facing=_facing(samples),
        divider=[lines.mean(samples.values[:, channels.DIVIDER])],
        picture=_picture(samples),
    )


def end_features(samples: PathSamples) -> Array:
    """Returns [path, end, feature], with the groups of `END_FEATURES` that depend on the picture alone filled in."""
    features = END_FEATURES.allocate(len(samples.lines), 2)
    for end in range(2):
        is_near, peaks = samples.lines.steps_from_ends[end] < _NEAR_END_STEPS, samples.end_peaks[:, end].T
        END_FEATURES.write(
            features[:, end],
            peak=[*peaks, *scaled_logit(peaks)],
            stroke_near_end=_stroke_near_end(samples, is_near),
            direction=_direction(samples, end, is_near),
            continuation=_continuation(samples, end, is_near),
            rivals=_rivals(samples, end),
            head=samples.heads[:, end].T,
            end_class=_end_class(samples.end_classes[:, end]),
            against_arrow=[
                samples.lines.mean((samples.forward if end else 1 - samples.forward) > 0.75, samples.ink_weights)
            ],
        )
    return features


def _length_and_cost(samples: PathSamples) -> list[Array]:
    """The length, the cost, the cost of a step, the straightness, and the distance between the ends."""
    lines, costs = samples.lines, samples.costs
    chords = abs(samples.points[lines.last] - samples.points[lines.first])
    return [
        np.log(lines.lengths / 10),
        np.log1p(costs) / 2,
        np.log(costs / lines.lengths + 0.03) / 2,
        chords / lines.lengths / FINE_CELL,
        np.log1p(chords / NODE_SIZE),
    ]


def _ink(samples: PathSamples) -> list[Array]:
    """The mean ink and its mean logarithm, the worst three steps, and the steps with hardly any ink and with little."""
    lines, ink, log_ink = samples.lines, samples.ink, np.log(samples.ink_weights)
    smoothed_surprise = np.convolve(-log_ink, np.ones(3) / 3)[1:-1] * (samples.steps_from_end >= 1)
    return [
        lines.mean(ink),
        lines.mean(log_ink),
        lines.max(smoothed_surprise) / 2,
        np.log1p(lines.sum(ink < 0.1)),
        np.log1p(lines.sum(ink < 0.4)),
    ]


def _dashes(samples: PathSamples) -> list[Array]:
    """Whether the path is dashed, and how much that varies along it."""
    deviations = abs(samples.values[:, channels.DASHED] - samples.lines.spread(samples.dashed))
    return [samples.dashed, samples.lines.mean(deviations, samples.ink_weights) * 3]


def _turns(samples: PathSamples) -> list[Array]:
    """The sharpest turn, the sum of the clear turns, and the sharpest turn at a crossing, where both strokes go on."""
    lines, turns = samples.lines, samples.turns
    return [
        lines.max(turns),
        np.log1p(lines.sum(np.where(turns > 0.4, turns, 0)) / 4),
        lines.max(turns * samples.ink_ahead.min(0)),
    ]


def _passed_marks(samples: PathSamples) -> list[Array]:
    """Whether the path runs through an arrow's tip, through a plain end, and along a plate's border."""
    lines, values = samples.lines, samples.values
    return [
        lines.max(values[:, channels.ARROW_TIP] * samples.is_inner),
        lines.max(values[:, channels.PLAIN_END] * samples.is_inner),
        lines.mean(values[:, channels.PLATE_BORDER]),
    ]


def _darkness(samples: PathSamples) -> list[Array]:
    """How dark and how even the picture's own stroke is under the path, whatever the encoder makes of it."""
    lines, darkness, mean, usual = samples.lines, samples.darkness, samples.mean_darkness, samples.usual_darkness
    relative_to_usual = np.log((mean + 0.05) / usual)
    unevenness = lines.mean(abs(darkness - lines.spread(mean))) * 2
    pale_share = lines.mean(samples.is_pale)
    palest_stretch = lines.max(np.convolve(samples.is_pale, np.ones(7) / 7)[3:-3] * samples.is_inner)
    where_ink_is_lacking = lines.mean(darkness, 1.01 - samples.ink) / usual
    roughness = lines.mean(abs(np.gradient(darkness)), samples.is_inner + 0.01) * 4
    sides = [samples.maps.at(samples.points + side * samples.headings)[:, channels.DARKNESS] for side in (8j, -8j)]
    on_both_sides = lines.mean(np.minimum(*sides)) * 2
    return [
        mean,
        relative_to_usual,
        unevenness,
        pale_share,
        palest_stretch,
        where_ink_is_lacking,
        roughness,
        on_both_sides,
    ]


def _faint_connector(samples: PathSamples) -> list[Array]:
    """Whether it is a faint path, its ink if a plate's border counts as ink, and its steps over blank paper."""
    lines, ink = samples.lines, samples.ink
    return [
        samples.is_faint,
        lines.mean(np.log(ink + samples.values[:, channels.PLATE_BORDER] + 0.01)),
        np.log1p(lines.sum(samples.is_pale & (ink < 0.3))),
    ]


def _chord(samples: PathSamples) -> list[Array]:
    """Whether it was proposed as a chord, how well ink bears out its chord, and how far it strays from that."""
    lines, (tails, heads) = samples.lines, samples.end_points.T
    support = chord_support(samples.maps, samples.end_points)
    sideways = ((samples.points - lines.spread(tails)) * lines.spread(_unit(heads - tails)).conj()).imag
    return [samples.is_chord, support, support > 0.95, np.log1p(lines.max(abs(sideways))) / 2]


def _facing(samples: PathSamples) -> list[Array]:
    """Whether the two ends point the same way, as when it joins two twigs of a fork, and how far it doubles back."""
    lines, (tails, heads) = samples.lines, samples.end_points.T
    along = (samples.headings * lines.spread(_unit(heads - tails)).conj()).real
    return [(samples.outward[:, 0] * samples.outward[:, 1].conj()).real, lines.mean(along < 0.2)]


def _picture(samples: PathSamples) -> list[float]:
    """Of the whole picture: the share of arrowheads among its ends, and how sure its ends and directions are."""
    _, firsts = np.unique(samples.end_indices, return_index=True)
    peaks = samples.end_peaks.reshape(-1, 2)[firsts]
    weights = peaks.sum(1) ** 2 + 1e-9
    return [
        4 * np.average(peaks[:, 0] > peaks[:, 1], weights=weights) - 1,
        2 * np.average(peaks.max(1), weights=weights) - 1,
        2 * np.average(abs(2 * samples.forward - 1), weights=samples.ink_weights**2) - 1,
    ]


def _end_class(probabilities: Array) -> list[Array]:
    """The probability of each class, and how sure the classifier is of an arrowhead and of no end."""
    return [*probabilities.T, scaled_logit(probabilities @ IS_ARROWHEAD), scaled_logit(probabilities[:, -1])]


def _stroke_near_end(samples: PathSamples, is_near: Array) -> list[Array]:
    """Near the end: the ink, how much darker the stroke is than on the whole path, and whether it is dashed."""
    lines = samples.lines
    return [
        lines.mean(samples.ink, is_near),
        lines.mean(samples.darkness, is_near) - samples.mean_darkness,
        lines.mean(samples.values[:, channels.DASHED], is_near),
    ]


def _direction(samples: PathSamples, end: int, is_near: Array) -> list[Array]:
    """Whether the arrow points away from this end, by the maps near the end and along the whole path."""
    points_away = 1 - samples.forward if end else samples.forward
    return [
        scaled_logit(samples.lines.mean(points_away, is_near * samples.ink_weights)),
        scaled_logit(samples.lines.mean(points_away, samples.ink_weights)),
    ]


def _continuation(samples: PathSamples, end: int, is_near: Array) -> list[Array]:
    """The sharpest turn off a stroke that goes straight on, the sharpest turn near the end, and the ink past it."""
    outward = samples.outward[:, end]
    return [
        samples.lines.max(samples.turns * samples.ink_ahead[end]),
        samples.lines.max(samples.turns * is_near),
        _ink_along(samples.maps, samples.end_points[:, end] + 8 * outward, outward)[0],
    ]


def _rivals(samples: PathSamples, end: int) -> list[Array]:
    """Of the other paths that share this end: how many are cheaper, and how much worse than this one the best is."""
    ends, costs = samples.end_indices, samples.costs
    is_rival = (ends[:, end, None, None] == ends).any(2) & ~np.eye(len(ends), dtype=bool)
    is_rival &= samples.is_faint[:, None] == samples.is_faint  # the costs of faint paths are on another scale
    penalties = np.log1p(costs) + 2 * (1 - samples.end_peaks.sum(2).min(1).clip(max=1))
    return [
        np.log1p((is_rival & (costs < costs[:, None])).sum(1)),
        np.where(is_rival, penalties, 6).min(1) - penalties,
    ]


def nearest_eighths(headings: Array) -> Array:
    """Rounds directions to eighths of a turn, from 0 to 7. Modulo 4, that is the axis of the `INK` channels."""
    return (np.angle(headings) / (np.pi / 4)).round().astype(int) % 8


def _ink_along(maps: Maps, points: Array, headings: Array) -> tuple[Array, Array]:
    """Returns the probabilities that a connector runs along the heading at each point, and that its arrow does."""
    values, eighths, index = maps.at(points), nearest_eighths(headings), np.arange(len(points))
    forward = values[index, channels.FORWARD.start + eighths % 4]
    return values[index, channels.INK.start + eighths % 4], np.where(eighths < 4, forward, 1 - forward)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(abs(vectors), 1e-6)
