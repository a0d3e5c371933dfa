"""What `diagram` does to a program after the search: it drops false nodes, attaches labels and reads their text."""

from unrender.contracts.language import Configurable, Refining
from unrender.contracts.problem import Problem
from unrender.languages.diagram.options import DiagramOptions
from unrender.languages.diagram.reading import ocr
from unrender.languages.diagram.refining.text import with_text_read
from unrender.program.statements import Program


class DiagramRefining(Refining, Configurable):
    options: DiagramOptions

    def annotate(self, problem: Problem, program: Program) -> Program:
        return with_text_read(problem, program) if self.options.ocr and ocr.is_installed() else program
