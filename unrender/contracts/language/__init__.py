"""The language contract: all that the search, the networks and the commands know of a language.

`Core` has the five required members. Every other base covers one job and has a default for each member. Code that
uses a language is annotated with the base that it needs.
"""

from unrender.contracts.language.core import Core
from unrender.contracts.language.learning import Learning
from unrender.contracts.language.options import Configurable
from unrender.contracts.language.presenting import Presenting, Writer
from unrender.contracts.language.reading import Reading
from unrender.contracts.language.refining import Refining
from unrender.contracts.language.scoring import LabelFault, Scoring, Tally
from unrender.contracts.language.searching import Searching

__all__ = [
    "Configurable",
    "Core",
    "LabelFault",
    "Language",
    "Learning",
    "Presenting",
    "Reading",
    "Refining",
    "Scoring",
    "Searching",
    "Tally",
    "Writer",
]


class Language(Refining, Learning, Scoring, Reading, Presenting, Configurable):
    """A subclass defines `name`, `grammar`, `execute`, `fits` and `sample`. It does not import torch.

    The defaults suit a language whose calls may come in any order and cannot be undone, and whose canvas is a picture
    of one size, as `unrender.pictures.canvases` describes it.
    """
