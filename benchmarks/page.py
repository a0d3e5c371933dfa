"""Times the page's editor on a figure of 100 nodes, in headless Chromium: `python -m benchmarks.page`.

It needs Playwright and `chromium`. Beside each wall time stands a CPU time, which other work changes less.
"""

import base64
import json
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page, sync_playwright

from unrender.api.loading import load_policy
from unrender.languages.diagram.executor import draw
from unrender.languages.diagram.figure import Box, Edge, Figure, Id, Node
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.languages.diagram.routes import stroke_of
from unrender.languages.figure_files import FORMAT, FORMAT_VERSION
from unrender.pictures.images import to_png
from unrender.program.printer import to_text
from unrender.search.solver import Solver
from unrender.serve.jobs import Jobs
from unrender.serve.listener import listen
from unrender.serve.server import serving
from unrender.serve.workbench import Workbench

_SIDE, _DRAGS, _MOVES = 10, 7, 30
_WATCH = """() => {
    const times = (window.times = { frames: [], exports: [] });
    let [last, lifted] = [null, null];
    const frame = (now) => {
        if (last === null) return;
        if (last) times.frames.push(now - last);
        last = now;
        requestAnimationFrame(frame);
    };
    addEventListener("pointerdown", () => ((last = 0), requestAnimationFrame(frame)), true);
    addEventListener("pointerup", () => ([last, lifted] = [null, performance.now()]), true);
    const { get, set } = Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value");
    Object.defineProperty(document.getElementById("output"), "value", {
        get,
        set(text) {
            set.call(this, text);
            times.exports.push(performance.now() - lifted);
        },
    });
}"""


def _figure() -> Figure:
    """A lattice of labelled nodes, each joined to its right and its lower neighbour."""
    nodes: dict[Id, Node] = {
        key: Node(
            key, "box", Box.at(complex(100 + 160 * (key % _SIDE), 70 + 110 * (key // _SIDE)), 90, 46), text=f"n{key}"
        )
        for key in range(_SIDE**2)
    }
    edges = [Edge(key, key + 1) for key in range(_SIDE**2) if (key + 1) % _SIDE]
    edges += [Edge(key, key + _SIDE) for key in range(_SIDE**2 - _SIDE)]
    figure = Figure(nodes, edges, [])
    return figure._replace(edges=[edge._replace(points=tuple(stroke_of(edge, figure).tolist())) for edge in edges])


def _figure_file(figure: Figure) -> bytes:
    given = {"name": "lattice.png", "content": base64.b64encode(to_png(draw(figure))).decode()}
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "language": "diagram"}
    return json.dumps(head | {"text": to_text(figure.calls(), GRAMMAR), "input": given}).encode()


@contextmanager
def _server() -> Iterator[str]:
    listener, started = listen("127.0.0.1", 0), Future[Jobs]()
    workbench = Workbench(Solver(*load_policy("diagram", None)))

    def serve() -> None:
        with serving(workbench, listener, 8) as jobs:
            started.set_result(jobs)
            jobs.work()

    threading.Thread(target=serve, daemon=True).start()
    jobs = started.result()
    try:
        yield listener.url
    finally:
        jobs.stop()


def _measure(page: Page) -> dict[str, list[float]]:
    """In milliseconds. Each move of the pointer is drawn before the next is sent."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def main_thread() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return float(1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))

    page.evaluate(_WATCH)
    moves, drops, servers = [], [], []
    for number in range(_DRAGS):
        box: Any = page.locator("#parts .node").nth(11 * (number + 1)).bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        start = main_thread()
        for move in range(1, _MOVES + 1):
            page.mouse.move(x + 4 + move / 2, y + move / 2)
        moves.append(((lifted := main_thread()) - start) / _MOVES)
        server = time.process_time()
        with page.expect_response("**/write/tikz"):
            page.mouse.up()
        servers.append(1000 * (time.process_time() - server))
        drops.append(main_thread() - lifted)
        page.wait_for_selector("#work[aria-busy=false]")
    times = page.evaluate("times")
    return {
        "frame while dragging, wall": times["frames"],
        "frame while dragging, CPU of the page's main thread": moves,
        "from the drop to the TikZ, wall": times["exports"],
        "from the drop to the TikZ, CPU of the page's main thread": drops,
        "from the drop to the TikZ, CPU of the server": servers,
    }


def main() -> None:
    figure = _figure()
    with _server() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(url)
        page.wait_for_selector("#start")
        page.set_input_files("#file", {"name": "lattice.unrender", "mimeType": "", "buffer": _figure_file(figure)})
        page.wait_for_selector("#fit")
        page.wait_for_selector("#work[aria-busy=false]")
        times = _measure(page)
        browser.close()
    print(f"{len(figure.nodes)} nodes and {len(figure.edges)} edges, {_DRAGS} drags")
    for name, values in times.items():
        high = statistics.quantiles(values, n=20, method="inclusive")[-1]
        print(f"{name:58} median {statistics.median(values):6.1f} ms, 95th percentile {high:6.1f} ms")


if __name__ == "__main__":
    main()
