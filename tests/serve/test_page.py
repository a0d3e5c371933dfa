"""The parts of the page that every language has. `drawing` stands for those with no editor."""

import base64
import io
import threading
import time
from urllib.parse import urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import (
    button,
    choose,
    downloaded,
    drag,
    in_both_browsers,
    open_figure,
    pasted,
    program,
    settle,
)
from tests.support.server import CIRCLE, SKETCH, running, upload
from unrender.api.loading import load_policy
from unrender.cancellation import raise_if_cancelled
from unrender.errors import CancelledError
from unrender.languages.drawing.language import Drawing
from unrender.serve.workbench import KEPT_PICTURES

MARKUP = "<img src=x onerror=alert(1)>"
STORED = {"picture": SKETCH, "language": "drawing"}
SEND_FILES = """([type, files]) => {
    const sent = new DataTransfer();
    const bytes = (data) => Uint8Array.from(atob(data), (letter) => letter.charCodeAt());
    for (const [name, data] of files) sent.items.add(new File([bytes(data)], name));
    const options = { bubbles: true, cancelable: true, dataTransfer: sent, clipboardData: sent };
    return document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


class Advising(Drawing):
    """With the parts of the contract that `drawing` leaves out. While `held` is set, a search lasts until cancelled."""

    class Options(Drawing.Options):
        align: bool = True

    writer_options = ("align",)
    simulations = 8

    def __init__(self):
        self.held, self.started, self.cancelled = threading.Event(), threading.Event(), threading.Event()

    def simulations_for(self, problem):
        if self.held.is_set():
            self.held.clear()
            self.started.set()
            try:
                for _ in range(3000):
                    raise_if_cancelled()
                    time.sleep(0.02)
            except CancelledError:
                self.cancelled.set()
                raise
        return self.simulations

    def hold(self):
        self.started.clear()
        self.cancelled.clear()
        self.held.set()

    def advice(self, program):
        return f"advice with {MARKUP}" if len(program) == 1 else None

    @property
    def writers(self):
        remark = "" if self.options.align else "% as drawn\n"
        return {**Drawing.writers, "tikz": lambda *given: remark + Drawing.writers["tikz"](*given)}


@pytest.fixture(scope="module")
def served():
    return Advising(), load_policy("drawing", None)[1]


@pytest.fixture(scope="module")
def url(served):
    with running(*served) as url:
        yield url


def edit(page, text):
    page.fill("#program", text)
    settle(page)


def pictures(page):
    return page.get_attribute("#stage image", "href"), page.get_attribute("#figure", "src")


def send(page, way, *files):
    assert not page.evaluate(SEND_FILES, [way, [(name, base64.b64encode(data).decode()) for name, data in files]])


def wait_for(page, event):
    while not event.wait(0.01):
        page.wait_for_timeout(20)


def test_from_a_file_to_tikz_by_keyboard(visit, url):
    page = visit(url)
    with page.expect_file_chooser() as chooser:
        for key in ("Tab", "Tab", "Enter"):
            page.keyboard.press(key)
    chooser.value.set_files(SKETCH)
    settle(page)
    best, drawn, tikz = program(page), pictures(page), page.input_value("#output")
    assert "\\begin{tikzpicture}" in tikz

    button(page, "Take: Alternative 2").press("Enter")
    settle(page)
    assert program(page) != best
    assert not set(pictures(page)) & set(drawn)
    page.keyboard.press("Control+z")
    page.get_by_role("switch", name="Overlay").press("Space")
    settle(page)
    assert [a == b for a, b in zip(pictures(page), drawn, strict=True)] == [False, True]
    page.get_by_role("switch", name="Align").press("Space")
    expect(page.locator("#output")).to_have_value("% as drawn\n" + tikz)

    for form, start in (("tex", b"\\documentclass"), ("png", b"\x89PNG")):
        page.select_option("#format", form)
        name, content = downloaded(page, "Download")
        assert name == f"sketch.{form}"
        assert content.startswith(start)


@pytest.mark.slow
@in_both_browsers
def test_typing_is_redrawn_copied_and_never_lost(visit, url):
    page = visit(url)
    open_figure(page, found := f"{CIRCLE}\ncircle(x=3, y=3, radius=1)", **STORED)
    drawn = pictures(page)
    for _ in range(KEPT_PICTURES):  # the server forgets the picture, and the page must send it again
        upload(url)
    edit(page, CIRCLE)
    assert not set(edited := pictures(page)) & set(drawn)
    expect(page.locator("#remarks")).to_contain_text("fits poorly")
    expect(page.locator("#remarks")).to_contain_text(f"Advice with {MARKUP}")
    button(page, "Copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    tikz = page.input_value("#output")
    button(page, "Revert").click()
    assert "circle[radius=2]" in tikz == pasted(page)
    expect(page.locator("#program")).to_have_value(found)
    page.keyboard.press("Control+z")
    expect(page.locator("#program")).to_have_value(CIRCLE)
    settle(page)

    edit(page, faulty := CIRCLE + "\n" * 29 + "circle(x=1, y=z, radius=1)")
    expect(page.locator("#lines :nth-child(30)")).to_have_class("wrong")
    expect(page.locator("#lines .wrong")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#copy")).to_be_disabled()
    assert pictures(page) == edited
    button(page, "Line 30, column 15: unknown name 'z'").click()
    page.keyboard.press("Delete")
    page.keyboard.type("3")
    settle(page)
    expect(page.locator("#fault")).to_be_hidden()

    page.reload()
    expect(page.locator("#program")).to_have_value(faulty.replace("z", "3"))
    while page.get_attribute("#undo", "aria-disabled") == "false":
        page.click("#undo")
    assert program(page) == found


@pytest.mark.slow
def test_every_edited_figure_can_be_reached_until_it_is_deleted(visit, url):
    page = visit(url)
    for number in (1, 2, 3):
        open_figure(page, CIRCLE, **STORED, name=f"{MARKUP}{number}.png")
        edit(page, f"{CIRCLE}  # {number}")
    page, closed = visit(url, beside=page), page
    closed.close()
    expect(page.locator("#recent-list .card")).to_have_count(3)
    page.get_by_text(f"{MARKUP}1.png").click()
    expect(page.locator("#program")).to_have_value(f"{CIRCLE}  # 1")

    other = visit(url, beside=page)
    other.get_by_text(f"{MARKUP}1.png").click()
    edit(other, f"{CIRCLE}  # there")
    edit(page, f"{CIRCLE}  # here")
    expect(page.locator("#notices")).to_contain_text("Both versions are kept")
    button(page, "Figures").click()
    expect(page.locator("#figure-list .card")).to_have_count(4)
    for number in (2, 3):
        button(page, f"Delete {MARKUP}{number}.png").click()
        expect(page.locator("#figures")).to_contain_text(f"{number}.png was deleted")
    page.locator("#figures").get_by_role("button", name="Undo").click()
    page.locator("#figure-list").get_by_text(f"{MARKUP}3.png").click()
    settle(page)
    page.reload()
    settle(page)
    expect(page.locator("#figure-count")).to_have_text("3")
    assert program(page) == f"{CIRCLE}  # 3"


@pytest.mark.slow
def test_a_new_picture_or_cancel_stops_the_search(visit, url, served):
    page, language = visit(url), served[0]
    open_figure(page, CIRCLE, **STORED, name="old.png")
    language.hold()
    choose(page, SKETCH.read_bytes(), "slow.png")
    wait_for(page, language.started)
    expect(page.locator("#copy")).to_be_disabled()
    choose(page, SKETCH.read_bytes(), "quick.png")
    expect(page.locator("#name")).to_have_text("quick.png")
    settle(page)
    assert language.cancelled.is_set()

    button(page, "Figures").click()
    page.locator("#figure-list").get_by_text("slow.png").click()
    language.hold()
    button(page, "Read it").click()
    wait_for(page, language.started)
    other = visit(url)
    open_figure(other, CIRCLE, **STORED)  # editing does not wait for the search
    assert not language.cancelled.is_set()
    button(page, "Cancel").click()
    assert language.cancelled.wait(30)


@pytest.mark.slow
def test_several_files_a_folder_and_pages_each_give_a_result_or_a_note(visit, url, tmp_path):
    page = visit(url)
    open_figure(page, CIRCLE, **STORED)
    for content, cause in ((bytes(2 << 20), "larger than the limit of 1 MiB"), (b"words", "Save it as PNG")):
        choose(page, content, f"{MARKUP}.jpg")
        expect(page.locator("#notices")).to_contain_text(cause)
        expect(page.locator("#notices")).to_contain_text(MARKUP)
        expect(page.locator("#program")).to_have_value(CIRCLE)
    page.locator("#notices").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#notices")).to_be_empty()

    send(page, "drop", ("a.png", SKETCH.read_bytes()), ("bad.png", b""), ("b.png", SKETCH.read_bytes()))
    expect(page.locator("#notices")).to_contain_text("2 files were opened")
    expect(page.locator("#notices")).to_contain_text("bad.png: the file is empty")
    expect(page.locator("#name")).to_have_text("a.png")
    expect(page.locator("#show-figures")).not_to_have_class("plain working")
    found = program(page)

    (tmp_path / "c.png").write_bytes(SKETCH.read_bytes())
    (tmp_path / "notes.txt").write_text("words")
    dragged = {"x": 300, "y": 300, "data": {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}}
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, **dragged})
    expect(page.locator("#name")).to_have_text("c.png")
    expect(page.locator("#notices")).to_contain_text("1 other item could not be read")

    sketch, tiff = Image.open(SKETCH), io.BytesIO()
    sheet = Image.new(sketch.mode, (2 * sketch.width, sketch.height), "white")
    sheet.paste(sketch, (sketch.width, 0))
    sketch.rotate(90).save(tiff, "TIFF", save_all=True, append_images=[sheet])
    send(page, "paste", ("two.tiff", tiff.getvalue()))
    expect(page.locator("#remarks")).to_contain_text("This is page 1 of 2")
    button(page, "Choose a page").click()
    button(page, "Next page").click()
    expect(page.locator("#crop-hint")).to_contain_text("a figure of its own")
    box = page.locator("#sheet").bounding_box()
    drag(page, {"x": box["x"] + box["width"] / 2, "y": box["y"]}, {"x": 1400, "y": 880})
    button(page, "Read this").click()
    expect(page.locator("#name")).to_have_text("two.tiff, page 2")
    expect(page.locator("#program")).to_have_value(found)
    expect(page.locator("#figure-count")).to_have_text("6")


@pytest.mark.slow
def test_without_a_server_the_typed_text_is_saved_and_the_page_goes_on_when_it_is_back(visit, served):
    language = served[0]
    with running(*served) as url:
        page = visit(url)
        open_figure(page, CIRCLE, **STORED, name="typed.png")
        page.select_option("#format", "text")
        edit(page, typed := f"# mine\n{CIRCLE}\ncircle(x=")
        assert downloaded(page, "Download")[1].decode() == f"# unrender drawing program, format 1\n{typed}\n"
        language.hold()
        choose(page, SKETCH.read_bytes(), "slow.png")
        wait_for(page, language.started)
    expect(page.locator("#notices")).to_contain_text("The server does not answer")
    button(page, "Figures").click()
    page.locator("#figure-list").get_by_text("typed.png").click()
    edit(page, typed := f"{typed}3  # while it is down")
    assert downloaded(page, "Download")[1].decode().endswith(f"{typed}\n")
    name, saved = downloaded(page, "Save")
    button(page, "Figures").click()
    page.locator("#figure-list").get_by_text("slow.png").click()

    with running(*served, port=urlsplit(url).port):
        expect(page.locator("#notices")).to_be_empty()
        expect(page.locator("#copy")).to_be_enabled()
        choose(page, saved, name)
        expect(page.locator("#program")).to_have_value(typed)
        expect(page.locator("#name")).to_have_text("typed.png")
