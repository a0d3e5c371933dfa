"""Says which parts of a `diagram` answer are likely to be wrong, and when the whole should not be trusted."""

from unrender.contracts.answer import Answer, Doubt
from unrender.contracts.language import Presenting, Refining
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.scenes import looks_like_scene
from unrender.program.statements import Program

_MIN_VALUE = -0.7
"""For each root of the number of nodes, since a large figure gathers many small doubts. The learned value is the
log-probability that no node has a fault. At this limit, four in five bad results of hdBPMN's val writers get a warning.
"""


class DiagramDoubting(Refining, Presenting):
    def doubts_about(self, problem: Problem, program: Program) -> list[Doubt]:
        return [
            Doubt(index, f"the network is not sure of this {call.function}")
            for index, call in enumerate(self.grammar.unroll(program))
            if any(part.doubtful for part in Figure.of([call]).nodes_and_edges)
        ]

    def warning_about(self, problem: Problem, answer: Answer) -> str | None:
        figure = Figure.of(answer.program)
        is_unlikely = answer.value is not None and answer.value < _MIN_VALUE * len(figure.nodes) ** 0.5
        if (is_unlikely or not figure.edges or answer.fit < self.min_fit) and looks_like_scene(problem.target):
            return "this is not a diagram: it looks like a photograph of a scene; if it shows one, --crop to that"
        if answer.partial or answer.fit < self.min_fit or not is_unlikely:
            return None
        count = sum(part.doubtful for part in figure.nodes_and_edges)
        marked = f", and {count} parts are marked as doubtful" if count > 1 else ""
        return f"the figure is doubtful: some nodes or edges are probably wrong or missing{marked}; see --overlay"
