"""The files that Prometheus and Grafana need: a run's `monitoring/`, and the list of a whole folder's live runs."""

import hashlib
import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from unrender import deploy
from unrender.actors.backends.ray.session import RaySession
from unrender.files import naming, write_atomically

_log = logging.getLogger(__name__)
_TEMPLATES = Path(deploy.__file__).parent / "monitoring"
_OLD_TEMPLATE_DIGESTS = ("6c84a388a7df7c4a", "a77e46314dc116c9", "377a51bc507878f2")
"""How the SHA-256 of each template of an earlier release starts. A copy with one of these has not been edited."""


class MonitoringFolder:
    """The config reads its targets from files, so a running Prometheus follows new and resumed runs.

    It takes a wildcard only in a file's name, so each run links its targets into `.prometheus/targets/` beside it.
    """

    def __init__(self, run_dir: Path) -> None:
        self._folder = run_dir / "monitoring"
        self._targets = self._folder / "unrender-targets.json"
        self._link = run_dir.parent / ".prometheus" / "targets" / f"{run_dir.name}.json"

    def publish(self, address: str, labels: Mapping[str, str], ray: RaySession | None) -> None:
        """Copies the templates, but not over a user's edits, and lists this launch's targets."""
        target = {"targets": [address], "labels": {**labels, "__param_launch": labels["launch"]}}
        write_atomically(self._targets, json.dumps([target]).encode())
        for template in _TEMPLATES.iterdir():
            if _may_replace(copy := self._folder / template.name):
                write_atomically(copy, template.read_bytes())
        with naming(self._folder):
            self._link_to_ray(ray)
        try:
            self._link_beside_other_runs()
        except OSError as error:
            _log.warning("%s: %s, so only this run's own Prometheus config sees it", self._link, error.strerror)

    def withdraw(self) -> None:
        """Takes the launch off the targets, so that its end raises no alert."""
        write_atomically(self._targets, b"[]")
        for link in (self._link, self._folder / "ray-targets.json"):
            with suppress(OSError):
                link.unlink()

    def _link_to_ray(self, ray: RaySession | None) -> None:
        for name, target in {"ray-targets.json": ray and ray.targets_file, "ray-token": ray and ray.token_file}.items():
            (self._folder / name).unlink(missing_ok=True)
            if target:
                (self._folder / name).symlink_to(target.resolve())
        if not (self._folder / "ray-token").is_symlink():  # the config names this file, so it must exist
            (self._folder / "ray-token").touch()

    def _link_beside_other_runs(self) -> None:
        """It also drops the links of runs that have been deleted since they crashed."""
        self._link.parent.mkdir(parents=True, exist_ok=True)
        for link in self._link.parent.iterdir():
            if link == self._link or not link.exists():
                link.unlink(missing_ok=True)
        self._link.symlink_to(Path("..", "..", *self._targets.parts[-3:]))


def _may_replace(copy: Path) -> bool:
    with naming(copy):
        return not copy.exists() or hashlib.sha256(copy.read_bytes()).hexdigest().startswith(_OLD_TEMPLATE_DIGESTS)
