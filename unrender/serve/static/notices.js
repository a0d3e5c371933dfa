// Messages. Each can be dismissed, and may have a button for what to do next.

import { byId, html, iconButton } from "./dom.js";
import { ICONS } from "./icons.js";

const BRIEF_MS = 2500;

const floating = new Map();

for (const place of document.querySelectorAll("dialog .notices")) {
  place.closest("dialog").addEventListener("close", () => byId("notices").append(...place.children));
}

/** `action` is a label and a function. `close` is called for either button. */
export function notice(text, { kind = "", action, close }) {
  const act = action && html("button", { onclick: () => (close(), action[1]()) }, action[0]);
  const role = kind === "error" ? "alert" : "status";
  return html("div", { class: `notice ${kind}`, role }, html("p", {}, text), act, iconButton(ICONS.close, "Dismiss", close));
}

/** Shows a message over the page, in place of the last one with that name. */
export function notify(name, text, { brief = false, ...options } = {}) {
  dismiss(name);
  const element = notice(text, { ...options, close: () => dismiss(name) });
  element.dataset.notice = name;
  floating.set(name, element);
  (document.querySelector("dialog[open] .notices") ?? byId("notices")).append(element);
  if (brief) setTimeout(() => element.remove(), BRIEF_MS);
}

export function dismiss(name) {
  floating.get(name)?.remove();
  floating.delete(name);
}
