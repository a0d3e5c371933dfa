"""A real Prometheus, with a storage folder of its own."""

import json
import subprocess
import urllib.error
import urllib.parse
from contextlib import contextmanager

from benchmarks.runs import wait_for
from tests.support.runs import http_get
from unrender.actors.ports import choose_port


@contextmanager
def running_prometheus(config_file, storage):
    """Yields a function that returns the rows of an instant query."""
    address = f"127.0.0.1:{choose_port('port', 0)}"
    options = [f"--config.file={config_file}", f"--storage.tsdb.path={storage}", f"--web.listen-address={address}"]

    def query(expression):
        page = http_get(f"http://{address}/api/v1/query?query={urllib.parse.quote(expression)}")
        return json.loads(page)["data"]["result"]

    def answers():
        assert process.poll() is None, "Prometheus has ended"
        try:
            return query("1")
        except urllib.error.URLError:
            return None

    with subprocess.Popen(["prometheus", *options], stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(answers, "Prometheus to start")
            yield query
        finally:
            process.kill()
