// The program's text, with line numbers, the place of a fault, and the lines that are selected on the stage.

import { byId, say, sentence } from "./dom.js";
import { on } from "./events.js";
import { splice } from "./history.js";
import { shown } from "./library.js";

const area = byId("program");
const gutter = byId("lines");
let fault = null;
let marked = [];

export const isTypingProgram = () => document.activeElement === area;

export function setUpProgram(onCaret) {
  const tellCaret = () => isTypingProgram() && onCaret(area.selectionStart, area.selectionEnd);
  area.addEventListener("input", () => {
    shown.change({ text: area.value }, "typing", "program");
    tellCaret();
  });
  for (const type of ["click", "keyup", "select"]) area.addEventListener(type, tellCaret);
  byId("fault").addEventListener("click", () => {
    area.focus();
    if (fault.line) goToFault();
  });
  byId("revert").addEventListener("click", () => shown.change({ text: shown.reading.found }, "reverting"));
  on("shown", () => showFault(null));
  on("shown changed", showText);
  setUpSplitter();
}

function showText() {
  const text = shown?.text ?? "";
  if (area.value !== text) {
    const { at, sides } = splice(area.value, text);
    area.value = text;
    if (isTypingProgram()) area.setSelectionRange(at + sides[1].length, at + sides[1].length);
  }
  area.disabled = !shown?.reading;
  byId("revert").hidden = !shown?.isEdited;
  numberLines();
}

export function showFault(refusal) {
  const isNew = refusal && !fault;
  fault = refusal;
  say("fault", sentence(fault?.message));
  area.setAttribute("aria-invalid", Boolean(fault));
  document.body.classList.toggle("faulty", Boolean(fault));
  numberLines();
  if (isNew && isTypingProgram()) showCaret(); // the message may have covered it
}

/** Marks the lines that these stretches of the text are on, and scrolls to the first. */
export function markText(ranges) {
  const lineAt = (place) => (shown?.text ?? "").slice(0, place).split("\n").length - 1;
  const first = marked[0]?.[0];
  marked = ranges.map((range) => range.map(lineAt));
  numberLines();
  const [line, scroller] = [gutter.children[marked[0]?.[0]], gutter.parentElement];
  if (!line || isTypingProgram() || marked[0][0] === first) return;
  scroller.scrollTop = line.offsetTop - (scroller.clientHeight - line.offsetHeight) / 2;
}

/** An unseen copy of each line lies under the text and wraps as it does, so that its number stands in the right place. */
function numberLines() {
  const lines = area.value.split("\n");
  while (gutter.childElementCount > lines.length) gutter.lastChild.remove();
  lines.forEach((line, index) => {
    const copy = gutter.children[index] ?? gutter.appendChild(document.createElement("div"));
    if (copy.textContent !== line) copy.textContent = line;
    copy.classList.toggle("wrong", index + 1 === fault?.line);
    copy.classList.toggle("marked", marked.some(([first, last]) => first <= index && index <= last));
  });
}

function goToFault() {
  const above = area.value.split("\n").slice(0, fault.line - 1);
  const place = above.reduce((sum, line) => sum + line.length + 1, fault.column - 1);
  area.setSelectionRange(place, place);
  showCaret();
}

function showCaret() {
  const line = area.value.slice(0, area.selectionEnd).split("\n").length;
  gutter.children[line - 1].scrollIntoView({ block: "nearest" });
}

function setUpSplitter() {
  const [splitter, pane] = [byId("splitter"), byId("program-pane")];
  const resize = (height) => pane.style.setProperty("--height", `${Math.min(Math.max(height, 40), 0.7 * innerHeight)}px`);
  splitter.addEventListener("pointerdown", (event) => splitter.setPointerCapture(event.pointerId));
  splitter.addEventListener("pointermove", (event) => {
    if (splitter.hasPointerCapture(event.pointerId)) resize(pane.getBoundingClientRect().bottom - event.clientY);
  });
  splitter.addEventListener("keydown", (event) => resize(pane.offsetHeight + ({ ArrowUp: 40, ArrowDown: -40 }[event.key] ?? 0)));
}
