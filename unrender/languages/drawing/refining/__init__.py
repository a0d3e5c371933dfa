"""What `drawing` does to a program after the search: it folds evenly spaced calls into loops."""

from unrender.contracts.language import Refining
from unrender.languages.drawing.grammar import GRAMMAR
from unrender.program.folding import fold
from unrender.program.statements import Program


class DrawingRefining(Refining):
    def tidy(self, program: Program) -> Program:
        return fold(GRAMMAR.unroll(program), GRAMMAR, GRAMMAR.controls["translate"])
