// The sketch pad. Its strokes stay when it closes, so that a drawing can be added to.

import { byId } from "./dom.js";

const LONG_SIDE = 1200;
const SHORT_SIDE = 800;
const PEN_WIDTH = 4;

const dialog = byId("pad");
const paper = byId("paper");
const context = paper.getContext("2d");
const history = [[]]; // the strokes after each step, so that clearing can be undone too
let pen = null;

const strokes = () => history.at(-1);

export function setUpPad(onDrawing) {
  paper.addEventListener("pointerdown", (event) => {
    if (pen !== null || event.button !== 0) return;
    pen = event.pointerId;
    paper.setPointerCapture(pen);
    history.push([...strokes(), [pointOf(event)]]);
    paint();
  });
  paper.addEventListener("pointermove", (event) => {
    if (event.pointerId !== pen) return;
    const between = event.getCoalescedEvents?.() ?? [];
    strokes().at(-1).push(...(between.length ? between : [event]).map(pointOf));
    paint();
  });
  for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
    paper.addEventListener(type, (event) => {
      if (event.pointerId === pen) pen = null;
    });
  }
  // Chromium would take a quick stroke for a fling, and spend the next tap on stopping it.
  paper.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  document.addEventListener("keydown", (event) => {
    if (dialog.open && (event.ctrlKey || event.metaKey) && event.key === "z") {
      event.preventDefault();
      undo();
    }
  });
  byId("undo").addEventListener("click", undo);
  byId("clear").addEventListener("click", () => {
    pen = null;
    history.push([]);
    paint();
  });
  byId("close").addEventListener("click", closePad);
  byId("use").addEventListener("click", () => {
    paper.toBlob((blob) => onDrawing(new File([blob], "drawing.png")));
    closePad();
  });
}

export function openPad() {
  if (history.length === 1) {
    [paper.width, paper.height] = innerWidth < innerHeight ? [SHORT_SIDE, LONG_SIDE] : [LONG_SIDE, SHORT_SIDE];
  }
  paint();
  dialog.showModal();
}

export function closePad() {
  dialog.close();
}

function undo() {
  pen = null;
  if (history.length > 1) history.pop();
  paint();
}

function pointOf(event) {
  const { left, top, width, height } = paper.getBoundingClientRect();
  return [((event.clientX - left) * paper.width) / width, ((event.clientY - top) * paper.height) / height];
}

function paint() {
  Object.assign(context, { fillStyle: "#fff", strokeStyle: "#111", lineWidth: PEN_WIDTH, lineCap: "round", lineJoin: "round" });
  context.fillRect(0, 0, paper.width, paper.height);
  for (const stroke of strokes()) {
    context.beginPath();
    context.moveTo(stroke[0][0] + 0.01, stroke[0][1]); // a stroke of no length would leave no dot
    for (const point of stroke) context.lineTo(...point);
    context.stroke();
  }
  byId("undo").disabled = history.length === 1;
  byId("clear").disabled = byId("use").disabled = strokes().length === 0;
}
