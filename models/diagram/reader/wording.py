"""Makes up the texts of the synthetic lines: words, names from code, numbers, formulas, and other scripts."""
# ruff: noqa: RUF001

import string
from collections.abc import Sequence
from random import Random

from unrender.languages.diagram.reading.ocr.glyphs import (
    ACCENTS,
    BLACKBOARD,
    BOLD,
    CALLIGRAPHIC,
    HAT,
    VECTOR,
    Glyph,
    Level,
    plain,
)
from unrender.models.diagram.reader import alphabet

_COMMON_ACCENTED = "äöüßéèêàáâãçíîñóôõúåøąęłńśżčřšžěğışőÄÖÜÉ"
_LOWER_GREEK = "".join(filter(str.islower, alphabet.GREEK))
_FUNCTIONS = ("log", "exp", "sin", "cos", "tanh", "max", "min", "id", "Hom", "ker", "Pr")
_PATTERNS = (
    *("{w}()", "+ {w}()", "-{w}: {w}", "+{w} {w}", "# {w}", "{w}_{w}", "{w}_{w}", "{w}.{w}", "{w}-{w}", "{w}/{w}"),
    *("{w}?", "{w}?", "{w}!", "{w}:", "{w},", "{w}.", "({w})", "[{w}]", "{{{w}}}", '"{w}"', "'{w}'", "«{w}»", "<{w}>"),
    *("{w}()", "{w}.{w}", "{w}:{w}", "{w} {d}", "{d} {w}", "{w} ({w})", "{w} {C}", "{C} {w}", "{w}, {w}"),
    *("<<{w}>>", "{w} & {w}", "{w}({c})", "{w} {n}", "{w} {n}", "{w}{n}", "{n}. {w}", "{c} = {n}", "{c} > {n}"),
    *(
        "{c} <= {c}",
        "{c} == {n}",
        "{c}++",
        "{c}[{c}]",
        "{w};",
        "{w}{d}{w}",
        "@{w}",
        "{w}'s",
        "{w} → {c}",
        "• {w}",
        "{w}…",
    ),
)
_SHORT_PATTERNS = (
    *("{c}", "{c}", "{c}", "{C}", "{C}", "{C}", "{n}", "{n}", "{n}", "{d}", "{d}", "{d}", "{c}{d}", "{C}{d}", "{C}{n}"),
    *("{C}{C}", "{C}{C}{C}", "{c}{c}", "{d}.{n}", "{n}%", "${n}", "-{n}", "+{n}", "{n}/{n}", "{d}..*", "{d}..{d}"),
    *("{c},{c}", "{d}, {d}", "{d}/{d}", "{c}, {C}/{C}{C}", "{d}→{c},{C}", "({n}, {d})", "{n}×{n}", "{C}:{C}", "{s}"),
    *("{c}{s}{d}", "{s}{C} {s}", "{d};{s},{C}", "'{c}'", "*", "+", "{c}|{c}"),
    *("{d}{d}", "{d}", "{c}", "{C}", "{s}", "{c}{s}{c}", "{C}{s}{C}{s}{C}", "{d},{d}", "{c}/{d}", "{d} {s} {d}"),
    *("'{c}'", '"{c}"', "{C}:{C}:{C}"),
)
_LATIN_LOOKALIKES = dict(zip("аеорсухАВЕКМНОРСТХ", "aeopcyxABEKMHOPCTX", strict=True))
_SCRIPTS = (
    *[[*range(0x430, 0x450), *map(ord, "оеаинтсрвл" * 3)]] * 6,
    *[range(0x410, 0x430)] * 2,
    *(range(0x5D0, 0x5EB), range(0xFE8D, 0xFEF5), range(0x561, 0x587), range(0x10D0, 0x10F1), range(0x3041, 0x30F7)),
    *[range(0x4E00, 0x9FA0)] * 3,
)
"""Cyrillic, Hebrew, Arabic, Armenian, Georgian, kana and Chinese."""


class Wording:
    def __init__(self, words: Sequence[str], rng: Random) -> None:
        self._words, self._rng = [word for word in words if word.isascii() and word.isalpha() and len(word) < 12], rng
        self._short_words = [word for word in self._words if len(word) < 6]

    def prose(self, accented_share: float) -> list[Glyph]:
        rng = self._rng
        kind = rng.random()
        if kind < 0.3:
            text = self._filled(rng.choice(_SHORT_PATTERNS))
        elif kind < 0.52:
            text = self._filled(rng.choice(_PATTERNS))
        elif kind < 0.6:
            text = self._word() + self._word().capitalize()
        else:
            text = " ".join(self._word() for _ in range(rng.choice((1, 1, 2, 2))))
        text = rng.choices((text, text[0].upper() + text[1:], text.title(), text.upper()), (5, 3, 1, 3))[0]
        if len(text) > 2 and rng.random() < accented_share:
            for _ in range(rng.randint(1, 3)):
                at, pool = rng.randrange(len(text)), rng.choice((_COMMON_ACCENTED, alphabet.ACCENTED))
                text = text[:at] + rng.choice(pool if rng.random() < 0.85 else alphabet.SIGNS) + text[at + 1 :]
        return plain(text)

    def foreign(self) -> list[Glyph]:
        """A letter that looks like a Latin one is that one."""
        codes = self._rng.choice(_SCRIPTS)
        letters = [chr(self._rng.choice(codes)) for _ in range(self._rng.randint(2, 8))]
        return [Glyph(_LATIN_LOOKALIKES.get(letter, letter)) for letter in letters]

    def formula(self) -> list[Glyph]:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.27:
            return self._variable(0.85)
        if kind < 0.44:
            return self._short_formula()
        if kind < 0.48:
            return self._transition()
        if kind < 0.62:
            return self._application()
        if kind < 0.88:
            sign = rng.choice(("+-=", "+-=,/<>|:*", alphabet.OPERATORS + "×→", alphabet.RELATIONS + "→→"))
            return [*self._term(), *self._spaced(rng.choice(sign)), *self._term()]
        if kind < 0.93:
            opening, closing = rng.choice(("()", "()", "[]", "{}", "⟨⟩", "||"))
            inside = [*self._term(), *self._spaced(rng.choice(",,+-")), *self._term()]
            return [Glyph(opening), *inside, Glyph(closing), *(self._script("super") if rng.random() < 0.2 else ())]
        word, term = plain(self._word()), self._term()
        return [*word, Glyph(" "), *term] if rng.random() < 0.6 else [*term, Glyph(" "), *word]

    def _short_formula(self) -> list[Glyph]:
        """As on the arrows of commutative diagrams: a product, a composition, or a lone letter or sign."""
        rng, kind = self._rng, self._rng.random()
        if kind < 0.12:  # a product over something
            sign = [
                *plain(rng.choice((" ×", "×", " ⊗"))),
                Glyph(rng.choice(string.ascii_letters), "sub", is_variable=True),
            ]
            return [*self._variable(0.1), *sign, Glyph(" "), *self._variable(0.1)]
        if kind < 0.3:
            return [*self._variable(0), *self._long_subscript()]
        if kind < 0.55:
            return [*(self._variable(0.1) if rng.random() < 0.85 else plain(rng.choice("234"))), *self._variable(0.2)]
        if kind < 0.72:
            return [*self._variable(0.2), *self._spaced(rng.choice("∘∘∘×⊗")), *self._variable(0.2)]
        if kind < 0.9:
            return [Glyph(rng.choice(_LOWER_GREEK), is_variable=True)]
        return plain(rng.choice("≅≅≡≈=+×⊕⊗⊙Σ∫∅⊥!"))

    def _long_subscript(self) -> list[Glyph]:
        rng = self._rng
        text = rng.choice(self._short_words).lower() if rng.random() < 0.6 else "".join(rng.sample("ijklmnt", 3))
        is_italic = rng.random() < 0.7
        return [Glyph(character, "sub", is_variable=is_italic) for character in text]

    def _transition(self) -> list[Glyph]:
        """As on the edges of automata: "a, ε → $" or "(q0,1,R)"."""
        rng, glyphs = self._rng, []
        for sign in (*rng.choices(",,,/→;|", k=rng.randint(1, 2)), ""):
            symbol = self._variable(0.6) if rng.random() < 0.25 else plain(rng.choice("aabbc0011xεελ$#*LRBZ□⊔"))
            glyphs += [*symbol, *(self._spaced(sign) if sign else ())]
        return [Glyph("("), *glyphs, Glyph(")")] if rng.random() < 0.25 else glyphs

    def _word(self) -> str:
        return self._rng.choice(self._short_words if self._rng.random() < 0.4 else self._words)

    def _filled(self, pattern: str) -> str:
        """Each field gets a value of its own."""
        rng = self._rng
        while field := next((name for name in "wcCdns" if f"{{{name}}}" in pattern), None):
            pools = {"c": string.ascii_lowercase, "C": string.ascii_uppercase, "d": string.digits + "0011"}
            if field in "wn":
                value = self._word() if field == "w" else str(rng.randrange(10 ** rng.choice((1, 2, 2, 3))))
            else:
                value = rng.choice(pools.get(field, "!#$%&*+-/<=>?@\\^_|~"))
            pattern = pattern.replace(f"{{{field}}}", value, 1)
        return pattern.replace("{{", "{").replace("}}", "}")

    def _spaced(self, sign: str) -> list[Glyph]:
        if self._rng.random() < 0.35 or sign in "/|":
            return plain(sign)
        return plain(f"{sign} " if sign == "," else f" {sign} ")

    def _term(self) -> list[Glyph]:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.6:
            return self._variable(0.5)
        if kind < 0.72:
            return plain(self._filled(rng.choice(("{d}", "{d}", "{n}", "{d}.{d}", "-{d}"))))
        if kind < 0.8:
            return self._application()
        if kind < 0.88:
            return [*(plain(rng.choice("2345-")) if rng.random() < 0.4 else self._variable(0.4)), *self._variable(0.4)]
        symbol = Glyph(rng.choice(alphabet.SYMBOLS + "ΣΣΔ"))
        return [symbol, *(self._script("sub") if rng.random() < 0.25 else ()), *self._variable(0.3)]

    def _application(self) -> list[Glyph]:
        rng = self._rng
        name = plain(rng.choice(_FUNCTIONS)) if rng.random() < 0.15 else self._variable(0.35)
        inside = self._variable(0.35)
        if rng.random() < 0.35:
            inside += [*self._spaced(rng.choice(",,||;+-")), *self._variable(0.35)]
        opening, closing = "()" if rng.random() < 0.9 else "[]"
        return [*name, Glyph(opening), *inside, Glyph(closing)]

    def _letter(self) -> str:
        pools = (string.ascii_lowercase, "xyzqshwpfuva", string.ascii_uppercase, _LOWER_GREEK, alphabet.GREEK)
        return self._rng.choice(self._rng.choices(pools, (25, 25, 25, 15, 10))[0])

    def _variable(self, script_share: float) -> list[Glyph]:
        rng, letter = self._rng, self._letter()
        accent = rng.choice((*ACCENTS, HAT, VECTOR)) if rng.random() < 0.12 else ""
        typeface = BOLD if rng.random() < 0.14 else ""
        if letter in string.ascii_uppercase and rng.random() < 0.3:
            typeface = rng.choice((CALLIGRAPHIC, CALLIGRAPHIC, BLACKBOARD))
        glyphs = [Glyph(letter, "base", accent, typeface, is_variable=True)]
        if rng.random() < 0.08:
            glyphs += plain(rng.choice(("'", "'", "'", "''")))
        if rng.random() < script_share:
            kind = rng.random() * (0.6 if len(glyphs) > 1 else 1)
            glyphs += self._script("sub") if kind < 0.82 else []
            glyphs += self._script("super") if kind > 0.66 else []
        return glyphs

    def _script(self, level: Level) -> list[Glyph]:
        rng = self._rng
        index = rng.choice(("ijktnmT", "ijktnmT", string.ascii_lowercase, string.ascii_uppercase, "ABCXYGF"))
        digit = rng.choice(("0123", "012", string.digits))
        pools = {"i": index, "d": digit, "g": "αβγθλμπτφ", "+": "+-", "!": "*+-⊤†T"}
        shapes = ["d"] * 8 + ["i"] * 7 + ["dd", "ii", "i+d", "i+d", "g"]
        if level == "sub":
            shapes += ["d", "d", "d,d", "i,i", "iii", "w", "w", "w", "i'", "d:i", "i+i", "id", "i+d,i", "ddd", "*"]
        else:
            shapes += ["(d)", "(d)", "(i)", "(i)", "(i+d)", "[i]", "-d", "-d", "!", "!", "!"]
        shape = rng.choice(shapes)
        text = "".join(rng.choice(pools.get(mark, mark)) for mark in shape)
        if shape == "w":
            text = rng.choice(self._short_words).lower()
        is_italic = shape != "w" or rng.random() < 0.6
        return [Glyph(character, level, is_variable=is_italic and character.isalpha()) for character in text]
