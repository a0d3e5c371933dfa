"""The value's keys under `model` in a config. Every network takes them beside its own."""

from collections.abc import Iterable
from functools import cache

from pydantic import Field

from unrender.settings import Settings


class ValueConfig(Settings):
    value_width: int = Field(
        default=0,
        ge=0,
        le=256,
        multiple_of=8,
        description="Features in the first layer of the learned value. At 0 the model has no value.",
    )
    value_pairs: int = Field(
        default=2, ge=1, le=256, description="Pairs of a right and a wrong program that the value gets from a trace."
    )
    value_only: bool = Field(default=False, description="Trains the value alone, and leaves the policy as it is.")


def names_a_value(schema: type[Settings], keys: Iterable[str]) -> bool:
    """Whether some of the keys are the value's. None are, if the network's `schema` has such a key of its own."""
    value_keys = ValueConfig.model_fields.keys()
    return not value_keys.isdisjoint(keys) and value_keys.isdisjoint(schema.model_fields)


@cache
def with_value_keys(schema: type[Settings]) -> type[Settings]:
    """A network's `Config`, extended by these keys."""
    return type(schema.__name__, (ValueConfig, schema), {"__module__": __name__})
