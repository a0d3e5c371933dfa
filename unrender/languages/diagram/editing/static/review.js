// Steps through the doubtful parts and texts, each enlarged beside its piece of the photo.

import { html, icon, iconButton, sentence } from "../static/dom.js";
import { ICONS as PAGE_ICONS } from "../static/icons.js";
import { boundsOf, captionsOf } from "./captions.js";
import { accepted, removed, retyped, reversed } from "./edits.js";
import { boxAround, cornersOf, readBox } from "./geometry.js";
import { ICONS } from "./icons.js";
import { TEXTS, isDoubt } from "./language.js";
import { figureLoupe, photoLoupe, regionAround } from "./loupes.js";
import { nameOf, title } from "./naming.js";
import { addDollars, endsText } from "./typing.js";

const textsOf = (part) => TEXTS.filter((field) => part[field] || part[`${field}_box`] || (part.kind === "label" && field === "text"));
const emptySlotsOf = (part) => textsOf(part).filter((field) => !part[field]);
const isDoubtful = (part) => Object.keys(part).some((name) => isDoubt(name) && part[name]) || emptySlotsOf(part).length > 0;

export function setUpReview(editor, inspector) {
  const panel = editor.host.addPanel("review", "Doubts", { onOpen: () => (current() ? show(true) : step(1, false)) });
  const everyText = html("input", { type: "checkbox", role: "switch", onchange: () => goTo(items()[0], false) });
  const [heading, loupes, form] = [html("header"), html("div", { class: "loupes" }), html("div", { class: "inspector" })];
  let [key, isEnded] = [null, false];
  panel.element.append(html("div", { class: "inspector" }, heading, loupes, form, html("label", { class: "switch quiet" }, everyText, "Go through every text too")));

  const all = () => (editor.isLocked ? [] : [...editor.figure.parts.values()]);
  const isItem = (part) => isDoubtful(part) || (everyText.checked && textsOf(part).length > 0);
  const items = () => all().filter(isItem);
  const current = () => all().find((part) => part.key === key);

  /** The next item in the program. Only doubts are gone round again. */
  function following(by, from = all().indexOf(current())) {
    const parts = by > 0 ? all().slice(from + 1) : all().slice(0, Math.max(from, 0)).reverse();
    return parts.find(isItem) ?? (from < 0 ? items() : items().filter(isDoubtful)).at(by > 0 ? 0 : -1);
  }

  function goTo(part, types) {
    [key, isEnded] = [part?.key ?? null, !part];
    editor.select(part ? [part] : [], { reveal: true });
    show(true);
    const area = types && part && !part.doubtful && form.querySelector("textarea");
    (area || editor.host.stage).focus({ preventScroll: true });
    if (area) area.select();
  }

  function step(by, types = false) {
    if (panel.isOpen()) goTo(following(by), types);
    else panel.open();
  }

  function accept() {
    const part = current();
    const slots = emptySlotsOf(part);
    if (part.kind === "label" && slots.length) return remove();
    const edit = accepted(part);
    for (const field of slots) edit.set.get(part.key)[`${field}_box`] = "";
    editor.apply(edit, "accepting");
    for (const field of TEXTS) addDollars(editor, part.key, field);
    step(1, true);
  }

  function remove() {
    const [before, edit] = [all().slice(0, all().indexOf(current())), removed(editor.figure, [current()])];
    key = null;
    editor.apply(edit, "deleting");
    goTo(following(1, before.filter((part) => !edit.remove.includes(part.key)).length - 1), true);
  }

  function textField(field) {
    const area = html("textarea", { name: field, rows: 1, spellcheck: "false", autocapitalize: "off", "aria-label": title(field), placeholder: title(field) });
    area.addEventListener("input", () => editor.apply(retyped(current(), field, area.value), "typing", `${key} ${field}`));
    area.addEventListener("keydown", (event) => {
      const action = endsText(event) ? accept : { Escape: () => editor.host.stage.focus(), PageDown: () => step(1, true), PageUp: () => step(-1, true) }[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    });
    return area;
  }

  function buildForm(part) {
    const fields = part.kind === "edge" && !textsOf(part).length ? [] : [...new Set(["text", ...textsOf(part)])];
    const buttons = [
      html("button", { class: "primary", title: "Accept, and go on (Enter)", onclick: accept }, "Accept"),
      part.kind === "edge" && html("button", { title: "Reverse (R)", onclick: () => editor.apply(reversed(editor.figure, current()), "reversing") }, icon(ICONS.reverse), "Reverse"),
      html("button", { title: "Delete, and go on (Delete)", onclick: remove }, "Delete"),
      html("button", { class: "plain", onclick: () => inspector.open() }, "More…"),
    ];
    form.replaceChildren(html("p", { class: "quiet" }, reasonFor(part)), ...fields.map(textField), html("div", { class: "buttons" }, buttons));
  }

  function reasonFor(part) {
    if (part.doubtful) return `${sentence(nameOf(part, editor.figure))} may be wrong.`;
    return emptySlotsOf(part).length ? "This text could not be read." : part.text_doubtful ? "This text may be misread." : "Is this text right?";
  }

  /** A doubt about a text alone shows only that text. */
  function regionOf(part) {
    const { figure } = editor;
    const stored = TEXTS.map((field) => readBox(part[`${field}_box`])).filter(Boolean);
    const texts = part.doubtful ? [] : [...stored, ...captionsOf(part, figure).map(({ box }) => box)];
    return texts.length ? regionAround(boxAround(texts.flatMap(cornersOf)), figure.fontSize, 1.35) : regionAround(boundsOf(part, figure), 0.4 * figure.unit, 1.35);
  }

  function show(isNew = false) {
    panel.setCount(all().filter(isDoubtful).length);
    if (!panel.isOpen()) return;
    const [part, left] = [current(), items()];
    const arrows = left.length ? [iconButton(PAGE_ICONS.previous, "Previous doubt", () => step(-1), "Shift+D"), iconButton(PAGE_ICONS.next, "Next doubt", () => step(1), "D")] : [];
    const place = left.includes(part) ? `${left.indexOf(part) + 1} of ${left.length}` : part ? "Changed" : left.length && !isEnded ? `${left.length} to check` : "Nothing is left to check";
    heading.replaceChildren(html("h2", { id: "doubt-place" }, place), ...arrows);
    loupes.replaceChildren(...(part ? [photoLoupe(regionOf(part)), figureLoupe("Figure", regionOf(part), editor.figure, [part])] : []));
    if (!part) return form.replaceChildren();
    if (isNew) buildForm(part);
    for (const area of form.querySelectorAll("textarea")) {
      if (area.value !== part[area.name]) area.value = part[area.name];
      area.rows = Math.min(area.value.split("\n").length, 5);
    }
  }

  editor.on("open", () => ([key, isEnded] = [null, false]));
  editor.on("preview", (previewed) => previewed || show());
  editor.on("selection", () => {
    const chosen = editor.selection.length === 1 ? editor.selected[0] : null;
    const isNew = Boolean(chosen) && chosen.key !== key;
    if (isNew && panel.isOpen() && !isItem(chosen)) inspector.open(false);
    if (isNew || !chosen) key = isNew && isItem(chosen) ? chosen.key : null;
    show(isNew);
  });

  const isReviewing = () => panel.isOpen() && Boolean(current());
  return {
    step,
    /** These give whether a doubt was under review. */
    acceptSelected: () => isReviewing() && (accept(), true),
    removeSelected: () => isReviewing() && (remove(), true),
  };
}
