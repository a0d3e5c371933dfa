// The search's other answers, as differences from the first that can be taken one at a time.

import { html } from "./dom.js";
import { on } from "./events.js";
import { shown } from "./library.js";
import { addPanel } from "./tabs.js";

const IDLE_MS = 400;

export function setUpAlternatives(editor) {
  const panel = addPanel("alternatives", "Alternatives", { onOpen: list });
  let [pointed, waiting] = [null, null];

  function point(difference) {
    pointed?.point?.(false);
    (pointed = difference)?.point?.(true);
  }

  function list() {
    clearTimeout(waiting);
    point(null);
    const { reading, text } = shown ?? {};
    const differences = reading ? editor.differences(reading.found, reading.alternatives.map((found) => found.text), text) : [];
    panel.setCount(differences.length);
    if (!panel.isOpen()) return panel.element.replaceChildren();
    const hint = differences.length ? "The picture could also be read in these ways. Taking one keeps your edits." : "There is no other reading to offer.";
    panel.element.replaceChildren(html("p", { class: "quiet" }, hint), html("ul", { class: "differences" }, differences.map(item)));
  }

  function item(difference, index) {
    const take = () => {
      shown.change({ text: difference.applied() }, "taking an alternative");
      const buttons = panel.element.querySelectorAll("button");
      buttons[Math.min(index, buttons.length - 1)]?.focus({ preventScroll: true });
    };
    const [enter, leave] = [() => point(difference), () => point(null)];
    const button = html("button", { "aria-label": `Take: ${difference.label}`, onclick: take }, "Take");
    const events = { onpointerenter: enter, onpointerleave: leave, onfocusin: enter, onfocusout: leave };
    return html("li", events, html("header", {}, html("span", {}, difference.label), button), difference.element);
  }

  on("shown changed", () => {
    clearTimeout(waiting);
    if (panel.isOpen()) list();
    else waiting = setTimeout(list, IDLE_MS);
  });
}
