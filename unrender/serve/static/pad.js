// The sketch pad. Its strokes belong to a figure from the first one on, so they share its history and are kept with it.

import { byId } from "./dom.js";
import { on } from "./events.js";
import { add, listed, newFigure, show, shown } from "./library.js";
import { solve } from "./solving.js";
import { erased, paintStrokes } from "./strokes.js";

const LONG_SIDE = 1200;
const SHORT_SIDE = 800;
const ERASER_RADIUS = 14;

const dialog = byId("pad");
const paper = byId("paper");
let figure = null;
let page;
let press = null; // { pointer, point, strokes }, while a pointer is down

const isErasing = () => byId("eraser").getAttribute("aria-pressed") === "true";
export const isStroke = (step) => Boolean(step && "strokes" in step.changes);

export function setUpPad(setup) {
  page = setup.part && 1;
  for (const button of document.querySelectorAll("[data-draw]")) {
    button.hidden = !setup.suffixes.includes(".png");
    button.addEventListener("click", () => openPad(shown?.paper ? shown : null));
  }
  paper.addEventListener("pointerdown", (event) => {
    if (press || event.button !== 0) return;
    paper.setPointerCapture(event.pointerId);
    press = { pointer: event.pointerId, point: pointOf(event), strokes: isErasing() ? figure.strokes : [...figure.strokes, []] };
    extend([event]);
  });
  paper.addEventListener("pointermove", (event) => {
    const between = event.getCoalescedEvents?.() ?? [];
    if (event.pointerId === press?.pointer) extend(between.length ? between : [event]);
  });
  for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
    paper.addEventListener(type, (event) => event.pointerId === press?.pointer && commit(press.strokes, isErasing() ? "erasing" : "a stroke"));
  }
  // Chromium would take a quick stroke for a fling, and spend the next tap on stopping it.
  paper.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  for (const id of ["pen", "eraser"]) byId(id).addEventListener("click", () => chooseTool(id));
  byId("pad-undo").addEventListener("click", () => stepInPad("undo"));
  byId("pad-redo").addEventListener("click", () => stepInPad("redo"));
  byId("clear").addEventListener("click", () => commit([], "clearing the pad"));
  byId("new-paper").addEventListener("click", () => openPad(null));
  byId("use").addEventListener("click", () => {
    dialog.close();
    if (figure.strokes !== figure.reading?.strokes) solve([figure]);
  });
  on("changed", () => dialog.open && paint());
}

/** With no figure, it starts a new one. */
export function openPad(drawn) {
  const size = innerWidth < innerHeight ? [SHORT_SIDE, LONG_SIDE] : [LONG_SIDE, SHORT_SIDE];
  const names = new Set(listed().map(({ name }) => name));
  let name = "sketch.png";
  for (let number = 2; names.has(name); number++) name = `sketch-${number}.png`;
  figure = drawn ?? newFigure({ name, page, paper: size });
  [paper.width, paper.height] = figure.paper;
  chooseTool("pen");
  paint();
  if (!dialog.open) dialog.showModal();
}

/** The pad takes only its own steps, since it hides what any other would change. */
export function stepInPad(direction) {
  press = null;
  const { history } = figure;
  if (isStroke((direction === "undo" ? history.done : history.undone).at(-1)) && history[direction]()) figure.changed();
}

function chooseTool(chosen) {
  for (const id of ["pen", "eraser"]) byId(id).setAttribute("aria-pressed", id === chosen);
}

function extend(events) {
  for (const point of events.map(pointOf)) {
    if (isErasing()) press.strokes = erased(press.strokes, press.point, point, ERASER_RADIUS);
    else press.strokes.at(-1).push(point);
    press.point = point;
  }
  paint();
}

function commit(strokes, label) {
  press = null;
  figure.change({ strokes }, label);
  if (figure !== shown && strokes.length) show(add(figure));
}

function pointOf(event) {
  const { left, top, width, height } = paper.getBoundingClientRect();
  const point = [((event.clientX - left) * paper.width) / width, ((event.clientY - top) * paper.height) / height];
  return point.map((value) => Math.round(10 * value) / 10);
}

function paint() {
  const strokes = press?.strokes ?? figure.strokes;
  paintStrokes(paper, strokes);
  byId("pad-undo").disabled = !isStroke(figure.history.done.at(-1));
  byId("pad-redo").disabled = !isStroke(figure.history.undone.at(-1));
  for (const id of ["clear", "use", "new-paper"]) byId(id).disabled = !strokes.length;
}
