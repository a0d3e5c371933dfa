"""Made-up text for the sampler's diagrams. It is rich in the signs that look like shapes and arrows."""

from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase

from unrender.languages.common.random_source import RandomSource

_LETTERS = "aaabcddeeeefghiiiklmmnnnooooprrsssttuuvwxyz"
_GREEK = "αβθλμσφπ"


def word(random: RandomSource, length: int) -> str:
    text = "".join(random.choice(*_LETTERS) for _ in range(length))
    return random.weighted({text: 5, text.capitalize(): 4, text.upper(): 1})


def phrase(random: RandomSource, max_width: float, max_lines: int) -> str:
    """Words and signs on up to three lines. `max_width` is approximate, and is measured in heights of a line."""
    longest, rows = max(2, int(max_width / 0.5)), []
    for _ in range(random.integer(1, min(max_lines, 3))):
        row = ""
        while len(row) < (length := random.integer(longest // 2, longest)):
            sign = random.choice("=", "=", "+", "-", "<", ">", "<=", "->", "0", "1", "10", "()", "?", '"', "/")
            row += f" {sign if row and random.chance(0.35) else word(random, random.integer(1, 8))}"
        rows.append(row[: length + 1].strip() or "x")
    return "\n".join(rows)


def naming_scheme(random: RandomSource) -> Callable[[int], str]:
    """A function from a node's index to its name, such as q_0, 1 or A. One scheme leaves every name empty."""
    letter, first = random.choice(*"qqqqsSvxpQ"), random.integer(0, 1)

    def subscripted(index: int) -> str:
        return f"{letter}_{index}"

    def numbered(index: int) -> str:
        return str(index + first)

    def lettered(index: int) -> str:
        return ascii_uppercase[index % 26]

    schemes: list[Callable[[int], str]] = [
        subscripted,
        lambda index: f"{letter}{index}",
        numbered,
        lambda index: str(random.integer(0, 99)),
        lettered,
        lambda index: ascii_lowercase[index % 26],
        lambda index: word(random, random.integer(2, 5)),
        lambda index: "",
    ]
    return random.choice(*schemes, subscripted, numbered, lettered)  # the common ones count twice


def decision_outcome(random: RandomSource) -> str:
    """The text on an edge that leaves a flowchart's decision."""
    return random.choice("yes", "no", "Yes", "No", "NO", "true", "false", "Y", "N", word(random, random.integer(2, 7)))


def transition_symbols(random: RandomSource) -> str:
    """The text on a transition of an automaton."""
    letters = random.choice("01", "01", "ab", "ab", "abcd", "01ε", "oO08")
    a, b = random.choice(*letters), random.choice(*letters)
    return random.weighted(
        {a: 12, f"{a},{b}": 4, f"{a}/{b}": 1, f"{a},{b}->{a}": 1, word(random, random.integer(3, 7)): 1.5}
    )


def variable(random: RandomSource) -> str:
    """A Latin or a Greek letter, half of the time with a subscript."""
    letter = random.choice(*_GREEK, *"xyzwhXYZABCDO")
    return letter + random.choice("", "", f"_{random.choice(*'ijnkt012')}", f"_{random.choice('ij', 'dn', 't-1')}")


def index_range(random: RandomSource) -> str:
    """The text of a plate, which says how often its contents repeat."""
    letter = random.choice(*"NMKDT")
    return random.choice(letter, letter, f"{letter.lower()}=1,...,{letter}", word(random, random.integer(3, 8)))


def formula(random: RandomSource) -> str:
    """A short piece of mathematics, such as names an object or a signal."""
    a, b, c = (random.choice(*"ABCEFGHKMPRSUVWXYZ", *"fghpqruvxyz", *_GREEK) for _ in range(3))
    script = random.choice("^n", "^2", "^*", "^(1)", "^-1", "_0", "_1", "_i", "_t-1", "_n+1")
    sign = random.choice("×", "×", "+", "/", "=", ",")  # noqa: RUF001
    forms = a, a, a + script, a + script, variable(random), f"{a}({b})", f"{a}{script} ({b},{c})", f"{a} {sign} {b}"
    return random.choice(*forms, f"{a}{b}", f"{a}[{b}]", random.choice(*"01"))


def fraction(random: RandomSource) -> str:
    above, below = random.choice("1", formula(random)), formula(random)
    return f"{above}\n{'—' * max(len(above), len(below))}\n{below}"


def name(random: RandomSource, max_lines: int = 1) -> str:
    """A word or two on each line."""
    lines = (
        " ".join(word(random, random.integer(2, 8)) for _ in range(random.choice(1, 1, 1, 2)))
        for _ in range(random.integer(1, max_lines))
    )
    return "\n".join(lines)


def text_node_scheme(random: RandomSource) -> Callable[[], str]:
    """A function that gives the texts of one figure's bare nodes: all formulas, all words, or some of each."""
    formula_share, max_lines = random.choice(0, 0, 0.4, 1, 1), random.choice(1, 1, 2, 3)
    return lambda: formula(random) if random.chance(formula_share) else name(random, max_lines)


def member(random: RandomSource) -> str:
    """A line in a compartment of a class or a table."""
    ending = random.choice("", "()", "()", f": {word(random, random.integer(3, 6))}")
    return random.choice("", "", "+ ", "- ", "+") + word(random, random.integer(2, 9)) + ending


def multiplicity(random: RandomSource) -> str:
    return random.choice("1", "1", "*", "0..1", "1..*", "0..*", "N", word(random, random.integer(3, 6)))
