"""Adds the element `row` to ziamath. Importing this imports ziamath and reads its font."""

from typing import Any
from xml.etree.ElementTree import Element

from unrender.warning_filters import ignoring_warnings

with ignoring_warnings("ziamath|ziafont"):
    from ziamath.config import config
    from ziamath.nodes.mrow import Mrow
    from ziamath.zmath import Math

__all__ = ["Math", "config"]


class _Row(Mrow, tag="row"):
    """An `mrow` that lays its children out once. ziamath's own does so twice, so nesting takes exponential time.

    The first pass only sizes stretchy brackets, and `mathml.py` gives those their size.
    """

    def _get_height_nostretch(self, line: list[Element], **kwargs: Any) -> tuple[float, float]:
        return 0, 0


_Row.mtag = Mrow.mtag
