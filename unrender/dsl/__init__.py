"""All that a language file needs. It imports no torch; `unrender.dsl.network`, which does, has the network contract."""

from unrender.arrays import Array
from unrender.cancellation import raise_if_cancelled
from unrender.contracts.answer import Answer, Doubt
from unrender.contracts.language import LabelFault, Language, Tally
from unrender.contracts.problem import Example, Problem, Reflection, Source
from unrender.errors import UnrenderError
from unrender.program.grammar import Constraint, Control, Function, Grammar
from unrender.program.parameters import Category, Integer, Point, Real, Text
from unrender.program.statements import Call, Loop, Program
from unrender.settings import Settings

__all__ = [
    "Answer",
    "Array",
    "Call",
    "Category",
    "Constraint",
    "Control",
    "Doubt",
    "Example",
    "Function",
    "Grammar",
    "Integer",
    "LabelFault",
    "Language",
    "Loop",
    "Point",
    "Problem",
    "Program",
    "Real",
    "Reflection",
    "Settings",
    "Source",
    "Tally",
    "Text",
    "UnrenderError",
    "raise_if_cancelled",
]
