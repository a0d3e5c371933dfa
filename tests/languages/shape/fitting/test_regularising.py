"""What is nearly regular becomes so, and what is not stays."""

import pytest

from unrender.languages.shape.fitting.regularising import regularised
from unrender.languages.shape.solids.solid import Solid, bounds_of_all


@pytest.mark.parametrize(("fitted", "regular"), [(0.9, 1), (0.5, 0.5)], ids=["nearly as thick", "half as thick"])
def test_a_rail_is_flush_with_slanted_posts_only_if_it_is_about_as_thick(fitted, regular):
    posts = [Solid("back", ((0, 12), (0, 1), (z, z + 1)), lean=(0, 3, 0)) for z in (-6, 5)]
    rail = Solid("bar", ((8, 12), (2.5 - fitted / 2, 2.5 + fitted / 2), (-5, 5)), lean=(0, 1, 0))
    solids = regularised([*posts, rail], bounds_of_all(posts))
    assert [solid.sizes[1] for solid in solids if solid.name == "bar"] == [pytest.approx(regular)]
