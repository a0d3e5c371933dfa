// Undo and redo, by button and by key, wherever the focus is.

import { byId, takesText } from "./dom.js";
import { on } from "./events.js";
import { shown } from "./library.js";
import { isStroke, openPad, stepInPad } from "./pad.js";

export function setUpUndoing() {
  for (const direction of ["undo", "redo"]) byId(direction).addEventListener("click", () => step(direction));
  document.addEventListener("keydown", (event) => {
    const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
    if (key === "z" || key === "y") take(event, key === "y" || event.shiftKey ? "redo" : "undo");
  });
  document.addEventListener("beforeinput", (event) => { // from a menu, or by shaking a phone
    if (event.inputType.startsWith("history")) take(event, event.inputType === "historyUndo" ? "undo" : "redo");
  });
  on("shown changed", () => {
    for (const [id, name, steps] of [["undo", "Undo", shown?.history.done], ["redo", "Redo", shown?.history.undone]]) {
      byId(id).setAttribute("aria-disabled", !steps?.length); // a disabled button would lose the keyboard's focus
      byId(id).title = `${name} ${steps?.at(-1)?.label ?? ""} (Ctrl+${id === "undo" ? "Z" : "Shift+Z"})`;
    }
  });
}

/** A field that is marked data-draft holds text that the figure does not have yet, and keeps the browser's own undo. */
function take(event, direction) {
  if (takesText(event.target) && "draft" in event.target.dataset) return;
  event.preventDefault();
  if (byId("pad").open) stepInPad(direction);
  else if (!document.querySelector("dialog[open]")) step(direction);
}

function step(direction) {
  const taken = shown?.history[direction]();
  if (!taken) return;
  shown.changed();
  if (isStroke(taken)) openPad(shown);
}
