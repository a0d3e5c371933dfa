"""The LaTeX for characters of running text. It is ASCII, and sets them in any font encoding and with any engine."""
# ruff: noqa: RUF001

import unicodedata

from unrender.languages.diagram.mathematics.pasted import script_mark, with_commands
from unrender.languages.diagram.mathematics.spans import fault_of

_NAMED = """
    ßss æae ÆAE øo ØO œoe ŒOE łl ŁL ıi ȷj ðdh ÐDH þth ÞTH đdj ĐDJ ŋng ŊNG …dots \\textbackslash £pounds §S ¶P
    ¡textexclamdown ¿textquestiondown «guillemotleft »guillemotright ‹guilsinglleft ›guilsinglright „quotedblbase
    ‚quotesinglbase ©textcopyright ®textregistered ™texttrademark ℗textcircledP ℠textservicemark ½textonehalf
    ¼textonequarter ¾textthreequarters €texteuro ¢textcent ¥textyen ¤textcurrency ₩textwon ₦textnaira ₱textpeso
    ₫textdong ₤textlira ₡textcolonmonetary ฿textbaht ƒtextflorin ‰textperthousand ‱textpertenthousand №textnumero
    ℃textcelsius ªtextordfeminine ºtextordmasculine ¦textbrokenbar ´textasciiacute ¨textasciidieresis ¯textasciimacron
    ˘textasciibreve ˇtextasciicaron ˝textacutedbl ※textreferencemark ‽textinterrobang ◦textopenbullet ◯textbigcircle
    ♪textmusicalnote ␣textvisiblespace ℧textmho ⁄textfractionsolidus
"""
"""Each entry is a character, followed by the name of its command."""
_TEXT_MODE = {
    **{character: f"\\{character}" for character in "#%&_{}"},
    **{character: f"\\{character}{{}}" for character in "^~`"},
    **{entry[0]: f"\\{entry[1:]}{{}}" for entry in _NAMED.split()},
    **{'"': "''", "“": "``", "”": "''", "‘": "`", "’": "'", "ʼ": "'", "–": "--", "—": "---", "―": "---"},
    **{"‐": "-", "‑": "-", "‒": "--", "\N{EM SPACE}": r"\quad{}"},
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0e\ufe0f\ufeff", "{}"),  # these have no shape
}
_MATH_MODE = {**{sign: sign for sign in "<>|"}, "$": r"\$", "°": r"{}^\circ", "′": "{}'", "″": "{}''", "‴": "{}'''"}
_ABOVE = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True))
_BELOW = {"\u0323": "d", "\u0326": "textcommabelow", "\u0327": "c", "\u0328": "k", "\u0331": "b"}
_WITH_CEDILLA = "ÇçŞşŢţ"
"""LuaLaTeX's usual font has no cedilla to put under any other letter."""
_WITH_COMMA = "ĢĶķĻļŅņŖŗ"
"""Unicode gives these a cedilla, and Latvian a comma."""

T1_DEFAULTS = {
    r"\k{": r"\ProvideTextCommandDefault{\k}{\UseTextAccent{T1}\k}",
    **{
        _TEXT_MODE[character]: rf"\ProvideTextCommandDefault{{{name}}}{{\UseTextSymbol{{T1}}{name}}}"
        for character in "ðÐþÞđĐŋŊ«»‹›„‚"
        for name in [_TEXT_MODE[character].removesuffix("{}")]
    },
}
"""For each command that LaTeX's default encoding lacks, a line that takes it from T1 where the document has none."""


def text_mode(letter: str) -> str | None:
    """The LaTeX for a character with its combining marks, or None if that is not set as text."""
    if letter in _TEXT_MODE:
        return _TEXT_MODE[letter]
    if letter.isascii():
        return None if letter in _MATH_MODE else letter
    base, *marks = list(unicodedata.normalize("NFD", letter))
    above, below = ([table[mark] for mark in marks if mark in table] for table in (_ABOVE, _BELOW))
    is_latin = (base.isascii() and base.isalpha()) or base in "æÆøØ"
    if not is_latin or len(above) > 1 or len(below) > 1 or len(above + below) != len(marks):
        return None
    if below == ["c"] and letter not in _WITH_CEDILLA + _WITH_COMMA:
        return None
    written = f"\\{base}" if base in "ij" and above else _TEXT_MODE.get(base, base).removesuffix("{}")
    for accent in above + (["textcommabelow"] if letter in _WITH_COMMA else below):
        written = f"\\{accent}{{{written}}}"
    return written


def math_mode(letter: str) -> str | None:
    """The LaTeX of a formula for a character with its combining marks, or None if it means nothing there."""
    if letter in _MATH_MODE:
        return _MATH_MODE[letter]
    latex = with_commands(letter).strip()
    return None if letter.isascii() or script_mark(letter[0]) or not latex.isascii() or fault_of(latex) else latex
