"""The variants of `drawing` in Table 3. Each has another network, or teaches another order of calls."""

from benchmarks.rivals.paper_drawing import PaperDrawing
from unrender.contracts.language import Learning
from unrender.contracts.problem import Example
from unrender.languages.drawing.language import Drawing
from unrender.program.statements import Program


class CanonicalOrder(Learning):
    """Teaches one fixed order of calls in place of all aliases. Put it before a language among a class's bases."""

    def good_next(self, example: Example, state: Program) -> Program | None:
        """Keeps only the least of the good statements, comparing first by function and then by values."""
        statements = super().good_next(example, state)
        return statements and (min(statements),)


class CanonicalDrawing(CanonicalOrder, Drawing):
    """Our network, trained in canonical order."""


class CanonicalPaperDrawing(CanonicalOrder, PaperDrawing):
    """The paper's network, trained in canonical order."""


class Seq2SeqDrawing(CanonicalOrder, Drawing):
    network = "benchmarks.rivals.seq2seq:Seq2SeqNetwork"


class StnDrawing(CanonicalOrder, Drawing):
    network = "benchmarks.rivals.stn:StnNetwork"
