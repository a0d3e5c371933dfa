"""A label in Mermaid, which reads Markdown even between quotes, and gives what stands in `$$` to KaTeX."""

import re
import unicodedata

from unrender.languages.diagram.mathematics.formula import Group, Words, parse_formula
from unrender.languages.diagram.mathematics.latex import web_latex
from unrender.languages.diagram.mathematics.plain import plain_text
from unrender.languages.diagram.mathematics.spans import has_formula, split

_NEEDS_ENTITY = re.compile(r"""["#$%&*:<>@\\_`{}~]|(?<=direction)\s""")
"""Even in quotes, these could begin a tag, a comment or a directive."""
_MARKDOWN = re.compile(r"[*_`~\\@]|\][(:\[]|www\.|://|^(\d+[.)]|[-+>#=]+)(\s|$)|^>|^[-\s]+$|^\[", re.IGNORECASE)
"""Mermaid 11.4 decodes entities before it reads Markdown, so only a block of HTML keeps these as text."""
_PAIRS = re.compile(r"(?<=#36;)(?=#36;)|(?<=#58;)(?=fa-)|(?<=¶)(?=ß)|(?<=ﬂ)(?=°)")
"""Matches inside what Mermaid would take for a formula, an icon or one of its own marks for an entity."""


def quoted(*compartments: str) -> str:
    """The labels in quotes, with a rule between each two."""
    is_for_katex = not any(
        unicodedata.category(character)[0] in "MC" for character in "".join(compartments).replace("\n", "")
    )
    if is_for_katex and any(map(has_formula, compartments)):
        return f'"$${_formula(compartments)}$$"'
    texts = [plain_text(label) for label in compartments]
    html = "<hr>".join(_NEEDS_ENTITY.sub(lambda found: f"#{ord(found[0])};", text) for text in texts)
    html = _PAIRS.sub("<span></span>", html).replace("\n", "<br>")
    return f'"<p>{html}</p>"' if any(map(_MARKDOWN.search, texts)) else f'"{html or " "}"'


def _formula(compartments: tuple[str, ...]) -> str:
    """Mermaid takes all from a label's first `$$` to its last for one formula, so the text and the lines go in it."""
    rows = r" \cr \hline ".join(r" \cr ".join(map(_line, label.split("\n"))) for label in compartments)
    rows = re.sub(r"(?<=direction)\s", "~", rows).replace(r"\#", r"{\#}")
    return rf"\begin{{array}}{{c}} {rows} \end{{array}}" if r" \cr " in rows else rows


def _line(line: str) -> str:
    spans = split(line)
    if len(spans) == 1 and spans[0].is_formula and not spans[0].text.lstrip().startswith("["):
        return web_latex(parse_formula(spans[0].text))
    items = (Group(parse_formula(span.text)) if span.is_formula else Words(r"\text", span.text) for span in spans)
    return web_latex(tuple(items)) or "{}"
