"""Writes the edges between two fully connected layers as a pair of `\\foreach` loops."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from textwrap import wrap
from typing import NamedTuple

from unrender.languages.diagram.figure import Id
from unrender.languages.diagram.writing.layout.records import FigureLayout

_MIN_EDGES, _MAX_COLUMNS = 6, 100


class Layers(NamedTuple):
    """An edge with those TikZ `options` runs from each source to each target."""

    sources: list[Id]
    targets: list[Id]
    options: str
    edges: list[int]

    def command(self) -> str:
        sources, targets = (
            "\n      ".join(wrap(", ".join(map(str, keys)), _MAX_COLUMNS)) for keys in (self.sources, self.targets)
        )
        loops = f"\\foreach \\source in {{{sources}}}\n  \\foreach \\target in {{{targets}}}\n"
        return f"{loops}    \\draw{self.options} (\\source) -- (\\target);"


def full_layers(layout: FigureLayout, plain: Mapping[int, str]) -> Iterator[Layers]:
    """`plain` has the options of the edges that are simply `(a) -- (b)`, by index."""
    places = {key: place for place, key in enumerate(layout.nodes)}
    fans: dict[tuple[Id, str], dict[Id, int]] = defaultdict(dict)
    for index, options in plain.items():
        source, target = (key for key in layout.edges[index].edge.ends if key is not None)
        fans[source, options].setdefault(target, index)
    alike = defaultdict(list)
    for (source, options), targets in fans.items():
        alike[frozenset(targets), options].append(source)
    for (keys, options), sources in alike.items():
        edges = [index for source in sources for index in fans[source, options].values()]
        if min(len(sources), len(keys)) > 1 and len(edges) >= _MIN_EDGES:
            yield Layers(sorted(sources, key=places.__getitem__), sorted(keys, key=places.__getitem__), options, edges)
