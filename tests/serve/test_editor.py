"""The editor of `diagram`, with real pointer and key events. Its programs are stored ones, but for the pad's."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import (
    FLOWCHART,
    PHONE,
    button,
    choose,
    click,
    downloaded,
    drag,
    in_both_browsers,
    middle,
    on_screen,
    open_figure,
    pasted,
    program,
    settle,
    touch,
)
from unrender.languages.diagram.figure import Box, Figure
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.languages.diagram.language import Diagram
from unrender.languages.labelled_folders import sound_labels
from unrender.languages.program_files import calls_to_json, label_beside
from unrender.program.parameters import Category, Real
from unrender.program.parser import parse
from unrender.program.printer import to_text

pytestmark = pytest.mark.slow

TRUTH = to_text(label_beside(Diagram(), FLOWCHART), GRAMMAR)
MARKUP = "<img src=x onerror=alert(1)>"
START, READ, TEST, HALVE, STOP = (140, 160), (440, 160), (770, 180), (780, 420), (1120, 160)
"""A point in each node of the flowchart."""


def figure(page):
    return Figure.of(parse(program(page), GRAMMAR))


def ends(page):
    return [edge.ends for edge in figure(page).edges]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@in_both_browsers
def test_direct_edits_the_text_the_clipboard_and_undo(visit, editor_url):
    page = visit(editor_url)
    open_figure(page, first := "# mine\n" + TRUTH.replace("\n", "  # the start\n", 1))
    assert page.locator("#format option").all_inner_texts().count("Graphviz") == 1

    click(page, *HALVE)
    expect(page.locator("#lines .marked")).to_contain_text("Halve n")
    page.locator("#program").click(position={"x": 90, "y": 30})
    expect(page.locator("#inspector-panel textarea")).to_have_value("Start")

    page.mouse.dblclick(**on_screen(page, *START))
    page.keyboard.type("$q_0$")
    expect(page.locator("#parts image")).to_have_attribute("aria-label", "$q_0$")
    page.keyboard.press("Shift+Enter")
    page.keyboard.insert_text(MARKUP)
    page.keyboard.press("Enter")
    assert figure(page).nodes[1].text == f"$q_0$\n{MARKUP}"
    expect(page.locator("#parts text").get_by_text(MARKUP)).to_have_count(1)
    settle(page)
    assert "&lt;img" in base64.b64decode(page.get_attribute("#figure", "src").partition(",")[2]).decode()

    drag(page, STOP, (1120, 418))  # which snaps to the row of "Halve n"
    assert figure(page).nodes[5].box.centre == pytest.approx(1121 + 388j, abs=1)
    drag(page, middle(page.locator(".handle.corner").last), (1250, 470))
    assert figure(page).nodes[5].box[2:] == pytest.approx((1250, 470), abs=3)
    drag(page, middle(page.locator(".handle.port").nth(1)), HALVE)
    assert ends(page)[-1] == (5, 4)
    press(page, "r")
    drag(page, middle(page.locator(".handle.bend")), (960, 460))
    assert (ends(page)[-1], figure(page).edges[-1].route) == ((4, 5), "bent")
    drag(page, middle(page.locator(".handle.end").first), START)
    assert ends(page)[-1] == (1, 5)

    click(page, 437, 230)
    drag(page, middle(page.locator(".handle.leg").first), (550, 420))
    assert [point.imag for point in figure(page).edges[4].points[:2]] == pytest.approx([420, 420], abs=3)
    page.mouse.dblclick(**on_screen(page, 140, 400))
    page.keyboard.type("new")
    press(page, "Enter")
    assert figure(page).nodes[6].text == "new"

    drag(page, (20, 20), (600, 250))
    press(page, "Control+c", "Control+v")
    expect(page.locator("#parts .node")).to_have_count(8)
    assert ends(page)[-1] == (7, 8)
    copied = Figure.of(parse(pasted(page), GRAMMAR))
    assert (list(copied.nodes), len(copied.edges)) == ([1, 2], 1)
    click(page, *TEST)
    press(page, "Delete")
    settle(page)
    assert 3 not in {end for pair in ends(page) for end in pair}
    assert page.input_value("#output").count("\\node") == 7

    last = program(page)
    assert last.startswith("# mine\n") and "# the start" in last
    press(page, *["Control+z"] * 25)
    assert program(page) == first
    press(page, *["Control+Shift+z"] * 25)
    assert program(page) == last


def test_the_keyboard_alone_can_edit(visit, editor_url):
    page = visit(editor_url)
    open_figure(page, TRUTH)
    press(page, "]", "ArrowDown", "Alt+ArrowRight", "}", "}", "e")
    before, after = Figure.of(parse(TRUTH, GRAMMAR)).nodes[1].box, figure(page).nodes[1].box
    assert after.y1 > before.y1 and after.width > before.width
    assert ends(page)[-2:] == [(1, 2), (2, 3)]
    press(page, "t", "Enter")
    page.keyboard.type("\\theta")
    press(page, "Enter")
    expect(page.locator("#parts .label image")).to_have_attribute("aria-label", "$\\theta$")


_TYPED = {"id": "renamed", "name": "pinned", "dividers": "130", "points": "240,140 330,140"}
_FOLLOWING = {"points", "text_box", "head_text_box", "tail_text_box"}
"""These keep a part's texts and line with it, when it is moved or led elsewhere."""


def test_every_argument_can_be_set_and_the_export_differs_in_that_alone(visit, editor_url):
    page = visit(editor_url)
    text = "\n".join([*TRUTH.split("\n")[:3], "edge(source=1, target=2)", "label(x1=60, y1=300, x2=160, y2=330)"])
    open_figure(page, text)
    before = calls_to_json(parse(text, GRAMMAR), GRAMMAR)
    for index, point in ((2, TEST), (3, (275, 131)), (4, (100, 315))):
        click(page, *point)
        page.locator("details:not([open]) summary, details[open] .arguments .row span").first.click()
        for name, field in GRAMMAR.functions[before[index]["function"]].fields.items():
            control, old = page.locator(f".arguments [name={name}]"), before[index][name]
            if name in ("source", "target"):
                control.select_option(json.dumps(value := 3))
            elif isinstance(field, Category) and isinstance(old, bool):
                control.set_checked(value := not old)
            elif isinstance(field, Category):
                control.select_option(json.dumps(value := next(o for o in field.options[::-1] if o != old)))
            else:
                usual = "660,100 700,120" if name.endswith("box") else "words"
                control.fill(str(value := old + 2 if isinstance(field, Real) else _TYPED.get(name, usual)))
                control.press("Enter")
            expect(page.locator("#program")).not_to_have_value(text)
            after = calls_to_json(parse(program(page), GRAMMAR), GRAMMAR)
            following = _FOLLOWING if name in Box._fields else ()
            assert after[index] == before[index] | {name: value} | {
                k: after[index][k] for k in following if k in after[index]
            }
            assert after[:index] + after[index + 1 :] == before[:index] + before[index + 1 :]
            page.evaluate("document.getElementById('undo').click()")
            if name == "id":
                click(page, *point)

    page.locator(".arguments [name=x2]").fill("5")
    page.keyboard.press("Enter")
    expect(page.locator(".refusal:not(:empty)")).to_have_text("label needs x1 < x2 and y1 < y2")
    assert program(page) == text


def test_a_button_changes_one_line_of_the_tikz(visit, editor_url):
    page = visit(editor_url)
    open_figure(page, TRUTH)
    click(page, 590, 131)
    for act in (button(page, "Dashed").click, lambda: press(page, "Delete")):
        before = page.input_value("#output").split("\n")
        act()
        settle(page)
        after = page.input_value("#output").split("\n")
        assert len([line for line in before if line not in after]) == 1
    assert len(after) == len(before) - 1


def test_doubts_alternatives_and_unexplained_ink_lead_to_the_true_figure(visit, editor_url, tmp_path):
    page = visit(editor_url)
    lines = TRUTH.split("\n")
    found = "\n".join(lines[:-1]).replace("'Start'", "'5tart', text_doubtful=True")
    found = found.replace("source=1, target=2", "source=1, target=2, arrow=False")
    found = found.replace("'Stop'", "'Stop', doubtful=True") + "\nedge(source=4, target=5, doubtful=True)"
    open_figure(page, found, alternatives=[found.replace(", arrow=False", "")])
    expect(page.locator("#review-tab")).to_have_text("Doubts3")

    press(page, "d")
    expect(page.locator("#doubt-place")).to_have_text("1 of 3")
    expect(page.locator("#review-panel .loupe")).to_have_count(2)
    page.locator("#review-panel textarea").fill("Start")
    press(page, "Enter", "Enter", "Delete")
    expect(page.locator("#doubt-place")).to_have_text("Nothing is left to check")

    page.click("#alternatives-tab")
    button(page, "Take: Add a head to the edge from “Start” to “Read n”").click()
    settle(page)
    assert calls_to_json(parse(program(page), GRAMMAR), GRAMMAR) == calls_to_json(parse(TRUTH, GRAMMAR)[:-1], GRAMMAR)
    click(page, 550, 388)
    expect(page.get_by_role("menuitem").first).to_have_text("Add the edge from “Halve n” to “Read n”")
    press(page, "Enter")
    assert (ends(page)[-1], figure(page).edges[-1].route) == ((4, 2), "elbowed")

    name, saved = downloaded(page, "Save")
    (tmp_path / name).write_bytes(saved)
    assert sound_labels(Diagram(), tmp_path) == {tmp_path / "flowchart.unrender": parse(program(page), GRAMMAR)}
    other = visit(editor_url)
    choose(other, saved, name)
    expect(other.locator("#program")).to_have_value(program(page))


def ink(page):
    png = base64.b64decode(page.evaluate("document.getElementById('paper').toDataURL()").partition(",")[2])
    return int((np.asarray(Image.open(io.BytesIO(png)).convert("L")) < 128).sum())


def stroke(page, points):
    """Points are in hundredths of the paper's width."""
    box = page.locator("#paper").bounding_box()
    touch(page, [{"x": box["x"] + x * box["width"] / 100, "y": box["y"] + y * box["width"] / 100} for x, y in points])


def box(x1, y1, x2, y2):
    return [(x1, y1), (x2, y1), (x2, y2), (x1, y2), (x1, y1)]


def arrow(x, top, tip):
    return [(x, top), (x, tip), (x - 2.5, tip - 4), (x, tip), (x + 2.5, tip - 4)]


def test_a_diagram_is_drawn_corrected_and_added_to_on_a_phone(visit, editor_url):
    page = visit(editor_url, **PHONE)
    button(page, "Draw").tap()
    expect(page.locator("#use")).to_be_disabled()
    stroke(page, box(30, 15, 70, 35))
    one_box = ink(page)
    stroke(page, [(10, 90), (90, 90)])
    both = ink(page)
    assert both > one_box > 0
    for name, left in (("Undo", one_box), ("Redo", both), ("Clear", 0), ("Undo", both), ("Eraser", both)):
        page.locator("#pad").get_by_role("button", name=name).tap()
        assert ink(page) == left
    stroke(page, [(50, 80), (50, 100)])
    assert ink(page) == one_box
    button(page, "Pen").tap()
    for points in (arrow(50, 35, 60), box(32, 60, 72, 80)):
        stroke(page, points)
    button(page, "Use this drawing").tap()
    settle(page)
    assert ends(page) == [(1, 2)]
    assert (program(page).count("node("), page.input_value("#output").count("\\node")) == (2, 2)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    top = page.locator("#parts .node").first
    page.touchscreen.tap(**middle(top))
    page.tap("#inspector-tab")
    page.locator("#inspector-panel textarea").fill("corrected")
    page.tap("#inspector-tab")
    settle(page)
    page.reload()
    settle(page)
    button(page, "Draw").tap()
    for points in (arrow(51, 80, 105), box(30, 105, 70, 125)):
        stroke(page, points)
    button(page, "Use this drawing").tap()
    settle(page)
    assert ([node.text for node in figure(page).nodes.values()], ends(page)) == (
        ["corrected", "", ""],
        [(1, 2), (2, 3)],
    )

    before, spot = figure(page).nodes[1].box, middle(top)
    page.touchscreen.tap(**spot)
    touch(page, [spot | {"x": spot["x"] + step} for step in (0, 30, 60)])
    assert figure(page).nodes[1].box.x1 > before.x1
    width = top.bounding_box()["width"]
    touch(page, *([{"x": 195 + side * gap, "y": 400} for gap in (30, 60, 90)] for side in (-1, 1)))
    assert top.bounding_box()["width"] == pytest.approx(3 * width, rel=0.1)
    page.tap("#export-tab")
    button(page, "Enlarge the result").tap()
    width = page.locator("#large image").bounding_box()["width"]
    page.locator("#large").get_by_role("button", name="Zoom in").tap()
    assert page.locator("#large image").bounding_box()["width"] > 1.2 * width
