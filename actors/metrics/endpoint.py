"""The HTTP endpoint that Prometheus scrapes."""

import json
import os
import threading
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from http.client import HTTPException
from http.server import ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, MetricsHandler

from unrender.actors.backends.ray.session import RaySession
from unrender.actors.metrics.monitoring_folder import MonitoringFolder
from unrender.actors.ports import LOOPBACK, choose_port
from unrender.deploy.config import MetricsConfig

_DEFAULT_PORT = 9464
_POLL_SECONDS = 0.02
_LAST_SCRAPE_SECONDS = 15
"""The longest that a finished run waits for Prometheus, which the shipped config has scrape every 5 seconds."""
_RAY_TIMEOUT_SECONDS = 2


class MetricsEndpoint:
    """Inside this context it serves `/metrics`, and at `/nodes` what Ray measures of the machines.

    Every series has the labels `run`, `language` and `launch`, so none continues that of an earlier launch. If the
    context ends in an error, or never ends, the launch stays among Prometheus's targets, and `UnrenderDown` fires.
    """

    def __init__(self, registry: CollectorRegistry, config: MetricsConfig, run_dir: Path, language: str) -> None:
        run_dir = Path(os.path.abspath(run_dir))  # noqa: PTH100 (a link keeps its own name and neighbours)
        self.labels = {
            "run": run_dir.name.encode(errors="replace").decode(),
            "language": language,
            "launch": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        }
        self._folder = MonitoringFolder(run_dir)
        port = choose_port("metrics.port", config.port, default=_DEFAULT_PORT, host=config.host)
        self.address = f"{LOOPBACK if config.host == '0.0.0.0' else config.host}:{port}"
        self._server = _Server((config.host, port), _Labelled(registry, self.labels), self.labels["launch"])

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            if not isinstance(error, Exception):  # a second Ctrl-C is no crash
                self._folder.withdraw()
        finally:
            self._server.shutdown()
            self._server.server_close()

    def publish(self, ray: RaySession | None) -> None:
        """Writes the run's `monitoring/` folder, and lists this launch among the targets."""
        self._server.ray = ray
        self._folder.publish(self.address, self.labels, ray)

    def wait_for_scrape(self) -> None:
        """If a Prometheus is watching, waits until it has seen the present values, such as the final score."""
        server, now = self._server, time.monotonic()
        while server.scraped_at is not None and server.scraped_at < now:
            if time.monotonic() > server.scraped_at + _LAST_SCRAPE_SECONDS:
                return
            time.sleep(_POLL_SECONDS)


class _Labelled:
    """A collector that adds labels to all the series of a registry."""

    def __init__(self, registry: CollectorRegistry, labels: Mapping[str, str]) -> None:
        self._registry = registry
        self._labels = labels

    def collect(self) -> Iterator[Metric]:
        for family in self._registry.collect():
            family.samples = [sample._replace(labels={**sample.labels, **self._labels}) for sample in family.samples]
            yield family


class _Server(ThreadingHTTPServer):
    def __init__(self, address: tuple[str, int], collector: _Labelled, launch: str) -> None:
        registry = CollectorRegistry(auto_describe=True)
        registry.register(collector)
        super().__init__(address, _Handler.factory(registry))
        self.launch = launch
        self.ray: RaySession | None = None
        self.scraped_at: float | None = None
        """When the last whole scrape by the shipped config began."""

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that hangs up must not print a traceback into the progress display."""


class _Handler(MetricsHandler):
    server: _Server

    def do_GET(self) -> None:
        """A target names its launch. The port of one that has crashed may have passed to another run."""
        url, began_at = urlsplit(self.path), time.monotonic()
        wanted = parse_qs(url.query).get("launch")
        if wanted not in (None, [self.server.launch]):
            self.send_error(HTTPStatus.NOT_FOUND, "That launch has ended")
        elif url.path == "/nodes":
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.end_headers()
            self.wfile.writelines(_node_series(self.server.ray) if self.server.ray else [])
        else:
            super().do_GET()
            if wanted:
                self.server.scraped_at = began_at


def _node_series(ray: RaySession) -> Iterator[bytes]:
    """Relays Ray's series on its nodes. Each run's Ray has its own token, and a job of Prometheus can hold only one."""
    try:
        addresses = [address for group in json.loads(ray.targets_file.read_bytes()) for address in group["targets"]]
        headers = {"Authorization": f"Bearer {ray.token_file.read_text().strip()}"} if ray.token_file else {}
    except (OSError, ValueError):  # Ray is starting or has stopped
        return
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for address in addresses:
        request = urllib.request.Request(f"http://{address}/metrics", headers=headers)
        with suppress(OSError, HTTPException), opener.open(request, timeout=_RAY_TIMEOUT_SECONDS) as response:
            yield from (line for line in response.read().splitlines(keepends=True) if line.startswith(b"ray_node_"))
