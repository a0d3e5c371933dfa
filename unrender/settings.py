"""The base of every component's config."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from unrender.errors import UnrenderError


class Settings(BaseModel):
    """A frozen group of config keys that refuses unknown ones."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False, populate_by_name=True)


S = TypeVar("S", bound=Settings)


def validated(schema: type[S], values: Any, prefix: str = "", strict: bool | None = None) -> S:
    """Builds `schema` from `values`, or raises one error that names every bad key, each after `prefix`.

    With `strict=False`, values of another type are converted, such as a string to a path.
    """
    try:
        return schema.model_validate(values, strict=strict)
    except ValidationError as error:
        lines = []
        for issue in error.errors():
            key = ".".join(map(str, issue["loc"]))
            message = issue["msg"].removeprefix("Value error, ")
            if issue["type"] == "extra_forbidden":
                close = difflib.get_close_matches(key, _keys(schema), n=1)
                message = "unknown key" + (f"; did you mean {prefix}{close[0]}?" if close else "")
            elif issue["type"] == "model_type":
                message = f"must be a group of keys, not {issue['input']!r}"
            elif issue["type"] != "value_error":
                message = f"{message[0].lower()}{message[1:]}, not {issue['input']!r}"
            name = (prefix + key).rstrip(".")
            lines.append(f"{name}: {message}" if name else message)
        raise UnrenderError("\n".join(lines)) from None


def _keys(schema: type[Settings]) -> list[str]:
    keys = list(schema.model_fields)
    for name, field in schema.model_fields.items():
        if isinstance(field.default, Settings):
            keys += [f"{name}.{key}" for key in _keys(type(field.default))]
    return keys


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yields each value of nested groups with its dotted key."""
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
