// The program's text, with line numbers and the place of a fault.

import { byId, say, sentence } from "./dom.js";

const area = byId("program");
const gutter = byId("lines");
let fault = null;

export function setUpEditor(onEdit) {
  area.addEventListener("input", () => {
    numberLines();
    onEdit(area.value);
  });
  byId("fault").addEventListener("click", () => {
    if (fault.line) goToFault();
    else onEdit(area.value); // the server may be back
    area.focus();
  });
}

export function showProgram(text) {
  area.value = text;
  showFault(null);
}

export function showFault(refusal) {
  const isNew = refusal && !fault;
  fault = refusal;
  say("fault", sentence(fault?.message));
  area.setAttribute("aria-invalid", Boolean(fault));
  document.body.classList.toggle("faulty", Boolean(fault));
  numberLines();
  if (isNew && document.activeElement === area) showCaret(); // the message may have covered it
}

/** An unseen copy of each line lies under the text and wraps as it does, so that its number stands in the right place. */
function numberLines() {
  const lines = area.value.split("\n");
  while (gutter.childElementCount > lines.length) gutter.lastChild.remove();
  lines.forEach((line, index) => {
    const copy = gutter.children[index] ?? gutter.appendChild(document.createElement("div"));
    if (copy.textContent !== line) copy.textContent = line;
  });
  gutter.querySelector(".wrong")?.classList.remove("wrong");
  gutter.children[fault?.line - 1]?.classList.add("wrong");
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
