"""Runs the page's server in a thread, and makes requests of it."""

import json
import threading
from concurrent.futures import Future
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from tests.support.helpers import ROOT
from unrender.search.solver import Solver
from unrender.serve.listener import listen
from unrender.serve.server import serving
from unrender.serve.workbench import Workbench

SKETCH = ROOT / "examples" / "sketch.png"
CIRCLE = "circle(x=8, y=8, radius=2)"


class Reply(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def ask(url, path, body=None, headers=None):
    body = json.dumps(body).encode() if isinstance(body, dict) else body
    with closing(HTTPConnection("127.0.0.1", urlsplit(url).port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())


def upload(url, content=None, name="sketch.png"):
    return ask(url, f"/api/read?{urlencode({'name': name})}", SKETCH.read_bytes() if content is None else content)


@contextmanager
def running(language, policy, host="127.0.0.1", max_upload_mib=1, port=0):
    """Gives the page's address."""
    listener, started = listen(host, port), Future()

    def serve():
        with listener.socket, serving(Workbench(Solver(language, policy, top=3)), listener, max_upload_mib) as jobs:
            started.set_result(jobs)
            jobs.work()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    jobs = started.result(timeout=30)
    try:
        yield listener.url
    finally:
        jobs.stop()
        thread.join()
