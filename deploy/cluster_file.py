"""Finds and reads a cluster file, and lays the command line's overrides over it."""

import logging
import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

import yaml
from unrender.deploy.config import Config

from unrender.contracts.language import Learning
from unrender.errors import UnrenderError
from unrender.files import naming, read_text
from unrender.settings import validated

_log = logging.getLogger(__name__)
_BUILT_IN = Path(__file__).parent
_MAX_DEPTH = 8


def load_config(cluster: str, overrides: Sequence[str] = (), language: Learning | None = None) -> Config:
    """Later ones win: the file, its `on_cpu` group if the learner ends up on the CPU, and each KEY=VALUE.

    With a `language`, the file's `model` keys that its network has no use for are left out.
    """
    path = _find(cluster)
    text = read_text(path)
    with naming(path):
        values = _parsed(text)
        if not isinstance(values, dict):
            found = "it is empty" if values is None else "it is something else"
            raise UnrenderError(f"a cluster file is a group of keys, such as `learner:` and `explorers:`, but {found}")
        if not isinstance(on_cpu := values.pop("on_cpu", None) or {}, dict):
            raise UnrenderError("on_cpu: must be a group of keys")
    changes = list(map(_override, overrides))
    config = validated(Config, _merged(values, *changes))
    if config.learner.device == "cpu":
        config = validated(Config, _merged(values, on_cpu, *changes))
    else:
        validated(Config, _merged(on_cpu), prefix="on_cpu.")
    return _for_network(config, language, _merged(*changes).get("model", {})) if language else config


def _for_network(config: Config, language: Learning, overridden: Container[str]) -> Config:
    """One file serves every language, so its `model` group may hold keys of another network than this one's."""
    from unrender.models.network import inapplicable_keys  # it imports torch

    if unused := [key for key in inapplicable_keys(language, config.model) if key not in overridden]:
        _log.info("The network of %s has no use for model.%s.", language.name, ", model.".join(unused))
    return config.model_copy(update={"model": {key: value for key, value in config.model.items() if key not in unused}})


def _find(cluster: str) -> Path:
    built_in = {name: path for path in sorted(_BUILT_IN.glob("*.yaml")) for name in (path.name, f"deploy/{path.name}")}
    if Path(cluster).exists():
        return Path(cluster)
    if path := built_in.get(cluster) or built_in.get(f"{cluster}.yaml"):
        return path
    raise UnrenderError(f"{cluster}: no such cluster file; the built-in ones are {', '.join(list(built_in)[::2])}")


def _override(text: str) -> dict[str, Any]:
    key, equals, written = text.partition("=")
    if not equals or not all(key.strip().split(".")):
        raise UnrenderError(f"--set takes KEY=VALUE, such as explorers.count=4, not {text!r}")
    with naming(f"--set {key}"):
        value = _parsed(written)
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return value


def _merged(*layers: dict[str, Any]) -> dict[str, Any]:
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


def _parsed(text: str) -> Any:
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
