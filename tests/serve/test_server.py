"""The server of `unrender serve`, through HTTP and as a command."""

import ast
import gc
import io
import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from PIL import Image

from benchmarks.runs import as_in_a_terminal
from tests.support import namespace
from tests.support.helpers import unrender
from tests.support.server import CIRCLE, SKETCH, ask, running, upload
from unrender.api.loading import load_policy
from unrender.cancellation import raise_if_cancelled
from unrender.errors import CancelledError
from unrender.languages.drawing.language import Drawing
from unrender.serve.routes import MAX_WAITING
from unrender.serve.workbench import KEPT_PICTURES

own_network = pytest.mark.skipif(not namespace.ENTERED, reason="it listens on every address")


@pytest.fixture(scope="module")
def policy():
    return load_policy("drawing", None)[1]


@pytest.fixture(scope="module")
def url(drawing, policy):
    with running(drawing, policy) as url:
        yield url


@pytest.fixture
def key(url):
    return upload(url).json["key"]


def test_every_format_is_what_solve_writes(url, key, drawing):
    from unrender import solve

    expected = solve(SKETCH, language="drawing")
    programs = ask(url, "/api/solve", {"key": key}).json["programs"]
    assert programs[0]["text"] == expected.text
    assert len({program["text"] for program in programs}) == 3
    assert list(ask(url, "/api/setup").json["formats"]) == ["tikz", "tex", "svg", "png", "gif", "text", "json"]
    written = {
        form: ask(url, f"/api/write/{form}", {"key": key, "text": expected.text}).body
        for form in ("tikz", "tex", "svg", "png", "text", "json")
    }
    assert all(written[form].decode() == expected.to(form) for form in ("tikz", "tex", "svg"))
    assert written["png"] == expected.to("png")
    assert written["text"].decode().endswith(f"# sketch.png: fit {expected.fit:.3f}\n{expected.text}\n")
    assert json.loads(written["json"])["programs"][0]["calls"] == expected.calls


def test_a_fault_in_a_program_has_its_place(url, key):
    reply = ask(url, "/api/review", {"key": key, "text": f"{CIRCLE}\ncircle(x=1, y=z, radius=1)"})
    assert (reply.status, reply.json["line"], reply.json["column"]) == (422, 2, 15)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "the file is empty"), (b"words", "not a PNG"), (SKETCH.read_bytes()[:500], "the picture is damaged")],
    ids=["empty", "text", "cut short"],
)
def test_a_bad_file_is_named_as_the_user_knows_it(url, content, cause):
    reply = upload(url, content, "my photo.png")
    assert reply.status == 422
    assert reply.json["error"].startswith(f"my photo.png: {cause}")


def test_a_page_is_shown_whole_and_a_part_of_it_is_read(url):
    sketch, tiff = Image.open(SKETCH), io.BytesIO()
    sketch.save(tiff, "TIFF", save_all=True, append_images=[sketch.resize((300, 200))])
    photo = ask(url, "/api/photo?page=2", tiff.getvalue()).json
    assert (photo["size"], photo["pages"]) == ([300, 200], 2)
    assert ask(url, "/api/read?page=2&crop=0,0,250,200", tiff.getvalue()).status == 200
    for path, cause in [
        ("/api/photo?page=3", "there is no page 3"),
        ("/api/photo?page=x", "page: input should be a valid integer"),
        ("/api/read?page=2&crop=0,220,99,250", "lies outside the picture, which is 300 x 200"),
        ("/api/figure", "not a figure file"),
    ]:
        assert cause in ask(url, path, tiff.getvalue()).json["error"]


def test_bad_requests_say_what_is_wrong(url, key):
    for path, body, status, cause in [
        ("/api/solve", b"{", 400, "Invalid JSON"),
        ("/api/review", {"key": key}, 400, "text: Field required"),
        ("/api/review", {"key": key, "text": 3}, 400, "text: Input should be a valid string"),
        ("/api/write/doc", {"key": key, "text": CIRCLE}, 422, "unknown format 'doc'"),
    ]:
        reply = ask(url, path, body)
        assert reply.status == status
        assert cause in reply.json["error"]


def test_a_large_upload_is_refused_before_it_is_sent(url):
    reply = ask(url, "/api/read", b"", {"Content-Length": str(1 << 30)})
    assert (reply.status, reply.json["error"]) == (413, "the upload is larger than the limit of 1 MiB")


def test_an_upload_of_unknown_length_has_the_same_limit(url):
    assert ask(url, "/api/read", iter([bytes(1 << 20)])).status == 422
    assert ask(url, "/api/read", iter([bytes(1 << 20), b"!"])).status == 413


def test_nothing_stays_on_disk(url, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert upload(url, name="../../sketch.png").status == 200
    assert upload(url, b"words").status == 422
    assert list(tmp_path.rglob("*")) == [folder]


def test_the_pictures_used_last_are_kept(url, key):
    others = [upload(url).json["key"] for _ in range(KEPT_PICTURES - 1)]
    ask(url, "/api/write/tikz", {"key": key, "text": CIRCLE})
    upload(url)
    statuses = [ask(url, "/api/write/tikz", {"key": asked, "text": CIRCLE}).status for asked in (key, *others[:2])]
    assert statuses == [200, 410, 200]


@pytest.mark.parametrize("path", ["/routes.py", "/static/", "/static/../routes.py", "/static/..%2Froutes.py"])
def test_only_its_own_files_are_served(url, path):
    assert ask(url, path).status == 404


def test_only_its_own_page_is_answered(url):
    port = urlsplit(url).port
    for host in (f"localhost:{port}", f"[::1]:{port}", "localhost:9000"):
        assert ask(url, "/", headers={"Host": host, "Origin": f"http://{host}"}).status == 200
    for host in (f"other.test:{port}", "localhost.other.test", "127.0.0.1.other.test", "192.0.2.1", "[", ""):
        assert ask(url, "/", headers={"Host": host}).status == 403
    for origin in ("http://other.test", "null", f"http://127.0.0.1:{port + 1}"):
        assert ask(url, "/api/read", b"words", {"Origin": origin}).status == 403
    assert "frame-ancestors 'none'" in ask(url, "/").headers["Content-Security-Policy"]


class Slow(Drawing):
    def __init__(self):
        self.gate, self.inside, self.most_inside = threading.Event(), 0, 0

    def read(self, path):
        self.inside += 1
        self.most_inside = max(self.most_inside, self.inside)
        self.gate.wait(30)
        self.inside -= 1
        return super().read(path)


def test_it_works_on_one_picture_at_a_time_and_lets_few_wait(policy):
    with running(language := Slow(), policy) as url, ThreadPoolExecutor(MAX_WAITING + 1) as pool:
        replies = as_completed([pool.submit(upload, url) for _ in range(MAX_WAITING + 1)])
        assert next(replies).result().status == 503
        assert ask(url, "/").status == 200
        language.gate.set()
        assert [reply.result().status for reply in replies] == [200] * MAX_WAITING
    assert language.most_inside == 1


def test_a_search_that_the_browser_gave_up_on_is_cancelled(policy):
    started, stopped = threading.Event(), threading.Event()

    class Endless(Drawing):
        def refine(self, problem, program):
            started.set()
            try:
                for _ in range(3000):
                    raise_if_cancelled()
                    time.sleep(0.01)
            except CancelledError:
                stopped.set()
                raise

    with running(Endless(), policy) as url:
        with closing(HTTPConnection("127.0.0.1", urlsplit(url).port)) as connection:
            connection.request("POST", "/api/solve", json.dumps({"key": upload(url).json["key"]}))
            assert started.wait(30)
        assert stopped.wait(30)
        assert upload(url).status == 200


def test_a_request_sets_only_the_options_that_have_a_switch():
    with running(*load_policy("diagram", None)) as url:
        assert [(control["label"], control["value"]) for control in ask(url, "/api/setup").json["controls"]] == [
            ("Align", True),
            ("Colour", True),
            ("tikz-cd", False),
            ("Width", None),
            ("Font size", "8pt"),
        ]
        draft = {"key": upload(url).json["key"], "text": "label(x1=0, y1=0, x2=9, y2=9, text='a')"}
        assert ask(url, "/api/write/tikz", draft | {"options": {"align": False}}).status == 200
        assert "no switch 'ocr'" in ask(url, "/api/write/tikz", draft | {"options": {"ocr": False}}).json["error"]
        assert "no switch" in ask(url, "/api/write/tikz", draft | {"options": {"recogniser": "a.onnx"}}).json["error"]
        assert "expected a length" in ask(url, "/api/write/tikz", draft | {"options": {"width": "x"}}).json["error"]
        assert "no question 'other'" in ask(url, "/api/editor/other", draft).json["error"]
        assert [ask(url, f"/editor/{name}").status for name in ("main.js", "..%2Fquestions.py")] == [200, 404]


def test_an_answer_keeps_the_warning_of_its_value_until_it_is_edited(policy):
    class Wary(Drawing):
        def warning_about(self, problem, answer):
            return None if answer.value is None else "its value is low"

    with running(Wary(), policy) as url:
        key = upload(url).json["key"]
        text = ask(url, "/api/solve", {"key": key}).json["programs"][0]["text"]
        assert ask(url, "/api/review", {"key": key, "text": text}).json["warning"]["text"] == "Its value is low."
        assert ask(url, "/api/review", {"key": key, "text": f"{text}\n# checked"}).json["warning"] is None


def test_it_outlives_a_failure_in_the_language(policy):
    class Broken(Drawing):
        def overlay(self, problem, calls):
            raise IndexError("no such ink")

    with running(Broken(), policy) as url:
        draft = {"key": upload(url).json["key"], "text": CIRCLE}
        assert "no such ink" in ask(url, "/api/review", draft).json["error"]
        assert ask(url, "/api/write/tikz", draft).status == 200


def test_a_program_is_parsed_though_another_tree_is_built_meanwhile(url):
    """A garbage collection runs code in the middle of `ast.parse`, which is how another thread gets in."""
    interruptions = []

    def interrupt(_phase, _info):
        if not interruptions and sys._getframe(1).f_code is ast.parse.__code__:
            interruptions.append(ast.parse("0"))

    gc.callbacks.append(interrupt)
    try:
        reply = ask(url, "/api/check", {"text": f"{CIRCLE}\n" * 500})
    finally:
        gc.callbacks.remove(interrupt)
    assert (reply.json, len(interruptions)) == ({}, 1)


def test_a_file_of_several_problems_gives_the_first():
    pair = {"input": [[0, 0], [0, 0]], "output": [[0, 3], [0, 0]]}
    with running(*load_policy("grid", None)) as url:
        reading = upload(url, json.dumps({"train": [pair], "test": [pair]}).encode(), "task.json").json
        assert reading["note"] == "the file holds 2 problems, and this is train 1"
        assert "color=3" in ask(url, "/api/solve", {"key": reading["key"]}).json["programs"][0]["text"]


@contextmanager
def command(*options):
    """Gives the process, its address, and what it said before that."""
    arguments = [sys.executable, "-m", "unrender", "serve", "--language", "drawing", "--port", "0", *options]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal) as process:
        try:
            said = ""
            while not (address := re.search(r"http://\S+", line := process.stderr.readline())):
                assert line, said
                said += line
            yield process, address[0], said
        finally:
            process.kill()


def test_ctrl_c_ends_it_in_the_middle_of_a_search():
    with command("--simulations", "100000") as (process, url, said), ThreadPoolExecutor() as pool:
        assert url.startswith("http://127.0.0.1:")
        search = pool.submit(ask, url, "/api/solve", {"key": upload(url).json["key"]})
        time.sleep(0.2)
        assert not search.done()
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130
        assert not (said + process.stderr.read()).strip()


@own_network
def test_another_host_is_warned_of_and_known_by_its_address():
    with command("--host", "0.0.0.0") as (process, url, said):
        assert said.startswith("warning: 0.0.0.0 is not a loopback address")
        statuses = [
            ask(url, "/", headers={"Host": host}).status for host in ("192.0.2.1", socket.gethostname(), "a.test")
        ]
        assert statuses == [200, 200, 403]
        process.terminate()
        assert process.wait(10) == 0


def test_a_busy_port_is_an_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = unrender("serve", "--port", port, status=1).stderr
    assert said == f"error: port {port} is in use; give another with --port, or --port 0 for any\n"
