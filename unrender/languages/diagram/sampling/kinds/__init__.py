"""The kinds of diagram that the sampler lays out. Each has a module, whose `lay_out` fills an empty draft."""

from collections.abc import Callable

from unrender.languages.common.random_source import RandomSource
from unrender.languages.diagram.sampling.draft import Draft
from unrender.languages.diagram.sampling.kinds import automaton, flowchart, graph, graphical_model, layered_graph, tree

KINDS: dict[Callable[[Draft], None], float] = {
    flowchart.lay_out: 30,
    automaton.lay_out: 27,
    graphical_model.lay_out: 14,
    tree.lay_out: 7,
    graph.lay_out: 19,
    layered_graph.lay_out: 3,
}
"""Each kind with its percentage of the samples."""


def random_draft(random: RandomSource) -> Draft:
    draft = Draft(random)
    random.weighted(KINDS)(draft)
    return draft
