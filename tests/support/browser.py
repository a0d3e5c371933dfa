"""Opens the page in Chromium or Firefox, and acts on it with real pointer and key events."""

import base64
import json
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.helpers import ROOT
from unrender.languages.figure_files import FORMAT, FORMAT_VERSION

PROGRAMS = {"chromium": "chromium", "firefox": "firefox-esr"}
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
FLOWCHART = ROOT / "examples" / "diagrams" / "flowchart.jpg"
_ON_SCREEN = """([x, y]) => {
    const place = new DOMPoint(x, y).matrixTransform(document.getElementById("parts").getScreenCTM());
    return { x: place.x, y: place.y };
}"""

_BROWSERS = [pytest.param(name, marks=pytest.mark.needs(program)) for name, program in PROGRAMS.items()]
in_both_browsers = pytest.mark.parametrize("browser", _BROWSERS, indirect=True, scope="package")

expect.set_options(timeout=30_000)


@contextmanager
def launched(name):
    """Playwright switches off both browsers' background networking. It drives the system's Firefox over BiDi."""
    path = shutil.which(PROGRAMS[name])
    with sync_playwright() as playwright:
        if name == "firefox":
            browser = playwright.firefox.launch(executable_path=path, channel="moz-firefox")
        else:
            browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        try:
            yield browser
        finally:
            browser.close()


def watched(page, url, faults):
    """Adds to `faults` any error that the page raises, any breach of its policy, and any request to another server."""
    page.on("pageerror", lambda error: faults.append(f"{error}\n{error.stack}"))
    page.on("console", lambda said: "Security Policy" in said.text.replace("-", " ") and faults.append(said.text))
    page.on("request", lambda request: request.url.startswith((url, "data:", "blob:")) or faults.append(request.url))
    page.goto(url)
    expect(page.locator("#start")).to_be_visible()
    return page


def figure_file(text, picture=FLOWCHART, alternatives=(), language="diagram", **part):
    """What the page would have saved. It opens with no search."""
    found = [{"text": other} for other in (text, *alternatives)]
    given = {"name": picture.name, "content": base64.b64encode(picture.read_bytes()).decode(), **part}
    head = {"format": FORMAT, "format_version": FORMAT_VERSION, "language": language}
    return json.dumps(head | {"text": text, "alternatives": found, "input": given}).encode()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, content, name):
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def settle(page):
    """Waits until the figure is read, and all that follows from its program is shown."""
    expect(page.locator("body.opening")).to_have_count(0)
    expect(page.locator("#progress")).to_be_hidden()
    expect(page.locator("#work")).to_have_attribute("aria-busy", "false")


def open_figure(page, text, **more):
    choose(page, figure_file(text, **more), "figure.unrender")
    expect(page.locator("#program")).to_have_value(text)
    settle(page)


def program(page):
    return page.input_value("#program")


def pasted(page):
    """What the clipboard holds, as the keys paste it into the program."""
    before = program(page)
    page.focus("#program")
    for keys in ("Control+a", "Control+v"):
        page.keyboard.press(keys)
    expect(page.locator("#program")).not_to_have_value(before)
    text = program(page)
    page.keyboard.press("Control+z")
    expect(page.locator("#program")).to_have_value(before)
    return text


def downloaded(page, name):
    """The name and the content of what a button downloads."""
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def on_screen(page, x, y):
    """Where a point of the picture is."""
    return page.evaluate(_ON_SCREEN, [x, y])


def click(page, x, y, **options):
    page.mouse.click(**on_screen(page, x, y), **options)


def drag(page, *places, steps=3):
    """A place is a point of the picture, or what `on_screen` or `middle` gave."""
    first, *rest = (place if isinstance(place, dict) else on_screen(page, *place) for place in places)
    page.mouse.move(**first)
    page.mouse.down()
    for place in rest:
        page.mouse.move(**place, steps=steps)
    page.mouse.up()


def middle(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def touch(page, *fingers):
    """Chromium only. Each finger has a list of places on the screen, and all are equally long."""
    send = page.context.new_cdp_session(page).send
    for index, places in enumerate(zip(*fingers, strict=True)):
        points = [place | {"id": finger} for finger, place in enumerate(places)]
        send("Input.dispatchTouchEvent", {"type": "touchMove" if index else "touchStart", "touchPoints": points})
    send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
