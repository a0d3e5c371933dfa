// The state that the parts of the editor share: the figure, the selection and the tool. Every edit goes through here.

import { Figure, idSource } from "./figure.js";
import { language } from "./language.js";
import { forgetShapes } from "./picking.js";
import { rewritten } from "./rewriting.js";

const HEADER = /^\s*# unrender \S+ program, format (\d+)/m;
const OLDER_FORMAT = "This program is in an older format, in which dollars are text. To edit it on the figure, delete its header line.";

const isOlder = (text) => Number(text?.match(HEADER)?.[1]) < language.format_version;

export class Editor extends EventTarget {
  /** The last text that could be drawn, as a figure. While `isLocked`, the text is another. */
  figure = Figure.of("");
  isLocked = true;
  selection = [];
  tool = "select";
  shape = "box"; // of the next node
  snaps = true;
  photo = null;
  #literals = new Map();

  constructor(host) {
    super();
    this.host = host;
  }

  /** The events are open, photo, figure, preview, selection, tool and marks. */
  on(names, listener) {
    for (const name of names.split(" ")) this.addEventListener(name, ({ detail }) => listener(detail));
  }

  emit(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  get selected() {
    return this.selection.map((key) => this.figure.parts.get(key));
  }

  open() {
    Object.assign(this, { figure: Figure.of(""), selection: [], photo: null });
    this.emit("open");
    this.setTool("select");
  }

  read(text) {
    return isOlder(text) ? null : Figure.of(text, (source) => this.#literal(source));
  }

  /** An edge or a label is known by its number, so it is let go if those may have shifted. */
  update() {
    const [text, before] = [this.host.text(), this.figure];
    const figure = this.read(text ?? "");
    this.isLocked = text === null || !figure;
    this.host.explain(isOlder(text) ? OLDER_FORMAT : null);
    this.figure = figure ?? before;
    const hasShifted = (kind) => kind !== "node" && this.figure[`${kind}s`].length !== before[`${kind}s`].length;
    this.selection = this.selection.filter((key) => this.figure.parts.has(key) && !hasShifted(this.figure.parts.get(key).kind));
    this.emit("figure");
    this.select(this.selected);
  }

  /** For when something that the figure is drawn with has come from the server. */
  redraw() {
    forgetShapes(this.figure);
    this.emit("preview", null);
  }

  select(parts, { reveal = false } = {}) {
    this.selection = [...new Set(parts.map(({ key }) => key))];
    const calls = this.isLocked ? [] : this.selection.map((key) => this.figure.calls.get(key));
    this.host.markText(calls.map(({ start, end }) => [start, end]));
    this.emit("selection", { reveal });
  }

  setTool(tool) {
    this.tool = tool;
    this.emit("tool");
  }

  /** Shows an edit without making it. */
  preview(edit) {
    this.emit("preview", edit && this.figure.with(edit));
  }

  /** Makes an edit, and gives the parts that it added. */
  apply(edit, label, run) {
    const text = this.isLocked ? null : rewritten(this.figure, edit);
    if (text === null || text === this.figure.text) {
      this.preview(null);
      return [];
    }
    this.host.change(text, label, run);
    const added = edit.add ?? [];
    return added.map((part) => {
      const later = added.filter(({ kind }) => kind === part.kind).reverse().indexOf(part);
      return part.kind === "node" ? this.figure.node(part.id) : this.figure[`${part.kind}s`].at(-1 - later);
    });
  }

  /** No id of the found figure is used again, since readings are compared by them. */
  idSource() {
    return idSource(this.figure, Figure.of(this.host.found() ?? ""));
  }

  #literal(source) {
    if (!this.#literals.has(source)) {
      this.#literals.set(source, null);
      const known = ([value]) => this.#literals.set(source, value) && this.update();
      this.#asked = this.#asked.then(() => this.host.ask("literals", { texts: [source] })).then(known, () => this.#literals.delete(source));
    }
    return this.#literals.get(source);
  }

  #asked = Promise.resolve(); // one at a time, since the server lets few requests wait
}
