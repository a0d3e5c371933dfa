"""Finds and reads a cluster file, and applies the command line's overrides to it."""

import logging
import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

import yaml

from unrender.contracts.language import Learning
from unrender.deploy.config import Config
from unrender.errors import UnrenderError
from unrender.files import naming, read_text
from unrender.settings import validated

_log = logging.getLogger(__name__)
_BUILT_IN_FOLDER = Path(__file__).parent
_MAX_DEPTH = 8


def load_config(cluster: str, overrides: Sequence[str] = (), language: Learning | None = None) -> Config:
    """Reads the cluster file with this path or built-in name. Each override is KEY=VALUE.

    Values come from the file, then from its `on_cpu` group if the learner ends up on the CPU, then from the overrides,
    and later ones win. With a `language`, the file's keys for the default network are left out if the language's own
    network lacks them.
    """
    path = _find(cluster)
    text = read_text(path)
    with naming(path):
        values = _parse_yaml(text)
        if not isinstance(values, dict):
            found = "it is empty" if values is None else "it is something else"
            raise UnrenderError(f"a cluster file is a group of keys, such as `learner:` and `explorers:`, but {found}")
        if not isinstance(on_cpu := values.pop("on_cpu", None) or {}, dict):
            raise UnrenderError("on_cpu: must be a group of keys")
    changes = list(map(_parse_override, overrides))
    config = validated(Config, _merged(values, *changes))
    if config.learner.device == "cpu":
        config = validated(Config, _merged(values, on_cpu, *changes))
    else:
        validated(Config, _merged(on_cpu), prefix="on_cpu.")  # a mistake there should not wait for a run on the CPU
    if language is None:
        return config
    return _without_inapplicable_keys(config, language, overridden=_merged(*changes).get("model", {}))


def _without_inapplicable_keys(config: Config, language: Learning, overridden: Container[str]) -> Config:
    """One file serves every language, so its `model` group may hold keys that this language's network lacks.

    A key that the user has overridden is kept, so that it is refused and not silently ignored.
    """
    from unrender.models.network import inapplicable_keys  # it imports torch

    if unused := [key for key in inapplicable_keys(language, config.model) if key not in overridden]:
        _log.info("The network of %s has no use for model.%s.", language.name, ", model.".join(unused))
    return config.model_copy(update={"model": {key: value for key, value in config.model.items() if key not in unused}})


def _find(cluster: str) -> Path:
    """Returns the file at that path, or else the built-in one called NAME, NAME.yaml or deploy/NAME.yaml."""
    built_in = {path.name: path for path in sorted(_BUILT_IN_FOLDER.glob("*.yaml"))}
    if Path(cluster).exists():
        return Path(cluster)
    name = cluster.removeprefix("deploy/")
    if path := built_in.get(name) or built_in.get(f"{name}.yaml"):
        return path
    raise UnrenderError(f"{cluster}: no such cluster file; the built-in ones are {', '.join(built_in)}")


def _parse_override(text: str) -> dict[str, Any]:
    """Turns `a.b=1` into {"a": {"b": 1}}."""
    key, equals, written = text.partition("=")
    if not equals or not all(key.strip().split(".")):
        raise UnrenderError(f"--set takes KEY=VALUE, such as explorers.count=4, not {text!r}")
    with naming(f"--set {key}"):
        value = _parse_yaml(written)
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return value


def _merged(*layers: dict[str, Any]) -> dict[str, Any]:
    """Merges nested groups of keys. Later layers win."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_groups = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = _merged(merged[key], value) if both_groups else value
    # A group whose keys are all commented out reads as null.
    return {key: value for key, value in merged.items() if value is not None or key not in Config.model_fields}


class _Loader(yaml.SafeLoader):
    """Reads 3e-4 as a number, and refuses a key given twice, where PyYAML would keep the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+\.?\d*[eE][-+]?\d+$"), "-+0123456789")


def _parse_yaml(text: str) -> Any:
    """Refuses deep nesting and aliases before it builds any value."""
    try:
        depth = 0
        for event in yaml.parse(text):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise UnrenderError(f"nested deeper than the limit of {_MAX_DEPTH}")
            if isinstance(event, yaml.AliasEvent):  # a few of these can stand for billions of values
                raise UnrenderError(f"*{event.anchor}: aliases are not read; write the value out")
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if (mark := error.problem_mark) else ""
        raise UnrenderError(f"{place}{error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UnrenderError(str(error).splitlines()[0]) from None
