"""Gives nodes names that TikZ, DOT and Mermaid all accept without quotes."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

from unrender.languages.diagram.figure import Id, Node

_MAX_LENGTH = 20
_KEYWORDS = re.compile(
    "current|intersection|node|edge|graph|digraph|subgraph|strict|end|flowchart|style|class|click|call|href|default"
    "|direction|interpolate|constructor"
)


def node_names(nodes: Iterable[Node]) -> dict[Id, str]:
    """A different name for each node: its id if that is a word, or its text if that is short, or n1, n2 and so on."""
    wanted = {node.id: _word(str(node.id)) or _word(node.text) for node in nodes}
    taken = set(wanted.values())
    numbers: dict[str, Iterator[int]] = {"": itertools.count(1)}
    names: dict[Id, str] = {}
    owners: dict[str, Id] = {}
    for key, word in wanted.items():
        if word and owners.setdefault(word, key) == key:
            names[key] = word
            continue
        candidates = (f"{word}_{n}" if word else f"n{n}" for n in numbers.setdefault(word, itertools.count(2)))
        names[key] = next(name for name in candidates if name not in taken)
        taken.add(names[key])
    return names


def _word(text: str) -> str:
    """The text as a lower-case ASCII identifier that is no keyword, or "" if it makes none that is short enough."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower()
    word = "_".join(re.findall("[a-z0-9]+", unaccented))
    if len(word) > _MAX_LENGTH or not word[:1].isalpha():
        return ""
    return f"{word}_node" if _KEYWORDS.fullmatch(word) else word
