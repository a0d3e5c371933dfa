"""All that a language file needs. It imports no torch; `unrender.dsl.network`, which does, has the network contract."""

from unrender.errors import UnrenderError
from unrender.program.grammar import Constraint, Control, Function, Grammar
from unrender.program.language import Array, Example, Language, Problem, Reflection, Tally
from unrender.program.parameters import Category, Integer, Point, Real, Text
from unrender.program.statements import Call, Loop, Program

__all__ = [
    "Array",
    "Call",
    "Category",
    "Constraint",
    "Control",
    "Example",
    "Function",
    "Grammar",
    "Integer",
    "Language",
    "Loop",
    "Point",
    "Problem",
    "Program",
    "Real",
    "Reflection",
    "Tally",
    "Text",
    "UnrenderError",
]
