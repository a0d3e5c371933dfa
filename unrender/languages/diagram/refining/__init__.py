"""What `diagram` does to a program after the search: it drops false nodes, settles heads and outlines, attaches
labels, measures colours and lines, and reads the text.
"""

from unrender.contracts.answer import Doubt
from unrender.contracts.language import Configurable, Refining
from unrender.contracts.problem import Problem
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.reading import colours_of
from unrender.languages.diagram.refining.dots import may_be_a_blot, with_blots_doubted, with_starting_dots
from unrender.languages.diagram.refining.heads import with_heads_agreed
from unrender.languages.diagram.refining.hollow_heads import with_hollow_heads
from unrender.languages.diagram.refining.labels import with_labels_attached
from unrender.languages.diagram.refining.looks import with_looks
from unrender.languages.diagram.refining.numbering import renumbered
from unrender.languages.diagram.refining.refiner import refined
from unrender.languages.diagram.refining.shapes import has_choice_of_outline, with_outlines_fitted
from unrender.languages.diagram.refining.text import unread_count, with_text_read
from unrender.languages.diagram.searching import MAX_NODES
from unrender.program.statements import Program


class DiagramRefining(Refining, Configurable):
    options: DiagramOptions

    def refine(self, problem: Problem, program: Program) -> Program:
        figure = Figure.of(program)
        has_blots = any(map(may_be_a_blot, figure.nodes.values()))
        better = with_heads_agreed(refined(with_blots_doubted(figure, problem.target) if has_blots else figure))
        if any(edge.source is None for edge in better.edges):
            better = with_starting_dots(better, problem.target)
        if any(map(has_choice_of_outline, better.nodes.values())):
            better = with_outlines_fitted(better, problem.target)
        return program if better == figure else better.calls()

    def tidy(self, program: Program) -> Program:
        return renumbered(with_labels_attached(Figure.of(program))).calls()

    def annotate(self, problem: Problem, program: Program) -> Program:
        figure = Figure.of(program)
        measured = with_looks(with_hollow_heads(figure, problem.target), problem.target, colours_of(problem))
        if measured != figure:
            program = measured.calls()
        return with_text_read(problem, program, self.options.recogniser) if self.options.ocr else program

    def cut_to_length(self, problem: Problem, program: Program, max_statements: int) -> Program:
        """Drops the last calls, since an edge refers to nodes that come before it."""
        return program[:max_statements]

    def notes_about(self, problem: Problem, program: Program) -> list[str]:
        """Nearly as many nodes as the limit count as reaching it, since a few of the candidates are always false."""
        notes = []
        if sum(node.shape != "plate" for node in Figure.of(program).nodes.values()) >= 0.97 * MAX_NODES:
            notes.append(f"at most {MAX_NODES} nodes are read from one picture; if it holds more, solve it in parts")
        if count := unread_count(problem):
            notes.append(
                f"{count} {'line of text seems' if count == 1 else 'lines of text seem'} to be in a script that the "
                "reader lacks, such as Cyrillic, and stayed empty; --recogniser names a file that reads another script"
            )
        return notes

    def doubts_about(self, problem: Problem, program: Program) -> list[Doubt]:
        """Adds the doubtful texts to the doubts about the figure's parts."""
        doubts = list(super().doubts_about(problem, program))
        for index, call in enumerate(self.grammar.unroll(program)):
            figure = Figure.of([call])
            if any(part.text_doubtful for part in (*figure.nodes_and_edges, *figure.labels)):
                doubts.append(Doubt(index, f"the text of this {call.function} may be misread"))
        return sorted(doubts)
