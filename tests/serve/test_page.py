"""The page of `unrender serve`, in Chromium."""

import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.support.server import CIRCLE, SKETCH, running, upload
from unrender.api.loading import load_policy
from unrender.languages.drawing.language import Drawing
from unrender.serve.workbench import KEPT_PICTURES

pytestmark = pytest.mark.needs("chromium")
expect.set_options(timeout=30_000)

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
SEND_FILE = """([type, data]) => {
    const files = new DataTransfer();
    files.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt())], `${type}.png`));
    const options = { bubbles: true, cancelable: true, dataTransfer: files, clipboardData: files };
    return document.body.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
}"""


class Advising(Drawing):
    """With the parts of the contract that `drawing` leaves out."""

    class Options(Drawing.Options):
        align: bool = True

    writer_options = ("align",)

    def advice(self, program):
        return f"advice with {MARKUP}" if len(program) == 1 else None

    @property
    def writers(self):
        remark = "" if self.options.align else "% as drawn\n"
        return {**Drawing.writers, "tikz": lambda *given: remark + Drawing.writers["tikz"](*given)}


@pytest.fixture(scope="module")
def url():
    with running(Advising(), load_policy("drawing", None)[1]) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens the page. It must then raise no error, break no rule of its policy, and ask no other server."""
    faults = []

    def visit(url, **options):
        page = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith((url, "data:", "blob:")) or faults.append(request.url)
        )
        page.goto(url)
        expect(page.locator("#start")).to_be_visible()
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def settle(page):
    expect(page.locator("#progress")).to_be_hidden()
    expect(page.locator("#work")).to_have_attribute("aria-busy", "false")


def choose(page, content, name="sketch.png"):
    page.set_input_files("#file", {"name": name, "mimeType": "image/png", "buffer": content})


def edit(page, text):
    page.fill("#program", text)
    settle(page)


def pictures(page):
    """The sources of the two pictures, which must have loaded."""
    sources = "(all) => Promise.all(all.map((image) => image.decode().then(() => image.src)))"
    return page.locator(".picture img").evaluate_all(sources)


def test_from_a_file_to_tikz_by_keyboard(visit, url):
    page = visit(url)
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    chooser.value.set_files(SKETCH)
    settle(page)
    best, drawn, tikz = page.input_value("#program"), pictures(page), page.input_value("#output")
    assert "\\begin{tikzpicture}" in tikz
    left, right = (pane.bounding_box() for pane in page.locator(".picture").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    settle(page)
    expect(page.locator("#place")).to_have_text("Alternative 2 of 3")
    assert page.input_value("#program") != best
    assert not set(pictures(page)) & set(drawn)
    button(page, "Previous alternative").press("Enter")
    page.get_by_role("switch", name="Overlay").press("Space")
    settle(page)
    assert [a == b for a, b in zip(pictures(page), drawn, strict=True)] == [False, True]

    button(page, "Copy").press("Enter")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == tikz
    page.get_by_role("switch", name="Align").press("Space")
    expect(page.locator("#output")).to_have_value("% as drawn\n" + tikz)

    for form, start in (("tex", b"\\documentclass"), ("png", b"\x89PNG")):
        page.select_option("#format", form)
        with page.expect_download() as download:
            button(page, "Download").press("Enter")
        assert download.value.suggested_filename == f"sketch.{form}"
        assert download.value.path().read_bytes().startswith(start)


def test_edits_are_redrawn_and_never_lost(visit, url):
    page = visit(url)
    choose(page, SKETCH.read_bytes(), f"{MARKUP}.png")
    settle(page)
    found, drawn = page.input_value("#program"), pictures(page)
    for _ in range(KEPT_PICTURES):  # the server forgets the picture, and the page must send it again
        upload(url)
    edit(page, CIRCLE)
    assert "circle[radius=2]" in page.input_value("#output")
    assert not set(edited := pictures(page)) & set(drawn)
    expect(page.locator("#warning")).to_contain_text("fits poorly")
    expect(page.locator("#advice")).to_have_text(f"Advice with {MARKUP}")
    expect(page.locator("#name")).to_have_text(f"{MARKUP}.png")

    edit(page, faulty := CIRCLE + "\n" * 29 + "circle(x=1, y=z, radius=1)")
    expect(page.locator("#lines :nth-child(30)")).to_have_class("wrong")
    expect(page.locator("#lines .wrong")).to_be_in_viewport(ratio=1)
    expect(page.locator("#copy")).to_be_disabled()
    assert pictures(page) == edited
    button(page, "Line 30, column 15: unknown name 'z'").click()
    page.keyboard.press("Delete")
    page.keyboard.type("3")
    settle(page)
    expect(page.locator("#fault")).to_be_hidden()

    mended = faulty.replace("z", "3")
    for there, back in (("Next alternative", "Previous alternative"), ("Revert", "Restore edits")):
        button(page, there).click()
        expect(page.locator("#program")).not_to_have_value(mended)
        button(page, back).click()
        expect(page.locator("#program")).to_have_value(mended)

    for content, cause in ((bytes(2 << 20), "larger than the limit of 1 MiB"), (b"words", "not a PNG")):
        choose(page, content, f"{MARKUP}.jpg")
        expect(page.locator("#failure")).to_contain_text(cause)
        expect(page.locator("#failure")).to_contain_text(MARKUP)
        expect(page.locator("#program")).to_have_value(mended)

    for way in ("drop", "paste"):
        assert not page.evaluate(SEND_FILE, [way, base64.b64encode(SKETCH.read_bytes()).decode()])
        expect(page.locator("#name")).to_have_text(f"{way}.png")
        expect(page.locator("#program")).to_have_value(found)
    button(page, f"Back to your edits of {MARKUP}.png").click()
    expect(page.locator("#program")).to_have_value(mended)


def ink(page):
    png = base64.b64decode(page.evaluate("document.getElementById('paper').toDataURL()").partition(",")[2])
    return int((np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 128).sum())


def stroke(page, points, by_touch=False):
    """Points are in hundredths of the paper's width."""
    box = page.locator("#paper").bounding_box()
    places = [{"x": box["x"] + x * box["width"] / 100, "y": box["y"] + y * box["width"] / 100} for x, y in points]
    if by_touch:
        send = page.context.new_cdp_session(page).send
        for index, place in enumerate(places):
            send("Input.dispatchTouchEvent", {"type": "touchMove" if index else "touchStart", "touchPoints": [place]})
        send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return
    page.mouse.move(**places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(**place)
    page.mouse.up()


def box(x1, y1, x2, y2):
    return [(x1, y1), (x2, y1), (x2, y2), (x1, y2), (x1, y1)]


def arrow(x, top, tip):
    return [(x, top), (x, tip), (x - 2.5, tip - 4), (x, tip), (x + 2.5, tip - 4)]


def test_a_diagram_drawn_on_a_phone_becomes_tikz(visit):
    with running(*load_policy(None, None)) as url:
        page = visit(url, **PHONE)
        button(page, "Draw").tap()
        expect(page.locator("#use")).to_be_disabled()
        stroke(page, box(30, 15, 70, 35))  # by mouse
        one_box = ink(page)
        stroke(page, [(10, 90), (90, 90)], by_touch=True)
        assert ink(page) > one_box > 0
        for name, left in (("Undo", one_box), ("Clear", 0), ("Undo", one_box)):
            button(page, name).tap()
            assert ink(page) == left
        for points in (arrow(50, 35, 60), box(32, 60, 72, 80), arrow(51, 80, 105), box(30, 105, 70, 125)):
            stroke(page, points, by_touch=True)
        button(page, "Use this drawing").tap()
        settle(page)
        program, tikz, (_, aligned) = page.input_value("#program"), page.input_value("#output"), pictures(page)
        assert (program.count("node("), program.count("edge("), tikz.count("\\node")) == (3, 2, 3)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

        page.get_by_role("switch", name="Align").tap()
        settle(page)
        assert pictures(page)[1] != aligned
        edit(page, f"node(id=1, shape='box', x1=0, y1=0, x2=300, y2=90, text={MARKUP!r})")
        assert "&lt;img" in base64.b64decode(pictures(page)[1].partition(",")[2]).decode()
