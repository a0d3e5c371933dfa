"""Work outlasts a full store, and the way through a figure file."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import FLOWCHART, button, choose, downloaded, drag, figure_file, open_figure, program, settle
from tests.support.helpers import ROOT
from unrender.languages.figure_files import MAX_ALTERNATIVES, figure_of

pytestmark = pytest.mark.slow

SKETCH = ROOT / "tests" / "stored" / "v2" / "figure.unrender"
NODE = "node(id=1, shape='ellipse', x1=58, y1=89, x2=226, y2=180, text='Start')"
ROOM_FOR_TWO = """() => {
    const { put, delete: remove } = IDBObjectStore.prototype;
    const held = new Set();
    IDBObjectStore.prototype.put = function (value, key = value.id) {
        if (held.size === 2 && !held.has(key)) throw new DOMException("full", "QuotaExceededError");
        held.add(key);
        return put.apply(this, arguments);
    };
    IDBObjectStore.prototype.delete = function (key) {
        held.delete(key);
        return remove.call(this, key);
    };
}"""


def test_a_full_store_holds_up_no_other_figure_and_takes_the_rest_once_there_is_room(visit, editor_url):
    page = visit(editor_url)
    page.evaluate(ROOM_FOR_TWO)
    for number in (1, 2, 3):
        open_figure(page, f"{NODE}  # {number}", name=f"{number}.png")
    expect(page.locator("#notices")).to_contain_text("its storage is full")
    button(page, "Figures").click()
    page.locator("#figure-list").get_by_text("1.png").click()
    page.fill("#program", NODE)
    settle(page)
    expect(page.locator("#notices")).to_contain_text("its storage is full")
    other = visit(editor_url, beside=page)
    expect(other.locator("#recent-list .card")).to_have_count(2)
    other.get_by_text("1.png").click()
    expect(other.locator("#program")).to_have_value(NODE)

    button(page, "Figures").click()
    button(page, "Delete 2.png").click()
    expect(page.locator("#figures")).to_contain_text("2.png was deleted")
    expect(page.get_by_text("its storage is full")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator("#notices").get_by_role("button", name="Undo")).to_be_visible()
    expect(visit(editor_url, beside=page).locator("#recent-list")).to_contain_text("3.png")


def test_a_saved_sketch_keeps_what_was_read_apart_from_what_was_drawn_since(visit, editor_url):
    page = visit(editor_url)
    choose(page, SKETCH.read_bytes(), SKETCH.name)
    expect(page.locator("#copy")).to_be_enabled()
    text, photo = program(page), page.locator("#stage image").first
    expect(photo).to_have_attribute("href", re.compile("^data:"))
    picture = photo.get_attribute("href")
    button(page, "Draw").click()
    button(page, "Clear").click()
    drag(page, {"x": 600, "y": 400}, {"x": 700, "y": 450})
    page.keyboard.press("Escape")
    name, saved = downloaded(page, "Save")
    pad = figure_of(saved).pad
    assert (len(pad.strokes), len(pad.read_strokes)) == (1, 3)

    page = visit(editor_url)
    choose(page, saved, name)
    expect(page.locator("#program")).to_have_value(text)
    expect(page.locator("#stage image").first).to_have_attribute("href", picture)
    button(page, "Draw").click()
    with page.expect_request("**/api/solve"):
        button(page, "Use this drawing").click()


def test_a_figure_with_very_many_alternatives_is_saved_so_that_it_opens(visit, editor_url):
    page = visit(editor_url)
    found = {"programs": [{"text": NODE, "partial": False}] * (MAX_ALTERNATIVES + 1)}
    page.route("**/api/solve", lambda route: route.fulfill(json=found))
    choose(page, FLOWCHART.read_bytes(), FLOWCHART.name)
    expect(page.locator("#program")).to_have_value(NODE)
    assert len(figure_of(downloaded(page, "Save")[1]).alternatives) == MAX_ALTERNATIVES


def test_a_damaged_or_newer_file_is_named_and_the_figure_stays(visit, editor_url):
    page = visit(editor_url)
    open_figure(page, NODE)
    newer = json.dumps(json.loads(figure_file("")) | {"format_version": 2}).encode()
    for content, cause in ((newer, "upgrade Unrender"), (figure_file("")[:999], "cut short")):
        choose(page, content, "bad.unrender")
        expect(page.locator("#notices")).to_contain_text(cause)
        assert program(page) == NODE


def test_a_program_of_an_older_format_is_exported_but_not_edited_as_if_it_were_new(visit, editor_url):
    page = visit(editor_url)
    open_figure(page, NODE)
    page.fill("#program", f"# unrender diagram program, format 1\n{NODE.replace('Start', '$x$')}")
    settle(page)
    assert "(x) at" in (tikz := page.input_value("#output")) and "{$x$}" not in tikz
    expect(page.locator("#stage.locked")).to_have_count(1)
    expect(page.locator("#notices")).to_contain_text("delete its header line")
    page.fill("#program", NODE)
    expect(page.locator("#stage.locked")).to_have_count(0)
    expect(page.locator("#notices")).to_be_empty()
