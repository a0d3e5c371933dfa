"""Serves a run's metrics, and puts files for Prometheus and Grafana into its directory."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prometheus_client import CollectorRegistry, start_http_server
from unrender.actors.backends.ray.session import RaySession
from unrender.actors.ports import LOOPBACK, choose_port
from unrender.deploy.config import MetricsConfig

from unrender import deploy
from unrender.files import naming, write_atomically

_TEMPLATES = Path(deploy.__file__).parent / "monitoring"


@contextmanager
def serving(registry: CollectorRegistry, config: MetricsConfig) -> Iterator[str]:
    """Gives the endpoint's HOST:PORT."""
    port = choose_port("metrics.port", config.port, usual=9464, host=config.host)
    server, _ = start_http_server(port, config.host, registry)
    try:
        yield f"{LOOPBACK if config.host == '0.0.0.0' else config.host}:{port}"
    finally:
        server.shutdown()
        server.server_close()


def write_monitoring(folder: Path, endpoint: str, ray: RaySession | None) -> None:
    """The config finds its targets in files, so a running Prometheus follows a resumed run to its new ports.

    The three files that a user may edit are written only once.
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
        if not (folder / "ray-token").is_symlink():
            (folder / "ray-token").touch()
