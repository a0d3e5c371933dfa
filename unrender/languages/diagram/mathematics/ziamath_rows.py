"""Adds the element `row` to ziamath. Importing this imports ziamath and reads its font."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from unrender.warning_filters import ignoring_warnings

with ignoring_warnings("ziamath|ziafont"):
    from ziamath.config import config
    from ziamath.drawable import Drawable, Glyph
    from ziamath.mathtable import AssembledGlyph
    from ziamath.nodes.mnode import Mnode
    from ziamath.nodes.mrow import Mrow
    from ziamath.zmath import Math

__all__ = ["Math", "config", "glyph_of", "leaves"]


class _Row(Mrow, tag="row"):
    """An `mrow` that lays its children out once. ziamath's own does so twice, so nesting takes exponential time.

    The first pass only sizes stretchy brackets, and `mathml.py` gives those their size.
    """

    def _get_height_nostretch(self, line: list[Element], **kwargs: Any) -> tuple[float, float]:
        return 0, 0


_Row.mtag = Mrow.mtag


def leaves(node: Drawable, place: complex = 0) -> Iterator[tuple[Drawable, complex]]:
    """The glyphs and rules of a formula's tree, each with the point at which it is drawn."""
    if isinstance(node, Mnode):
        for offset, child in zip(node.nodexy, node.nodes, strict=False):
            yield from leaves(child, place + complex(*offset))
    else:
        yield node, place


def glyph_of(leaf: Drawable) -> Glyph | None:
    """The leaf, if it is one glyph of the font: no rule, no sign for a missing one, and no bracket built of pieces."""
    if isinstance(leaf, Glyph) and not isinstance(leaf.glyph, AssembledGlyph) and leaf.glyph.index and not leaf.phantom:
        return leaf
    return None
