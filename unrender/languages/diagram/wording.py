"""Made-up text for the sampler's diagrams. It is rich in the signs that look like shapes and arrows."""

from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase

from unrender.languages.dice import Dice

_LETTERS = "aaabcddeeeefghiiiklmmnnnooooprrsssttuuvwxyz"
_GREEK = "αβθλμσφπ"


def word(dice: Dice, length: int) -> str:
    text = "".join(dice.one_of(*_LETTERS) for _ in range(length))
    return dice.weighted({text: 5, text.capitalize(): 4, text.upper(): 1})


def phrase(dice: Dice, width: float, lines: int) -> str:
    """At most about that many line heights wide."""
    longest, rows = max(2, int(width / 0.5)), []
    for _ in range(dice.between(1, min(lines, 3))):
        row = ""
        while len(row) < (length := dice.between(longest // 2, longest)):
            sign = dice.one_of("=", "=", "+", "-", "<", ">", "<=", "->", "0", "1", "10", "()", "?", '"', "/")
            row += f" {sign if row and dice.chance(0.35) else word(dice, dice.between(1, 8))}"
        rows.append(row[: length + 1].strip() or "x")
    return "\n".join(rows)


def names(dice: Dice) -> Callable[[int], str]:
    """One way of naming nodes by their number."""
    letter, first = dice.one_of(*"qqqqsSvxpQ"), dice.between(0, 1)
    ways: list[Callable[[int], str]] = [
        lambda index: f"{letter}_{index}",
        lambda index: f"{letter}{index}",
        lambda index: str(index + first),
        lambda index: str(dice.between(0, 99)),
        lambda index: ascii_uppercase[index % 26],
        lambda index: ascii_lowercase[index % 26],
        lambda index: word(dice, dice.between(2, 5)),
        lambda index: "",
    ]
    return dice.one_of(*ways, ways[0], ways[2], ways[4])


def answer(dice: Dice) -> str:
    return dice.one_of("yes", "no", "Yes", "No", "NO", "true", "false", "Y", "N", word(dice, dice.between(2, 7)))


def symbols(dice: Dice) -> str:
    letters = dice.one_of("01", "01", "ab", "ab", "abcd", "01ε", "oO08")
    a, b = dice.one_of(*letters), dice.one_of(*letters)
    return dice.weighted({a: 12, f"{a},{b}": 4, f"{a}/{b}": 1, f"{a},{b}->{a}": 1, word(dice, dice.between(3, 7)): 1.5})


def variable(dice: Dice) -> str:
    letter = dice.one_of(*_GREEK, *"xyzwhXYZABCDO")
    return letter + dice.one_of("", "", f"_{dice.one_of(*'ijnkt012')}", f"_{dice.one_of('ij', 'dn', 't-1')}")


def index_range(dice: Dice) -> str:
    letter = dice.one_of(*"NMKDT")
    return dice.one_of(letter, letter, f"{letter.lower()}=1,...,{letter}", word(dice, dice.between(3, 8)))
