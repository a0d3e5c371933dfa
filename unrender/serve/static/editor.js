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
  area.addEventListener("scroll", () => (gutter.scrollTop = area.scrollTop));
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
  fault = refusal;
  say("fault", sentence(fault?.message));
  area.setAttribute("aria-invalid", Boolean(fault));
  document.body.classList.toggle("faulty", Boolean(fault));
  numberLines();
}

function numberLines() {
  const count = area.value.split("\n").length;
  while (gutter.childElementCount > count) gutter.lastChild.remove();
  for (let number = gutter.childElementCount + 1; number <= count; number++) {
    gutter.appendChild(document.createElement("div")).textContent = number;
  }
  gutter.querySelector(".wrong")?.classList.remove("wrong");
  gutter.children[fault?.line - 1]?.classList.add("wrong");
  gutter.scrollTop = area.scrollTop;
}

function goToFault() {
  const above = area.value.split("\n").slice(0, fault.line - 1);
  const place = above.reduce((sum, line) => sum + line.length + 1, fault.column - 1);
  area.setSelectionRange(place, place);
  area.scrollTop = (above.length - 2) * gutter.firstChild.offsetHeight;
}
