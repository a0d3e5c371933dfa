"""What a language gives the page of `unrender serve`, so that its programs can be edited on the picture."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from importlib.resources.abc import Traversable
from typing import Any, TypeAlias

from PIL import Image

from unrender.contracts.language import Core
from unrender.contracts.problem import Problem
from unrender.program.statements import Program

Question: TypeAlias = Callable[[Problem, Program, Mapping[str, Any]], object]
"""Takes what the editor's scripts sent, which it must check, and returns what JSON can hold. It may run in any thread,
also during a search."""


class Editing(Core):
    """An optional base, for a language whose coordinates are the pixels of the upright input picture.

    Without it, the page shows the language's `overlay`, and only the program text is edited.
    """

    @property
    @abstractmethod
    def editor_files(self) -> Traversable:
        """A folder with `style.css` and `main.js`, whose `createEditor` is like that of `serve/static/viewer.js`."""

    @property
    @abstractmethod
    def editor_setup(self) -> object:
        """What the scripts need to know of the language, as JSON."""

    @property
    @abstractmethod
    def editor_questions(self) -> Mapping[str, Question]:
        """What the scripts may ask, by name."""

    @abstractmethod
    def paper_behind(self, picture: Image.Image) -> int:
        """The grey to show where an RGBA picture is transparent."""
