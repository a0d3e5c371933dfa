// The stage: the photo, the figure over it or beside it, and marks for what is selected.

import { html, svg } from "../static/dom.js";
import { Camera } from "../static/camera.js";
import { boundsOf, formulas } from "./captions.js";
import { detourKey, detours } from "./courses.js";
import { drawn, traceOf } from "./drawing.js";
import { areaOf, boxAround, clamped, cornersOf, grown, plus, point } from "./geometry.js";
import { handleMark, handlesOf } from "./handles.js";
import { TEXTS } from "./language.js";

/** Each layer is an SVG of its own, so that moving a part does not paint the photo again. */
export class Scene {
  hovered = null;
  #drawn = new Map(); // by key: the part, all that its drawing depends on, and that drawing
  #groups = Object.fromEntries(["plates", "edges", "nodes", "labels"].map((name) => [name, svg("g")]));
  #marks = svg("g");
  #echo = svg("g");
  #extras = [];
  #figure;

  constructor(editor) {
    this.editor = editor;
    this.#figure = editor.figure;
    this.camera = new Camera(() => editor.emit("marks"), [52, 16, 48]);
    this.ink = svg("g", { class: "leftovers" });
    this.pointed = svg("g");
    const photo = svg("image", { id: "photo", preserveAspectRatio: "none" });
    const figure = svg("svg", { class: "figure", id: "parts" }, this.ink, Object.values(this.#groups));
    this.pane = html("div", { class: "pane", id: "canvas" }, svg("svg", { class: "under" }, svg("use", { href: "#photo" })), figure, svg("svg", { class: "marks" }, this.pointed, this.#marks));
    this.photoPane = html("div", { class: "pane beside" }, svg("svg", { class: "under" }, svg("use", { href: "#photo" })), svg("svg", { class: "marks" }, this.#echo));
    editor.host.stage.append(svg("svg", { class: "definitions" }, svg("defs", {}, photo)), this.photoPane, this.pane);

    editor.on("open photo", () => {
      const [width, height] = editor.photo?.size ?? [0, 0];
      for (const [name, value] of Object.entries({ width, height, href: editor.photo?.picture ?? "data:," })) photo.setAttribute(name, value);
      if (editor.photo) this.camera.fit(() => this.home);
    });
    editor.on("figure preview", (previewed) => this.#draw(previewed ?? editor.figure));
    editor.on("figure marks", () => { // in steps, since each change restyles every line
      this.pane.style.setProperty("--pen", clamped(Math.round((editor.figure.unit * this.camera.scale) / 8) / 4, 0.75, 2));
    });
    editor.on("selection tool marks", () => this.#drawMarks());
    editor.on("selection", ({ reveal }) => reveal && editor.selected.length && this.camera.reveal(boundsOf(editor.selected[0], editor.figure)));
  }

  /** The figure with some room round it, or the whole photo if there is no figure. */
  get home() {
    const { figure, photo } = this.editor;
    if (figure.parts.size > 1) return grown(boxAround([...figure.parts.values()].flatMap((part) => cornersOf(boundsOf(part, figure)))), 0.35 * figure.unit);
    return photo && { x1: 0, y1: 0, x2: photo.size[0], y2: photo.size[1] };
  }

  /** Where a point of the figure is, from the stage's top left corner. */
  placeOf(spot) {
    return plus(this.camera.placeOf(spot), point(this.pane.offsetLeft, this.pane.offsetTop));
  }

  /** Shows guides and frames while a gesture lasts. */
  setExtras(elements) {
    this.#extras = elements;
    this.#drawMarks();
  }

  setHovered(part) {
    if ((part?.key ?? null) === this.hovered) return;
    this.hovered = part?.key ?? null;
    this.#drawMarks();
  }

  get handles() {
    return handlesOf(this.editor, this.#figure, this.hovered, this.camera.scale);
  }

  /** Only the parts that have changed are drawn again. */
  #draw(figure) {
    const isPreview = figure !== this.editor.figure;
    const layers = { plates: figure.nodes.filter(({ shape }) => shape === "plate").sort((a, b) => areaOf(b) - areaOf(a)), edges: figure.edges, nodes: figure.nodes.filter(({ shape }) => shape !== "plate"), labels: figure.labels };
    const kept = new Map();
    for (const [name, parts] of Object.entries(layers)) {
      const group = this.#groups[name];
      parts.forEach((part, index) => {
        const [old, ends] = [this.#drawn.get(part.key), part.kind === "edge" ? figure.endsOf(part) : []];
        const isSame = isPreview && old?.part === part && old.ends.every((node, end) => node === ends[end]);
        const inputs = isSame ? old.inputs : inputsOf(part, ends, figure);
        const element = old?.inputs === inputs ? old.element : drawn(part, figure);
        if (old && element !== old.element) old.element.replaceWith(element);
        if (group.children[index] !== element) group.insertBefore(element, group.children[index] ?? null);
        kept.set(part.key, { part, ends, inputs, element });
      });
      while (group.childElementCount > parts.length) group.lastChild.remove();
    }
    [this.#drawn, this.#figure] = [kept, figure];
    this.editor.host.stage.classList.toggle("locked", this.editor.isLocked);
    this.#drawMarks();
  }

  #drawMarks() {
    const traces = (keys, name) => keys.map((key) => this.#figure.parts.get(key)).filter(Boolean).map((part) => svg("path", { class: name, d: traceOf(part, this.#figure) }));
    const { selection } = this.editor;
    const marks = () => [...traces(selection.includes(this.hovered) ? [] : [this.hovered], "hovered"), ...traces(selection, "selected")];
    const handles = this.#figure === this.editor.figure ? this.handles.map((handle) => handleMark(handle, this.camera.scale)) : [];
    this.#marks.replaceChildren(...marks(), ...this.#extras, ...handles);
    this.#echo.replaceChildren(...(this.editor.host.stage.dataset.view === "beside" ? marks() : []));
  }
}

function inputsOf(part, ends, { unit, slant, fontSize }) {
  const pictured = TEXTS.flatMap((field) => part[field]?.split("\n") ?? []).map((line) => formulas.has(line));
  return JSON.stringify([part, ends, unit, slant, fontSize, pictured, part.route === "elbowed" && detours.get(detourKey(ends))]);
}
