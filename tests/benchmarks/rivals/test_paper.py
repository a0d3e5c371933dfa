import itertools
import math

from benchmarks.rivals.paper import likeliest_combinations
from tests.support.helpers import ROOT
from unrender.languages.language_file import read_language
from unrender.models.network import build_network


def test_the_preset_is_a_resnet18_that_the_launcher_can_load():
    encoder = build_network(read_language(ROOT / "benchmarks/rivals/paper_drawing.py"), {"side": 64}).encoder
    kernels = [weight for part in (encoder.stem, encoder.body) for weight in part.parameters() if weight.ndim > 1]
    assert sum(kernel.numel() for kernel in kernels) == 11_166_912 - 64 * 7 * 7  # the usual count, less one colour
    assert encoder.shape == (512, 2, 2)


def test_independent_heads_propose_every_call_once_and_in_order():
    fields = [[0.2, 0.7, 0.1], [0.45, 0.55], [0.6, 0.01, 0.39]]
    combinations = itertools.product(*(range(len(field)) for field in fields))
    wanted = [(list(choices), math.prod(map(list.__getitem__, fields, choices))) for choices in combinations]
    assert list(likeliest_combinations(fields)) == sorted(wanted, key=lambda pair: -pair[1])
