import numpy as np

from benchmarks.rivals.drawing_languages import CanonicalDrawing
from tests.support.baselines import clean_examples
from unrender.languages.drawing.grammar import circle
from unrender.search.traces import guided_trace


def test_canonical_order_leaves_one_path():
    language = CanonicalDrawing()
    example = clean_examples(language)[0]
    box, ring = example.program
    visits = guided_trace(language, example, 4, np.random.default_rng(0)).visits
    assert visits == (((), (ring,)), ((ring,), (box,)), ((ring, box), ()))
    assert language.good_next(example, (circle((1, 1), 1),)) is None
