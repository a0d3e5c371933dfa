"""What in a label is mathematics, and what stays text."""
# ruff: noqa: RUF001

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.formulas import EVERY_SYMBOL, USUAL, random_formulas
from unrender.languages.diagram.mathematics.commands import NAMES
from unrender.languages.diagram.mathematics.formula import MAX_DEPTH, MAX_LENGTH
from unrender.languages.diagram.mathematics.plain import plain_text
from unrender.languages.diagram.mathematics.spans import Span, faults, joined, literal, split
from unrender.languages.diagram.mathematics.typed import with_dollars
from unrender.languages.diagram.writing.formats.tikz.latex_text import latex
from unrender.languages.diagram.writing.layout.text import cleaned, wrapped

labels = st.lists(st.sampled_from([*"$$$\\x1_^{} ,\n", r"\alpha", "$q_0$", " word "]), max_size=14).map("".join)


def formulas_in(label):
    return [span.text for span in split(label) if span.is_formula]


def test_a_label_is_split_into_text_and_formulas():
    assert split(r"loss $\ell$, \$5") == (Span("loss "), Span(r"\ell", is_formula=True), Span(", $5"))
    assert formulas_in(r"$5 or $x$, 10$^3$, 5$\times$5, $a$$b$ and $ \mu $") == ["x", "^3", r"\times", *"ab", r" \mu "]
    assert all(formulas_in(f"${source}$") == [source] for source in USUAL + EVERY_SYMBOL)


def test_doubled_dollars_make_a_formula_too():
    assert split("$$x$$") == (Span("x", is_formula=True),)
    assert split(r"a $$\ell$$ \$$b$\$") == (Span("a "), Span(r"\ell", True), Span(" $"), Span("b", True), Span("$"))
    assert formulas_in("$a$$b$$c$ $$d$$$e$") == [*"abcde"]
    assert formulas_in(with_dollars(r"$$x$$ and \beta")) == ["x", r"\beta"] and "\\$" not in with_dollars(
        r"$$x$$ \beta"
    )


@pytest.mark.parametrize(
    "text", ["$3 or $40", "$$ or $$", "$3-$4", "5$ or 6$", "5$/10$", "a,$/$", "ε, $ → $", "$$", "$a\nb$", "$"]
)
def test_prices_and_stack_symbols_stay_text_with_no_complaint(text):
    assert (split(text), faults(text)) == ((Span(text),), [])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\input{x}", r"\input is not allowed"),
        (r"\text{\input{x}}", "takes plain text"),
        (r"\csname x\endcsname", r"\csname is not allowed"),
        (r"x^^5cinput", "a ^ is out of place"),
        (r"\alpha\\b", r"\\ is not allowed"),
        (r"x_1%", r"write \%"),
        (r"x_1}{", "a } is out of place"),
        (r"\frac{a", "a } is missing"),
        (r"\frac{a}", "an argument is missing"),
        (r"x_1_2", "double subscript"),
        (r"\left(x", r"\right is missing"),
        (r"\mathbb{1}", r"\mathbb has no 1"),
        (r"x_中", "中 is not a mathematical character"),
        ("{" * (MAX_DEPTH + 1) + "}" * (MAX_DEPTH + 1), f"limit of {MAX_DEPTH}"),
        (r"\hat" * 70 + " x", f"limit of {MAX_DEPTH}"),
        ("_" + "x" * MAX_LENGTH, f"limit of {MAX_LENGTH}"),
    ],
    ids=lambda text: text[:16],
)
def test_what_is_outside_the_allow_list_stays_text_and_says_why(source, cause):
    assert split(f"${source}$") == (Span(f"${source}$"),)
    (fault,) = faults(f"${source}$")
    assert cause in fault


@pytest.mark.slow
def test_a_label_full_of_dollars_is_split_quickly():
    start = time.process_time()
    for text in ("$" * 100_000, "$_" * 50_000, "$" + "\\$" * 50_000, "$" + "{" * 100_000 + "$"):
        assert not formulas_in(text)
    assert time.process_time() - start < 2


@given(labels)
def test_any_text_can_be_shown_as_it_is(text):
    assert split(literal(text)) == (Span(text),) * bool(text)


@given(labels, st.integers(1, 12))
def test_wrapping_keeps_every_formula_whole_and_makes_none(label, columns):
    label = cleaned(label)
    lines = wrapped(label, columns)

    def shown(spans):
        return "".join(f"<{span.text.strip('{ }')}>" if span.is_formula else span.text for span in spans).split()

    assert "".join(word for line in lines for word in shown(split(line))) == "".join(shown(split(label)))


def test_a_line_is_wrapped_by_what_its_formulas_show():
    assert wrapped(r"a $\alpha + \beta$ b, or $\gamma$", 10) == (r"a $\alpha + \beta$ b,", r"or $\gamma$")
    assert formulas_in(joined([Span("x", is_formula=True), Span("2")])) == ["{x}"]


@pytest.mark.parametrize(
    ("label", "written"),
    [
        ("xₜ₊₁", "$x_{t+1}$"),
        ("θ₁² and xᵢyⱼ", r"$\theta_1^2$ and $x_i$$y_j$"),
        ("CO₂, H₂O, 5 m²", "CO${}_2$, H${}_2$O, 5 m${}^2$"),
        ("$ŷₜ₋₁ ∈ ℝ²$", r"$\hat{y}_{t-1} \in \mathbb{R}^2$"),
        ("$αx′$", r"$\alpha x'$"),
        (r"$\bm{x}'_1^2 \frac12$", r"$\boldsymbol{x}'^2_1 \frac{1}{2}$"),
        (r"p $p_\theta(x \mid z)$ \$", r"p $p_\theta(x \mid z)$ $\$$"),
    ],
)
def test_typed_and_pasted_mathematics_becomes_the_latex_that_one_would_write(label, written):
    assert latex([label]) == written


def test_only_allowed_commands_are_written():
    written = latex([f"${source}$" for source in random_formulas(0, 300) if r"\text" not in source])
    assert set(re.findall(r"\\(?:[A-Za-z]+|.)", written)) <= {*NAMES, "\\\\"}


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("$q_0$", "q₀"),
        (r"$x_{t+1} = -\hat{y}'$ \$", "xₜ₊₁ = −ŷ′ $"),
        (r"$\frac{s+1}{2}\leq\sqrt{p_\theta}$", "(s + 1)/2 ≤ √p_θ"),
        (r"$\mathbb{R}^{d_k}\not\subset\mathcal{L}$", "ℝ^(dₖ) ⊄ ℒ"),
    ],
)
def test_a_formula_in_plain_unicode(label, text):
    assert plain_text(label) == text
