// The stage of a language that has no editor: the input, with the result over it.
//
// A language's own editor is a module with the same `createEditor`. Its `host` has:
//   setup                        the language's `editor_setup`
//   stage                        the element to fill
//   addPanel(name, label)        adds a tab, and gives { element, open, isOpen, setCount }
//   text(), found()              the program as it is, and as it was found; null if the figure is not read yet
//   change(text, label, run)     makes a step of the history; changes of one `run` are joined
//   ask(question, fields, text)  one of the language's `editor_questions`, about that program or none
//   faultOf(text)                what the parser says against a program, or null
//   markText(ranges)             shows which stretches of the text are selected
//   notify(text)                 shows a brief message
//   explain(text)                shows a message that stays, or takes it away for null

import { html } from "./dom.js";
import { alternativesTo, withChanges } from "./statements.js";
import { zoomablePicture } from "./zoomable.js";

export function createEditor(host) {
  const showPicture = zoomablePicture(host.stage, "The input");
  const overlaid = html("input", { type: "checkbox", role: "switch", checked: true, onchange: () => paint() });
  host.stage.append(html("div", { class: "bar views" }, html("label", { class: "switch" }, overlaid, "Overlay")));
  let [picture, overlay] = [null, null];
  const paint = () => showPicture((overlaid.checked && overlay) || picture, true);

  return {
    /** Another figure is shown. */
    open() {
      picture = overlay = null;
      paint();
    },
    /** Its picture has come. For an editor that is the whole page, and also has the `size` that coordinates refer to. */
    showPicture(input) {
      picture = input.picture;
      paint();
    },
    /** The text has changed, by whatever means. */
    update() {},
    /** The server has held the present text against the picture. */
    reviewed(review) {
      overlay = review.overlay;
      paint();
    },
    /** The caret has moved in the text. */
    caretAt(_start, _end) {},
    /** Starts the review of doubts, or is null if there is none. */
    review: null,
    /** Each has a `label`, an `element` that shows it, `applied()` for the text with it, and perhaps `point(isOn)`. */
    differences(found, alternatives, text) {
      return alternativesTo(text, found, alternatives).map(({ index, text: taken, removed, added }) => {
        const lines = [...removed.map((line) => html("del", {}, line)), ...added.map((line) => html("ins", {}, line))];
        return { label: `Alternative ${index + 1}`, element: html("div", { class: "lines" }, lines), applied: () => taken };
      });
    },
    /** The input was read again, as `next`. Gives what now counts as `found` and the `text` with its edits, or null. */
    merged(found, next, text) {
      return { found: next, text: withChanges(text, found, next) };
    },
  };
}
