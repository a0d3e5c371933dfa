"""Options that a user sets on a language, as flags of a command or as keyword arguments of `unrender.solve`."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, Self

from unrender.contracts.language.core import Core
from unrender.settings import Settings, validated


class Configurable(Core):
    Options: ClassVar[type[Settings]] = Settings
    """Declares the options. Every field needs a default, and its description is the flag's help."""
    writer_options: tuple[str, ...] = ()
    """The bool options that change only what `writers` write. The page has a switch for each."""
    writer_fields: tuple[str, ...] = ()
    """Like `writer_options`, for the options that are text. The page has a field for each."""
    given_options: Mapping[str, object] = MappingProxyType({})
    """The values as the user gave them. Workers get these, since validating a value twice may change it."""

    @cached_property
    def options(self) -> Any:
        """The values in force, as an instance of `Options`."""
        return self.Options()

    def with_options(self, **values: object) -> Self:
        """A copy with these options changed. A loaded language is shared, so it is never changed in place."""
        if not values:
            return self
        changed = copy(self)
        changed.given_options = {**self.given_options, **values}
        changed.options = validated(self.Options, changed.given_options, strict=False)
        return changed

    def __copy__(self) -> Self:
        """Keeps every attribute. Without this, `copy` would rebuild a file's language as pickling does."""
        duplicate = object.__new__(type(self))
        vars(duplicate).update(vars(self))
        return duplicate
