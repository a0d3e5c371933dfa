"""The half of the `diagram` language that faces the user: what it writes, shows and says."""

from unrender.program.language import Language


class Presentation(Language):
    pass
