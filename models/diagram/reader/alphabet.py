"""The recogniser's classes. It reads two rows at once, so that a superscript can stand above a subscript.

The main row holds the characters on the baseline and the subscripts. The raised row holds superscripts, and marks:
the accent or the typeface of the character below.
"""
# ruff: noqa: RUF001

import string

from unrender.languages.diagram.reading.ocr.glyphs import ACCENTS, TYPEFACES, UNKNOWN, Glyph

GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
ACCENTED = "".join(chr(code) for code in range(0xC0, 0x17F) if chr(code) not in "×÷ĲĳĸĿŀŉ") + "șțȘȚ"
SIGNS = "¢£¥€§©®™«»°¿¡½¼¾•…–"
OPERATORS = "×÷±·∘⊗⊕⊙∧∨∩∪"
RELATIONS = "≤≥≠≈≡≅∝∈∉⊂⊆⊢→←↔⇒⇔↦"
SYMBOLS = "∞∂∇∅∀∃¬∫∏√⊥⊤ℓ↑↓⟨⟩†⊔□"
MAIN = "".join(map(chr, range(0x21, 0x7F))) + ACCENTED + GREEK + SIGNS + OPERATORS + RELATIONS + SYMBOLS + UNKNOWN + " "
RAISED = string.ascii_letters + string.digits + "()[]+-*,=/⊤†∞αβγθλμπτφ" + "".join(ACCENTS + TYPEFACES)


def targets(glyphs: list[Glyph]) -> tuple[list[int], list[int]]:
    """The classes of the two rows. 0 is CTC's blank, and the main row's subscripts follow all its other classes."""
    main, raised = [], []
    for glyph in glyphs:
        if glyph.level == "super":
            raised.append(1 + RAISED.index(glyph.character))
            continue
        character = glyph.character if glyph.character in MAIN else UNKNOWN
        main.append(1 + MAIN.index(character) + len(MAIN) * (glyph.level == "sub"))
        if glyph.level == "base":
            raised += [1 + RAISED.index(mark) for mark in glyph.accent or glyph.typeface]
    return main, raised
