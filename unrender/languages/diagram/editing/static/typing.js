// Typing a text where it stands. Every letter goes into the program at once, so the figure shows its mathematics.

import { html } from "../static/dom.js";
import { captionOf, formulas } from "./captions.js";
import { removed, retyped } from "./edits.js";
import { centreOf, clamped, heightOf, point, readBox, widthOf } from "./geometry.js";
import { photoLoupe, regionAround } from "./loupes.js";

const [MIN_FONT, MAX_FONT] = [16, 26]; // a phone would zoom in on a smaller field
const LOUPE_ROOM = 110;

/** Enter ends the text, and Shift+Enter starts a line. */
export const endsText = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing;

/** Puts dollars round LaTeX that was typed without them. */
export async function addDollars(editor, key, field) {
  const typed = editor.figure.parts.get(key)?.[field];
  if (!typed?.includes("\\")) return;
  const [text] = await editor.host.ask("typed", { texts: [typed] }).catch(() => [typed]);
  const part = editor.figure.parts.get(key);
  if (part?.[field] === typed) editor.apply(retyped(part, field, text), "typing", `${key} ${field}`);
}

export function setUpTyping(editor, scene) {
  const area = html("textarea", { id: "typing", wrap: "off", spellcheck: "false", autocapitalize: "off", "aria-label": "Text" });
  const note = html("p");
  const written = html("div", { class: "written" }); // the piece of the photo that the figure covers
  const box = html("div", { class: "typing", hidden: true }, written, area, note);
  let open = null; // { key, field }
  editor.host.stage.append(box);

  const partNow = () => editor.figure.parts.get(open.key);

  /** It covers plain text, and stands below mathematics, which is drawn as it is typed. */
  function place() {
    const caption = captionOf(partNow(), open.field, editor.figure);
    const [lines, { scale }] = [area.value.split("\n"), scene.camera];
    const font = clamped(caption.size * scale, MIN_FONT, MAX_FONT);
    const { offsetWidth, offsetHeight } = editor.host.stage;
    const width = Math.min(Math.max(0.62 * font * Math.max(...lines.map((line) => line.length)) + 28, widthOf(caption.box) * scale, 90), offsetWidth - 8);
    const height = 1.25 * font * lines.length + 12;
    const hasFormula = area.value.includes("$");
    const { x, y } = scene.placeOf(point(centreOf(caption.box).x, centreOf(caption.box).y + (hasFormula ? heightOf(caption.box) / 2 : 0)));
    const top = clamped(hasFormula ? y + 8 : y - height / 2, 4, offsetHeight - height - 4);
    Object.assign(box.style, { left: `${clamped(x - width / 2, 4, offsetWidth - width - 4)}px`, top: `${top}px`, width: `${width}px` });
    box.classList.toggle("high", hasFormula || top < LOUPE_ROOM);
    Object.assign(area.style, { height: `${height}px`, fontSize: `${font}px` });
    note.textContent = lines.flatMap((line) => formulas.get(line)?.faults ?? []).join(" ");
  }

  function close() {
    if (!open) return;
    const [{ key, field }, part] = [open, partNow()];
    open = null;
    if (document.activeElement === area) editor.host.stage.focus({ preventScroll: true });
    box.hidden = true;
    if (part?.kind === "label" && !part.text) editor.apply(removed(editor.figure, [part]), "typing", `${key} ${field}`);
    else addDollars(editor, key, field);
  }

  area.addEventListener("input", () => editor.apply(retyped(partNow(), open.field, area.value), "typing", `${open.key} ${open.field}`));
  area.addEventListener("blur", () => document.hasFocus() && close());
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" && !endsText(event)) return;
    event.preventDefault();
    close();
  });
  editor.on("open", () => {
    open = null;
    box.hidden = true;
  });
  editor.on("figure preview marks", () => {
    if (!open) return;
    if (!partNow() || editor.isLocked) return close();
    if (area.value !== partNow()[open.field]) area.value = partNow()[open.field];
    place();
  });

  return {
    close,
    open(part, field = "text") {
      close();
      editor.select([part], { reveal: true });
      open = { key: part.key, field };
      area.value = part[field];
      const stored = readBox(part[`${field}_box`]) ?? (part.kind === "edge" ? captionOf(part, field, editor.figure).box : part);
      written.replaceChildren(photoLoupe(regionAround(stored, 0.6 * editor.figure.fontSize, 2.2)));
      box.hidden = false;
      place();
      area.focus({ preventScroll: true });
      area.select();
    },
  };
}
