"""What the page offers for a language: its export formats, and the options that change them."""

from typing import NamedTuple

from unrender.api.formats import LISTINGS
from unrender.contracts.language import Language

_FIRST_FORMATS = ("tikz", "tex")
_SYNONYMS = {"gv": "dot"}


class Control(NamedTuple):
    """An option as the page shows it: a switch if its value is a bool, and otherwise a field for text."""

    name: str
    label: str
    description: str
    value: bool | str | None


def formats_of(language: Language) -> list[str]:
    writers = [form for form in language.writers if _SYNONYMS.get(form) not in language.writers]
    return [*sorted(writers, key=(*_FIRST_FORMATS, *writers).index), *LISTINGS]


def controls_of(language: Language) -> list[Control]:
    controls = []
    for name in (*language.writer_options, *language.writer_fields):
        declared = language.Options.model_fields[name]
        label = declared.title or name.replace("_", " ").capitalize()
        controls.append(Control(name, label, declared.description or "", getattr(language.options, name)))
    return controls
