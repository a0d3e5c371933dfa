// The tabs beside the stage. On a narrow screen the program and the export are tabs too, and all can be folded away.

import { byId, html } from "./dom.js";

const narrow = matchMedia("(max-width: 860px)");
const tabs = new Map();
let chosen = null;
let isFolded = true;

narrow.addEventListener("change", () => choose(tabs.get(chosen).isPane ? [...tabs.keys()][0] : chosen));

/** With an `element`, it is a pane that a wide screen always shows. */
export function addPanel(name, label, { element, onOpen = () => {} } = {}) {
  const isPane = Boolean(element);
  element ??= byId("panels").appendChild(html("div", { id: `${name}-panel`, class: "panel", role: "tabpanel", "aria-label": label }));
  const count = html("span", { class: "count" });
  const onclick = () => choose(name, narrow.matches && name === chosen && !isFolded);
  const button = html("button", { id: `${name}-tab`, role: "tab", class: isPane && "narrow-only", "aria-controls": element.id, onclick }, label, count);
  byId("tabs").append(button);
  tabs.set(name, { button, element, isPane, onOpen });
  choose(chosen ?? name, true, false);
  return {
    element,
    open: (unfold = true) => choose(name, !unfold && isFolded),
    isOpen: () => chosen === name && !(narrow.matches && isFolded),
    setCount: (number) => (count.textContent = number || ""),
  };
}

function choose(name, fold = isFolded, tell = true) {
  [chosen, isFolded] = [name, fold];
  byId("work").classList.toggle("folded", fold);
  for (const [other, { button, element }] of tabs) {
    button.setAttribute("aria-selected", other === name && !(narrow.matches && fold));
    element.classList.toggle("chosen", other === name);
  }
  if (tell) tabs.get(name).onOpen();
}
