"""Gives nodes names that TikZ, DOT and Mermaid all accept without quotes."""

import itertools
import re
import unicodedata
from collections.abc import Iterable

from unrender.languages.diagram.figure import Id, Node
from unrender.languages.diagram.mathematics.plain import plain_text

_MAX_LENGTH = 20
_GREEK, _MAX_SYMBOLS = "[\u03b1-\u03c9]", 2
"""So many Greek letters are symbols, and are spelled out. More are a word."""
_KEYWORDS = re.compile(
    "current|intersection|node|edge|graph|digraph|subgraph|strict|end|flowchart|style|class|click|call|href|default"
    "|direction|interpolate|constructor"
)
_CAPITALISED_KEYWORDS = re.compile(r"classDef|linkStyle|accTitle|accDescr|(Label|Start|End)\d+")
"""Mermaid's, and the names that its writer gives to free labels and loose ends. Only a pinned name can be one."""


def node_names(nodes: Iterable[Node]) -> dict[Id, str]:
    """A different name for each node: its `name`, its id if that is a word, its text if that is short, or n and its id.

    A name that is taken gets the node's id as well, so that no edit to one node renumbers the others.
    """
    nodes = list(nodes)
    wanted = {node.id: _pinned(node.name) or _word(str(node.id)) or _word(plain_text(node.text)) for node in nodes}
    owners: dict[str, Id] = {}
    for node in sorted(nodes, key=lambda node: (not node.name, not _word(str(node.id)))):
        owners.setdefault(wanted[node.id], node.id)
    taken, names = set(wanted.values()), {}
    for place, (key, word) in enumerate(wanted.items(), 1):
        if word and owners[word] == key:
            names[key] = word
            continue
        number = key if isinstance(key, int) and 0 <= key < 10**6 else place
        name = f"{word}_{number}" if word else f"n{number}"
        candidates = itertools.chain([name], (f"{name}_{count}" for count in itertools.count(2)))
        names[key] = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(names[key])
    return names


def _pinned(name: str) -> str:
    return f"{name}_node" if _KEYWORDS.fullmatch(name.lower()) or _CAPITALISED_KEYWORDS.fullmatch(name) else name


def _greek_name(letter: str) -> str:
    return unicodedata.name(letter).rpartition(" ")[2].lower().replace("lamda", "lambda")


def _word(text: str) -> str:
    """The text as a lower-case ASCII identifier that is no keyword, or "" if it makes none that is short enough."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower()
    if len(re.findall(_GREEK, unaccented)) <= _MAX_SYMBOLS:
        unaccented = re.sub(_GREEK, lambda found: f" {_greek_name(found[0])} ", unaccented)
    word = "_".join(re.findall("[a-z0-9]+", unaccented))
    if len(word) > _MAX_LENGTH or not word[:1].isalpha():
        return ""
    return f"{word}_node" if _KEYWORDS.fullmatch(word) else word
