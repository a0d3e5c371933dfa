"""Made-up text for the sampler's diagrams. It is rich in the signs that look like shapes and arrows."""

from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase

from unrender.languages.common.random_source import RandomSource

_LETTERS = "aaabcddeeeefghiiiklmmnnnooooprrsssttuuvwxyz"
_GREEK = "αβθλμσφπ"


def word(random: RandomSource, length: int) -> str:
    text = "".join(random.choice(*_LETTERS) for _ in range(length))
    return random.weighted({text: 5, text.capitalize(): 4, text.upper(): 1})


def phrase(random: RandomSource, width: float, lines: int) -> str:
    """At most about that many line heights wide."""
    longest, rows = max(2, int(width / 0.5)), []
    for _ in range(random.integer(1, min(lines, 3))):
        row = ""
        while len(row) < (length := random.integer(longest // 2, longest)):
            sign = random.choice("=", "=", "+", "-", "<", ">", "<=", "->", "0", "1", "10", "()", "?", '"', "/")
            row += f" {sign if row and random.chance(0.35) else word(random, random.integer(1, 8))}"
        rows.append(row[: length + 1].strip() or "x")
    return "\n".join(rows)


def names(random: RandomSource) -> Callable[[int], str]:
    """One way of naming nodes by their number."""
    letter, first = random.choice(*"qqqqsSvxpQ"), random.integer(0, 1)
    ways: list[Callable[[int], str]] = [
        lambda index: f"{letter}_{index}",
        lambda index: f"{letter}{index}",
        lambda index: str(index + first),
        lambda index: str(random.integer(0, 99)),
        lambda index: ascii_uppercase[index % 26],
        lambda index: ascii_lowercase[index % 26],
        lambda index: word(random, random.integer(2, 5)),
        lambda index: "",
    ]
    return random.choice(*ways, ways[0], ways[2], ways[4])


def answer(random: RandomSource) -> str:
    return random.choice("yes", "no", "Yes", "No", "NO", "true", "false", "Y", "N", word(random, random.integer(2, 7)))


def symbols(random: RandomSource) -> str:
    letters = random.choice("01", "01", "ab", "ab", "abcd", "01ε", "oO08")
    a, b = random.choice(*letters), random.choice(*letters)
    return random.weighted(
        {a: 12, f"{a},{b}": 4, f"{a}/{b}": 1, f"{a},{b}->{a}": 1, word(random, random.integer(3, 7)): 1.5}
    )


def variable(random: RandomSource) -> str:
    letter = random.choice(*_GREEK, *"xyzwhXYZABCDO")
    return letter + random.choice("", "", f"_{random.choice(*'ijnkt012')}", f"_{random.choice('ij', 'dn', 't-1')}")


def index_range(random: RandomSource) -> str:
    letter = random.choice(*"NMKDT")
    return random.choice(letter, letter, f"{letter.lower()}=1,...,{letter}", word(random, random.integer(3, 8)))
