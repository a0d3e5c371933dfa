"""From a recogniser's probabilities to a label."""

import math
from collections import defaultdict
from itertools import groupby, product
from random import Random

import numpy as np
import pytest

from unrender.languages.diagram.mathematics import spans
from unrender.languages.diagram.reading.ocr.decoding import likeliest
from unrender.languages.diagram.reading.ocr.emissions import Emissions
from unrender.languages.diagram.reading.ocr.glyphs import ACCENTS, BOLD, HAT, MARKS, TYPEFACES, Glyph, plain
from unrender.languages.diagram.reading.ocr.markup import label_of
from unrender.languages.diagram.reading.ocr.prior import Prior
from unrender.models.diagram.reader.alphabet import MAIN


def emitted(characters, *steps):
    """A step is a character, or several with their probabilities. The blank is the empty one."""
    rows = [step if isinstance(step, dict) else {step: 1} for step in steps]
    return np.array([[row.get(character, 0) for character in characters] for row in rows], np.float32)


def glyphs(text):
    """As in LaTeX, but each character of a script has its own _ or ^."""
    found, level = [], "base"
    for character in text:
        if character not in "_^":
            found.append(Glyph(character, level))
        level = {"_": "sub", "^": "super"}.get(character, "base")
    return found


@pytest.mark.parametrize("seed", range(5))
def test_likelihoods_and_the_best_reading_are_those_of_summing_over_every_path(seed):
    emissions = Emissions(("", "a", "b"), np.random.default_rng(seed).dirichlet([1, 1, 1], 5))
    sums = defaultdict(float)
    for path in product(range(3), repeat=5):
        text = "".join(emissions.characters[index] for index, _ in groupby(path))
        sums[tuple(plain(text))] += math.prod(emissions.main[range(5), path])
    assert np.exp(emissions.log_likelihoods(list(sums))) == pytest.approx(list(sums.values()))
    assert likeliest(emissions, Prior([]))[0] == max(sums, key=sums.get)


@pytest.mark.parametrize(("share", "text"), [(0.7, "cat"), (0.995, "cal")])
def test_a_listed_word_wins_only_where_the_recogniser_hesitates(share, text):
    characters = ("", *"aclt")
    emissions = Emissions(characters, emitted(characters, "c", "a", {"l": share, "t": 1 - share}))
    assert likeliest(emissions, Prior(["cat"]))[0] == tuple(plain(text))


def test_the_raised_row_is_merged_by_position():
    main, raised = ("", *"xi+y"), ("", "2", *MARKS)
    lowered = np.array([0, 0, 1, 0, 0])
    emissions = Emissions(
        main, emitted(main, "x", "", "i", "+", "y"), lowered, emitted(raised, "", "2", "", "", HAT), raised
    )
    assert label_of(likeliest(emissions, Prior([]))[0]) == r"$x_i^2+\hat{y}$"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("q_0", "$q_0$"),
        ("x_t_+_1 = 2x_t", "$x_{t+1} = 2x_t$"),
        ("loss \u2113(θ)", r"loss $\ell(\theta)$"),
        ("p_d_a_t_a(x)", r"$p_{\mathrm{data}}(x)$"),
        ("y_i_j_t", "$y_{ijt}$"),
        ("a, ε → $", r"$a, \varepsilon \rightarrow \$$"),
        ("πr^2", r"$\pi r^2$"),
        ("log(x_i)", r"$\log(x_i)$"),
        ("net → credits", "net → credits"),
        ("β-VAE", "β-VAE"),
        ("<<abstract» Pet", "«abstract» Pet"),
        ("e^-x", "$e^{-x}$"),
        ("w_1,_0^(^1)", "$w_{1,0}^{(1)}$"),
        ("R = -1", "R = -1"),
        ("Pack_age", "Package"),
        ("A^6/_1_0", "A 6/10"),
        ("$x$", r"\$x\$"),
        ("1 |- (q_0,R)", "1 |- $(q_0,R)$"),
        ("go f", r"$g \circ f$"),
        ("fog", "fog"),
        ("(1.5 Ab) \u05d2\u05d1\u05d0", "\u05d0\u05d1\u05d2 (Ab 1.5)"),
    ],
)
def test_mathematics_goes_between_dollars_and_all_else_stays_text(text, label):
    assert label_of(glyphs(text)) == label


def test_a_bold_letter_is_a_variable_but_not_in_a_word():
    assert label_of([Glyph("x", typeface=BOLD)]) == r"$\mathbf{x}$"
    assert label_of([Glyph("x", typeface=BOLD), *plain("ray")]) == "xray"


def test_whatever_is_read_passes_the_allow_list():
    rng, formulas = Random(0), 0
    for _ in range(600):
        line = [
            Glyph(
                rng.choice(rng.choice((MAIN, "ax1 $\\"))),
                rng.choice(("base", "base", "base", "sub", "super")),
                *(rng.choice(marks) if rng.random() < 0.1 else "" for marks in (ACCENTS, TYPEFACES)),
            )
            for _ in range(rng.randint(0, 7))
        ]
        label = label_of(line)
        assert spans.faults(label) == [], line
        formulas += spans.has_formula(label)
    assert formulas > 150
