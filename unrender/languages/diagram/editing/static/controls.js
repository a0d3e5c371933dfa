// The inspector's controls. Each is { element, show }, and `show` brings it up to date without taking its focus.

import { html } from "../static/dom.js";
import { joined, withArgument } from "./edits.js";
import { TEXTS, fieldOf, language } from "./language.js";
import { nodeName, title, words } from "./naming.js";
import { nodeKey } from "./figure.js";
import { rewritten } from "./rewriting.js";
import { addDollars, endsText } from "./typing.js";

export class Controls {
  /** They work on the selected parts of those kinds. */
  constructor(editor, kinds) {
    Object.assign(this, { editor, kinds });
  }

  get parts() {
    return this.editor.selected.filter(({ kind }) => this.kinds.includes(kind));
  }

  /** The value that all the parts have, or undefined. */
  common(valueOf) {
    const values = new Set(this.parts.map(valueOf));
    return values.size === 1 ? [...values][0] : undefined;
  }

  editFor(name, value) {
    return joined(...this.parts.map((part) => withArgument(this.editor.figure, part, name, value)));
  }

  set(name, value, run) {
    this.editor.apply(this.editFor(name, value), run ? "typing" : `changing ${words(name)}`, run);
  }

  /** A row of buttons, of which the one for the present value is pressed. An option is [value, label, content]. */
  choices(options, valueOf, choose) {
    const buttons = options.map(([value, label, content = label]) => html("button", { class: "plain", title: label, "aria-label": label, onclick: () => choose(value) }, content));
    const show = () => buttons.forEach((button, index) => button.setAttribute("aria-pressed", options[index][0] === this.common(valueOf)));
    return { element: html("div", { class: "choices" }, buttons), show };
  }

  choicesOf(name, contentOf = title) {
    const options = fieldOf(this.kinds[0], name).options.map((value) => [value, title(value), contentOf(value)]);
    return this.choices(options, (part) => part[name], (value) => this.set(name, value));
  }

  colours(name) {
    const control = this.choicesOf(name, (colour) => {
      const swatch = html("span", { class: colour ? "swatch" : "swatch none" });
      if (colour) swatch.style.background = colour === "white" ? "#fff" : language.colours[colour][name === "fill" ? "fill" : "ink"];
      return swatch;
    });
    control.element.classList.add("colours");
    return control;
  }

  /** The plain control for any argument of the grammar. */
  argument(field) {
    const { name, kind, options } = field;
    if (TEXTS.includes(name)) return this.text(name);
    if (kind === "reference") return this.menu(name, () => [null, ...this.editor.figure.nodes.map(({ id }) => id)], (id) => nodeName(this.editor.figure.node(id)));
    if (kind !== "choice") return this.entry(field);
    if (options.length > 2 || typeof options[0] !== "boolean") return this.menu(name, () => options, (value) => ({ true: "yes", false: "no" })[value] ?? words(value));
    const element = html("input", { type: "checkbox", role: "switch", name, onchange: () => this.set(name, element.checked) });
    const show = () => Object.assign(element, { checked: this.common((part) => part[name]) === true });
    return { element: html("span", { class: "switch" }, element), show };
  }

  menu(name, valuesOf, labelOf) {
    let values;
    const element = html("select", { name, onchange: () => (this.set(name, values[element.selectedIndex]), show()) });
    const show = () => {
      values = valuesOf();
      element.replaceChildren(...values.map((value) => new Option(labelOf(value), JSON.stringify(value))));
      element.selectedIndex = values.indexOf(this.common((part) => part[name]));
    };
    return { element, show };
  }

  text(name) {
    const element = html("textarea", { name, rows: 1, spellcheck: "false", autocapitalize: "off", placeholder: name === "text" && "Text, or $mathematics$" });
    let keys = [];
    element.addEventListener("input", () => {
      keys = this.parts.map(({ key }) => key);
      this.set(name, element.value, `${keys[0]} ${name}`);
    });
    element.addEventListener("blur", () => keys.splice(0).forEach((key) => addDollars(this.editor, key, name)));
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" && !endsText(event)) return;
      event.preventDefault();
      this.editor.host.stage.focus();
    });
    const show = () => {
      const text = this.common((part) => part[name]) ?? "";
      if (element.value !== text) element.value = text;
      element.rows = Math.min(text.split("\n").length, 6);
    };
    return { element, show };
  }

  /** The parser has the last word on what is typed here, and a value that it refuses is not written. */
  entry({ name, kind, expected }) {
    const input = html("input", { name, title: expected, inputmode: kind === "number" && "decimal", spellcheck: "false", "data-draft": true });
    const fault = html("span", { class: "refusal", role: "alert" });
    const { editor } = this;
    input.addEventListener("input", () => (fault.textContent = ""));
    input.addEventListener("change", async () => {
      const typed = input.value.trim();
      const isNumber = kind === "number" ? typed !== "" && Number.isFinite(Number(typed)) : name === "id" && /^-?\d{1,9}$/.test(typed);
      const value = isNumber ? Number(typed) : typed;
      const [figure, edit] = [editor.figure, kind === "number" && !isNumber ? null : this.editFor(name, value)];
      const refusal = edit ? await editor.host.faultOf(rewritten(figure, edit)) : { message: `${name} must be ${expected}` };
      fault.textContent = refusal?.message.replace(/^line \d+, column \d+: /, "") ?? "";
      if (refusal && !input.isConnected) editor.host.notify(`Not changed: ${fault.textContent}`);
      if (refusal || editor.figure !== figure) return;
      editor.apply(edit, `changing ${words(name)}`);
      if (name === "id" && !editor.selection.length) editor.select([editor.figure.parts.get(nodeKey(value))]);
    });
    const show = () => {
      input.value = this.common((part) => part[name]) ?? "";
      fault.textContent = "";
    };
    return { element: html("span", { class: "entry" }, input, fault), show };
  }
}
