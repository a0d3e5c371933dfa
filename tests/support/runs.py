"""Looks at a training run from outside: the files in its directory, and the pages that it serves."""

import json
import urllib.request

from unrender.learner.checkpoint import Checkpoints


def newest_checkpoint(run_dir):
    return Checkpoints(run_dir).latest()


def metrics_lines(run_dir):
    return [json.loads(line) for line in (run_dir / "metrics.jsonl").read_text().splitlines()]


def http_get(url, **headers):
    """Returns the page's text. It never goes through a proxy, since the servers under test are on loopback."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(url, headers=headers), timeout=30) as response:
        return response.read().decode()
