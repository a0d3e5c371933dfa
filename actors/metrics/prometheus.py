"""Serves a run's metrics to Prometheus, and puts the files that Prometheus and Grafana need into its directory."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prometheus_client import CollectorRegistry, start_http_server

from unrender import deploy
from unrender.actors.backends.ray.session import RaySession
from unrender.actors.ports import LOOPBACK, choose_port
from unrender.deploy.config import MetricsConfig
from unrender.files import naming, write_atomically

_TEMPLATES = Path(deploy.__file__).parent / "monitoring"
_DEFAULT_PORT = 9464


@contextmanager
def serving_metrics(registry: CollectorRegistry, config: MetricsConfig) -> Iterator[str]:
    """Serves the registry over HTTP, and yields the endpoint as HOST:PORT."""
    port = choose_port("metrics.port", config.port, default=_DEFAULT_PORT, host=config.host)
    server, _ = start_http_server(port, config.host, registry)
    try:
        yield f"{LOOPBACK if config.host == '0.0.0.0' else config.host}:{port}"
    finally:
        server.shutdown()
        server.server_close()


def write_monitoring_files(folder: Path, endpoint: str, ray: RaySession | None) -> None:
    """Copies the templates, unless they are there already and may have been edited, and lists this launch's targets.

    The config reads its targets from files, so a running Prometheus follows a resumed run to its new ports.
    """
    for template in _TEMPLATES.iterdir():
        if not (folder / template.name).exists():
            write_atomically(folder / template.name, template.read_bytes())
    write_atomically(folder / "unrender-targets.json", json.dumps([{"targets": [endpoint]}]).encode())
    with naming(folder):
        links = {"ray-targets.json": ray and ray.targets_file, "ray-token": ray and ray.token_file}
        for name, target in links.items():
            (folder / name).unlink(missing_ok=True)
            if target:
                (folder / name).symlink_to(target.resolve())
        if not (folder / "ray-token").is_symlink():  # the config names this file, so it must exist
            (folder / "ray-token").touch()
