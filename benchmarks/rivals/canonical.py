"""Training in one fixed order, in place of all aliases."""

from unrender.contracts.language import Language
from unrender.contracts.problem import Example
from unrender.program.statements import Program


class CanonicalOrder(Language):
    """Put it before a language among a class's bases. The one good call is the least: by function, then values."""

    def good_next(self, example: Example, state: Program) -> Program | None:
        children = super().good_next(example, state)
        return children and (min(children),)
