"""The habits of one person or drawing program, drawn at random. Lengths are the draft's, and ink is 0 to 255."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

from unrender.languages.common.hand import ArrowheadKind
from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.lettering import FONTS

_WAVELENGTHS = (230, 120, 70, 40, 22, 11)
_HAND_ARROWHEADS: dict[ArrowheadKind, float] = {"open": 6, "filled": 3, "hollow": 1}
_PRINTED_ARROWHEADS: dict[ArrowheadKind, float] = {"open": 2.5, "filled": 5, "stealth": 3, "hollow": 0.6}


class Wave(NamedTuple):
    """A plane wave over the page. It moves a point by `amplitude * sin((point * frequency).real + phase)`."""

    frequency: complex
    phase: float
    amplitude: complex


@dataclass(frozen=True)
class PenStyle:
    unsteadiness: float
    """Scales every error of a hand. It is 0 for a drawing program, and from 0.3 to 2 for a person."""
    width: float
    wobble: list[Wave]
    tilt: complex
    """The rotation of the whole figure, as a factor of length 1."""
    arrowhead_kind: ArrowheadKind
    barb_length: float
    barb_angle: float
    edge_gap: float
    """How far short of its nodes an edge stops."""
    dash_period: float
    dash_share: float
    """The share of a period that the dash takes."""
    fill_ink: float
    font: str
    handwriting_slant: float
    joins_letters: bool
    edge_ink: float
    edge_width_factor: float
    node_ink: float
    highlighted_share: float
    """The share of edges that are bold or in another colour."""
    shadow_offset: complex
    overshoot: float
    """At most how far an edge runs on into its nodes, if it leaves no gap."""
    has_arrowheads_midway: bool
    corner_share: float
    """The size of slants, folds and round corners, as `outline` takes it."""
    tints_double_nodes: bool
    page_ink: float
    """An even tint of the whole page, on which the nodes are white."""
    block_width: float
    """Short, straight arrows are drawn as shapes whose shafts are this wide, unless it is 0."""

    @property
    def by_hand(self) -> bool:
        return self.unsteadiness > 0

    @property
    def usual_head(self) -> str:
        """The grammar's name for `arrowhead_kind`."""
        return {"hollow": "triangle", "stealth": "filled"}.get(self.arrowhead_kind, self.arrowhead_kind)

    @property
    def rounds_elbows(self) -> bool:
        """True of three styles in ten. It follows from `dash_share` only to use no further random number."""
        return self.dash_share > 0.58

    @property
    def has_borderless_fills(self) -> bool:
        """Whether a filled node has no outline, as in a quarter of the drawing programs."""
        return not self.by_hand and self.dash_share < 0.4


def random_pen_style(draft: Draft) -> PenStyle:
    random, by_hand = draft.random, draft.by_hand
    unsteadiness = random.uniform(0.3, random.choice(1.3, 1.3, 2)) if by_hand else 0.0
    width = random.log_uniform(0.5, 3.0) if by_hand else random.log_uniform(0.4, 2.2)
    return PenStyle(
        unsteadiness=unsteadiness,
        width=width,
        wobble=[_random_wave(random, wavelength, unsteadiness) for wavelength in _WAVELENGTHS],
        tilt=cmath.rect(
            1, random.uniform(-0.06, 0.06) * (unsteadiness or random.chance(0.1)) * random.choice(0.3, 1, 1.5)
        ),
        arrowhead_kind=random.weighted(_HAND_ARROWHEADS if by_hand else _PRINTED_ARROWHEADS),
        barb_length=random.log_uniform(2.8 if by_hand else 2, 13 + 2 * unsteadiness) + width,
        barb_angle=random.uniform(0.28, 0.62) + 0.15 * unsteadiness,
        edge_gap=random.choice(0, 0, random.uniform(0, 3), random.uniform(0, 7) if by_hand else 1),
        dash_period=random.uniform(3, 8) + 2 * width + 3 * unsteadiness,
        dash_share=random.uniform(0.3, 0.7),
        fill_ink=random.choice(random.uniform(15, 110), random.uniform(15, 110), random.uniform(110, 255)),
        font=random.choice(*FONTS),
        handwriting_slant=random.uniform(-0.1, 0.35),
        joins_letters=random.chance(0.3),
        edge_ink=random.choice(255, 255, random.uniform(110 if by_hand else 80, 255)),
        edge_width_factor=random.choice(1, 1, random.log_uniform(0.5, 2)),
        node_ink=random.choice(255, 255, 255, random.uniform(100, 255)),
        highlighted_share=random.chance(0.1) * 0.3,
        shadow_offset=random.chance(0.06) * random.uniform(1, 3) * (1 + 1j) * (not by_hand),
        overshoot=random.chance(0.25) * 4 * unsteadiness,
        has_arrowheads_midway=random.chance(0.05 * unsteadiness),
        corner_share=draft.corner_share,
        tints_double_nodes=not by_hand
        and any(node.style == "filled" and node.text for node in draft.figure.nodes.values()),
        page_ink=random.chance(0.06) * random.uniform(8, 40) * (not by_hand),
        block_width=random.chance(0.05) * random.uniform(2.5, 8),
    )


def _random_wave(random: RandomSource, wavelength: float, unsteadiness: float) -> Wave:
    return Wave(
        frequency=cmath.rect(math.tau / wavelength, random.uniform(0, math.tau)),
        phase=random.uniform(0, 7),
        amplitude=random.normal_point(unsteadiness * wavelength * 0.006),
    )
