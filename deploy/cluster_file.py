"""Finds and reads a cluster file, and chooses its values for a language, a device and the command line's overrides."""

import difflib
import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from unrender.contracts.language import Language, Learning
from unrender.deploy.config import Config, KeySources
from unrender.errors import UnrenderError
from unrender.files import naming, read_text
from unrender.languages.language_file import NAME_PATTERN
from unrender.languages.registry import BUILT_IN, DEFAULT_LANGUAGE, built_in_language
from unrender.learner.config import RATE_KEYS
from unrender.settings import flattened, validated

_log = logging.getLogger(__name__)
_BUILT_IN_FOLDER = Path(__file__).parent
_MAX_DEPTH = 8
_GROUP_KEYS = tuple(key for key, value in Config().model_dump().items() if isinstance(value, dict))


class _Group(NamedTuple):
    """The top level of a file or one language's group, with its `on_cpu` group taken out."""

    values: dict[str, Any]
    on_cpu: dict[str, Any]


_EMPTY_GROUP = _Group({}, {})


def load_config(cluster: str, overrides: Sequence[str] = (), language: Learning | None = None) -> Config:
    """Reads the cluster file with this path or built-in name. Each override is KEY=VALUE.

    Later sources of a value win: the file's top level, its group for the language, then the `on_cpu` groups of these
    two if the learner ends up on the CPU, and last the overrides. Without a `language`, the group is that of
    `named_language`. With one, general keys for the default network are left out if the language's own lacks them.
    """
    general, groups = _read(cluster)
    changes = list(map(_parse_override, overrides))
    name = language.name if language else named_language(cluster, overrides)
    _check_groups(general, groups, name)
    own = groups.get(name, _EMPTY_GROUP)
    layers = [general.values, own.values]
    if validated(Config, _merged(*layers, *changes)).learner.device == "cpu":
        layers += [general.on_cpu, own.on_cpu]
    config = validated(Config, _merged(*layers, *changes))
    overridden = _merged(*changes).get("model", {})
    if language:
        config = _without_inapplicable_keys(config, language, _merged(*own).get("model", {}), overridden)
    is_built_in = find_cluster_file(cluster).resolve().parent == _BUILT_IN_FOLDER.resolve()
    sources = KeySources(
        model_keys_from_file=frozenset(config.model.keys() - overridden),
        exact_rates=_exact_rates(_merged(*layers), _merged(*changes)),
        given_keys=frozenset(dict(flattened(_merged(*changes) if is_built_in else _merged(*layers, *changes)))),
    )
    return config.model_copy(update={"language": name}).with_sources(sources)


def named_language(cluster: str, overrides: Sequence[str] = ()) -> str:
    """The name in the `language` key, or else the default language's. It is never a path."""
    general, _ = _read(cluster)
    name = _merged(general.values, *map(_parse_override, overrides)).get("language")
    return validated(Config, {"language": name}).language or DEFAULT_LANGUAGE


def _exact_rates(*sources: dict[str, Any]) -> frozenset[str]:
    """The learning rates that were given with no `fine_tuning_share` beside them or in a later source."""
    exact: frozenset[str] = frozenset()
    for source in sources:
        keys = source.get("learner", {})
        exact = frozenset() if "fine_tuning_share" in keys else exact | RATE_KEYS.intersection(keys)
    return exact


def _read(cluster: str) -> tuple[_Group, dict[str, _Group]]:
    """Returns the file's top level, and its groups by the name of their language."""
    path = find_cluster_file(cluster)
    text = read_text(path)
    with naming(path):
        values = _parse_yaml(text)
        if not isinstance(values, dict):
            found = "it is empty" if values is None else "it is something else"
            raise UnrenderError(f"a cluster file is a group of keys, such as `learner:` and `explorers:`, but {found}")
        groups = {}
        for name, group in _as_keys(values.pop("languages", None), "languages").items():
            if not isinstance(name, str) or not NAME_PATTERN.fullmatch(name):
                raise UnrenderError(f"languages: {name!r} is not a language's `name`")
            groups[name] = _split(_inner_group(group, f"languages.{name}"), f"languages.{name}.")
        return _split(values, ""), groups


def _split(values: dict[str, Any], prefix: str) -> _Group:
    on_cpu = _inner_group(values.pop("on_cpu", None), f"{prefix}on_cpu")
    return _Group(values, on_cpu)


def _inner_group(value: Any, key: str) -> dict[str, Any]:
    if "language" in (keys := _as_keys(value, key)):
        raise UnrenderError(f"{key}.language: the language is named at the top level only")
    return keys


def _as_keys(value: Any, key: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise UnrenderError(f"{key}: must be a group of keys")
    return value or {}


def _check_groups(general: _Group, groups: dict[str, _Group], name_in_use: str) -> None:
    """A mistake in a group should not wait for a run with that language or on that device."""
    _check_layers("on_cpu.", general.values, general.on_cpu)
    for name, own in groups.items():
        prefix = f"languages.{name}."
        _check_layers(prefix, general.values, own.values)
        _check_layers(f"{prefix}on_cpu.", general.values, own.values, general.on_cpu, own.on_cpu)
        if name in BUILT_IN:
            _check_for_language(built_in_language(name), own, prefix)
        elif name != name_in_use and (close := difflib.get_close_matches(name, [*BUILT_IN, name_in_use], 1, 0.75)):
            _log.warning("The group languages.%s is not used; did you mean %s?", name, close[0])


def _check_layers(prefix: str, *layers: dict[str, Any]) -> None:
    """Refuses the last layer if it is valid neither on top of the others nor alone.

    So a conflict between layers, such as between a batch size and the ranks, stops only a run that uses them both.
    """
    try:
        validated(Config, _merged(*layers))
    except UnrenderError:
        validated(Config, _merged(layers[-1]), prefix=prefix)


def _check_for_language(language: Language, own: _Group, prefix: str) -> None:
    """Checks the keys of a language's group that only the language and its network know."""
    for values, place in ((own.values, prefix), (own.on_cpu, f"{prefix}on_cpu.")):
        validated(language.Options, values.get("options") or {}, prefix=f"{place}options.", strict=False)
        if values.get("model"):
            from unrender.models.network import network_config  # it imports torch

            with naming(place.rstrip(".")):
                network_config(language, values["model"])


def _without_inapplicable_keys(
    config: Config, language: Learning, own: Collection[str], overridden: Collection[str]
) -> Config:
    """One file serves every language, so its `model` group may hold keys that this language's network lacks.

    A key of the language's `own` group or of an override is kept, so that it is refused and not silently ignored.
    """
    from unrender.models.network import inapplicable_keys  # it imports torch

    unused = [key for key in inapplicable_keys(language, config.model) if key not in {*own, *overridden}]
    if unused and not own:
        _log.info("The network of %s has no use for model.%s.", language.name, ", model.".join(unused))
    return config.model_copy(update={"model": {key: value for key, value in config.model.items() if key not in unused}})


def find_cluster_file(cluster: str) -> Path:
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
    # A null unsets a key, which gives a group its defaults.
    return {key: value for key, value in merged.items() if value is not None or key not in Config.model_fields}


class _Loader(yaml.SafeLoader):
    """Reads 3e-4 as a number, and refuses a key given twice, where PyYAML would keep the last in silence.

    A group with nothing under it, as when all its keys are commented out, has no keys. PyYAML would read it as null.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        mapping = super().construct_mapping(node, deep)
        empty = [key.value for key, value in node.value if value.tag.endswith(":null") and not value.value]
        return mapping | {key: {} for key in empty if key in _GROUP_KEYS}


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
