"""Formulas for tests: some that people write, and random ones from the whole allow-list."""
# ruff: noqa: RUF001

import itertools
import random

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.mathematics import commands
from unrender.languages.diagram.mathematics.spans import fault_of

USUAL = [
    r"q_0",
    r"x_{t+1}",
    r"\ell(\theta)",
    r"\hat{\mathbf{y}}_{T'}",
    r"\mathbf{h}'_1",
    r"K\frac{s+1}{s+5}",
    r"\frac{2}{s^2(s+2)}",
    r"p_\theta(\vec{z})",
    r"\boldsymbol{\mu}_0",
    r"w_{1,3}^{(2)}",
    r"\sum_{i=1}^{n}x_i",
    r"\sqrt{x^2+1}",
    r"\dfrac{a}{b}",
    r"W^\top",
    r"\left(\frac{a}{b}\right)^2",
    r"\max_a\log\sin(x)",
    r"\|x\|_2\leq-1",
    r"\{1,\dots,n\}",
    r"\mathcal{L}_\text{total}",
    r"f: X \times_Z Y \to \mathbb{R}^n",
    r"\frac{1}{\sqrt{2\pi}} e^{-\frac{x^2}{2}}",
    r"P(A \mid B) = 50\%",
]
EVERY_SYMBOL = ["".join(f"{name} " for name in list(commands.SYMBOLS)[start::24]) + "x" for start in range(24)]
_WORDS = ["", "a b", "é ß ą", r"\% \_ \& \# \$ \{", '~^<"`', "θ₁", "中", "--", "] , ="]
_LOOSE = [*"{}_^'[] ", *"ₜ₊²′°ŷℝ𝐱", r"\left", r"\right", r"\not", r"\sqrt[", "x", "1", "(", "."]


def random_formulas(seed, count):
    """Formulas that the parser accepts. They are built at random, and some are then damaged at random."""
    rng = random.Random(seed)
    symbols, delimiters, sizes = sorted(commands.SYMBOLS), sorted(commands.DELIMITERS), sorted(commands.SIZES)

    def argument(depth):
        return f"{{{row(depth + 1)}}}" if rng.random() < 0.6 else item(depth + 1)

    def item(depth):
        match rng.randrange(12) if depth < 3 else 0:
            case 1 | 2:
                name = rng.choice([*commands.ARGUMENT_COUNTS, r"\bm", r"\stackrel"])
                arity = commands.ARGUMENT_COUNTS[commands.SYNONYMS.get(name, name)]
                return f"{name} " + "".join(argument(depth) for _ in range(arity))
            case 3 | 4:
                return item(depth + 1) + "'" * rng.randrange(2) + rng.choice("_^") + argument(depth)
            case 5:
                return rf"\left{rng.choice(delimiters)} {row(depth + 1)}\right{rng.choice(delimiters)} "
            case 6:
                return rng.choice([f"{rng.choice(sizes)}{rng.choice(delimiters)} ", r"\not\in ", r"\operatorname{a-b}"])
            case 7:
                words = f"{rng.choice(list(commands.WORDS))}{{{rng.choice(_WORDS)}}}"
                return rng.choice([words, rf"\sqrt[{row(depth + 1)}]{argument(depth)}"])
            case 8:
                return rng.choice(_LOOSE)
        return rng.choice(symbols) + " "

    def row(depth):
        return "".join(item(depth) for _ in range(rng.randrange(4)))

    sources = (row(0).strip() for _ in itertools.count())
    return list(itertools.islice((source for source in sources if not fault_of(source)), count))


def boxes_with(labels):
    """A program with a box for each label, four to a row."""
    places = (complex(400 * (index % 4), 200 * (index // 4)) for index in itertools.count())
    nodes = (Node(f"b{key}", "box", Box.at(next(places), 300, 100), text=text) for key, text in enumerate(labels))
    return tuple(node.call() for node in nodes)
