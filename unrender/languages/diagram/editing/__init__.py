"""The page's editor for `diagram`. Its scripts are in `static/`, and the modules here answer what they ask."""

from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable

import numpy as np
from PIL import Image

from unrender.contracts.editing import Editing, Question
from unrender.contracts.language import Configurable, Reading
from unrender.languages.diagram.reading.transparency import page_behind


class DiagramEditing(Editing, Reading, Configurable):
    writer_fields = ("width", "font_size")

    @property
    def editor_files(self) -> Traversable:
        return files(__package__) / "static"

    @property
    def editor_setup(self) -> object:
        from unrender.languages.diagram.editing.description import described  # here, since only `serve` needs it

        return described()

    @property
    def editor_questions(self) -> Mapping[str, Question]:
        from unrender.languages.diagram.editing.questions import Questions

        return Questions(self, self.options).by_name

    def paper_behind(self, picture: Image.Image) -> int:
        return page_behind(np.asarray(picture.convert("L")), np.asarray(picture.getchannel("A")))
