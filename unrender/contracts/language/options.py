"""Options that a user sets on a language, as flags of a command or as keyword arguments of `unrender.solve`."""

from copy import copy
from functools import cached_property
from typing import Any, ClassVar, Self

from unrender.contracts.language.core import Core
from unrender.settings import Settings, validated


class Configurable(Core):
    Options: ClassVar[type[Settings]] = Settings
    """Declares the options. Every field needs a default, and its description is the flag's help."""
    writer_options: tuple[str, ...] = ()
    """The bool options that change only what `writers` write. The page has a switch for each."""

    @cached_property
    def options(self) -> Any:
        """The values in force, as an instance of `Options`."""
        return self.Options()

    def with_options(self, **values: object) -> Self:
        """A copy with these options changed. A loaded language is shared, so it is never changed in place."""
        if not values:
            return self
        changed = copy(self)
        changed.options = validated(
            self.Options, {**self.options.model_dump(exclude_unset=True), **values}, strict=False
        )
        return changed
