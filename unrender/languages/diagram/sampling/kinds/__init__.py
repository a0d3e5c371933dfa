"""The kinds of diagram that the sampler lays out. Each has a module, whose `lay_out` fills an empty draft."""

from collections.abc import Callable

from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.kinds import (
    architecture,
    automaton,
    block_diagram,
    classes,
    commutative,
    flowchart,
    graph,
    graphical_model,
    layered_graph,
    ranked,
    tree,
)

KINDS: dict[Callable[[Draft], None], float] = {
    flowchart.lay_out: 12,
    automaton.lay_out: 10,
    graphical_model.lay_out: 6,
    tree.lay_out: 8,
    graph.lay_out: 6,
    layered_graph.lay_out: 5,
    commutative.lay_out: 6,
    block_diagram.lay_out: 10,
    classes.lay_out: 12,
    architecture.lay_out: 16,
    ranked.lay_out: 9,
}
"""Each kind with its percentage of the samples."""


def random_draft(random: RandomSource) -> Draft:
    draft = Draft(random)
    random.weighted(KINDS)(draft)
    draft.demote_lone_texts()
    return draft if draft.figure.nodes else random_draft(random)
