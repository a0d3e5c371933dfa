// Zoom and pan, by wheel, drag and pinch. A camera looks through one pane, or through several of one size.

import { html, iconButton } from "./dom.js";
import { ICONS } from "./icons.js";

const [MIN_ZOOM, MAX_ZOOM] = [0.2, 60]; // times the scale at which all is seen
const ZOOM_STEP = 1.3;
const WHEEL_LINE = 16;
const DOUBLE_MS = 450;

export class Camera {
  x = 0; // the point at the pane's top left corner
  y = 0;
  scale = 1; // screen pixels to one of the picture
  #panes = [];
  #size = [0, 0];
  #home = () => null;
  #whole = 1; // the scale at which it was last fitted
  #isHome = true;
  #pointers = new Map();
  #gesture = null;
  #lastTap = null;
  #percent = html("button", { class: "plain percent", title: "Show all (0)", "aria-label": "Show all", onclick: () => this.fit() });

  /** `margins` are the screen pixels to leave free when fitting: top, sides, bottom. */
  constructor(onMove = () => {}, margins = [16, 16, 16]) {
    Object.assign(this, { onMove, margins });
  }

  /** `press` may take a press for itself, by giving an object with `move`, `end` and `cancel`. Any other pans. */
  attach(pane, press = () => null, tap = () => {}) {
    if (this.#panes.push(pane) === 1) new ResizeObserver(() => this.#resized()).observe(pane);
    pane.addEventListener("wheel", (event) => this.#wheel(event, pane), { passive: false });
    pane.addEventListener("pointerdown", (event) => this.#down(event, pane, press));
    pane.addEventListener("pointermove", (event) => this.#move(event, pane));
    for (const type of ["pointerup", "pointercancel"]) pane.addEventListener(type, (event) => this.#up(event, tap));
    pane.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false }); // or a tap would move the focus
  }

  controls() {
    const [less, more] = [[ICONS.minus, "Zoom out", -1, "-"], [ICONS.plus, "Zoom in", 1, "+"]].map(
      ([path, label, steps, key]) => iconButton(path, label, () => this.zoomSteps(steps), key),
    );
    return html("div", { class: "bar zoom", role: "group", "aria-label": "Zoom" }, less, this.#percent, more);
  }

  get isBusy() {
    return this.#pointers.size > 0;
  }

  pointAt({ clientX, clientY }, pane = this.#panes[0]) {
    const { left, top } = pane.getBoundingClientRect();
    return { x: this.x + (clientX - left) / this.scale, y: this.y + (clientY - top) / this.scale };
  }

  /** Where a point is, from the pane's top left corner. */
  placeOf({ x, y }) {
    return { x: (x - this.x) * this.scale, y: (y - this.y) * this.scale };
  }

  get middle() {
    return { x: this.x + this.#size[0] / 2 / this.scale, y: this.y + this.#size[1] / 2 / this.scale };
  }

  /** `home` gives the box to show, now and at each later fit. */
  fit(home = this.#home) {
    const box = (this.#home = home)();
    if (!box) return;
    const [top, , bottom] = this.margins;
    this.scale = this.#whole = this.#scaleFor(box);
    this.#centre({ x: (box.x1 + box.x2) / 2, y: (box.y1 + box.y2 + (bottom - top) / this.scale) / 2 });
    this.#isHome = true;
  }

  /** Pans only if the box is out of sight. */
  reveal({ x1, y1, x2, y2 }) {
    const { x, y } = this.placeOf({ x: (x1 + x2) / 2, y: (y1 + y2) / 2 });
    if (x < 0 || y < 0 || x > this.#size[0] || y > this.#size[1]) this.#centre({ x: (x1 + x2) / 2, y: (y1 + y2) / 2 });
  }

  zoomSteps(steps) {
    this.#zoom(ZOOM_STEP ** steps, this.middle);
  }

  pan(across, down) {
    this.x -= across / this.scale;
    this.y -= down / this.scale;
    this.#show();
  }

  cancelGesture() {
    this.#gesture?.cancel?.();
    this.#gesture = null;
  }

  #scaleFor({ x1, y1, x2, y2 }) {
    const [[top, sides, bottom], [width, height]] = [this.margins, this.#size];
    return Math.min(Math.max(width - 2 * sides, 40) / (x2 - x1), Math.max(height - top - bottom, 40) / (y2 - y1));
  }

  #centre({ x, y }) {
    [this.x, this.y] = [x - this.#size[0] / 2 / this.scale, y - this.#size[1] / 2 / this.scale];
    this.#show();
  }

  #zoom(factor, { x, y }) {
    const scale = Math.min(Math.max(this.scale * factor, MIN_ZOOM * this.#whole), MAX_ZOOM * this.#whole);
    [this.x, this.y] = [x - ((x - this.x) * this.scale) / scale, y - ((y - this.y) * this.scale) / scale];
    this.scale = scale;
    this.#show();
  }

  #show() {
    const view = `${this.x} ${this.y} ${this.#size.map((side) => side / this.scale).join(" ")}`;
    for (const layer of this.#panes.flatMap((pane) => [...pane.children])) layer.setAttribute("viewBox", view);
    this.#percent.textContent = `${Math.round(100 * this.scale)}%`;
    this.#isHome = false;
    this.onMove();
  }

  #resized() {
    const { width, height } = this.#panes[0].getBoundingClientRect();
    if (!width || !height) return;
    const middle = this.middle;
    this.#size = [width, height];
    if (this.#isHome) this.fit();
    else this.#centre(middle);
  }

  #wheel(event, pane) {
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? WHEEL_LINE : 1));
    if (event.ctrlKey || event.metaKey) this.#zoom(Math.exp(-Math.min(Math.max(down, -25), 25) / 100), this.pointAt(event, pane));
    else if (event.shiftKey && !across) this.pan(-down, 0);
    else this.pan(-across, -down);
  }

  #down(event, pane, press) {
    if (event.button > 1) return;
    event.preventDefault();
    pane.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, { first: event, last: event, hasMoved: false });
    if (this.#pointers.size === 1) return void (this.#gesture = event.button ? null : press(event));
    this.cancelGesture();
    for (const pointer of this.#pointers.values()) pointer.hasMoved = true;
  }

  #move(event, pane) {
    const pointer = this.#pointers.get(event.pointerId);
    if (!pointer) return;
    pointer.hasMoved ||= gap(pointer.first, event) > (event.pointerType === "mouse" ? 3 : 8);
    if (!pointer.hasMoved) return;
    const [last, other] = [pointer.last, [...this.#pointers.values()].find((another) => another !== pointer)?.last];
    pointer.last = event;
    if (this.#gesture) return this.#gesture.move(event);
    const share = other ? 0.5 : 1;
    this.pan(share * (event.clientX - last.clientX), share * (event.clientY - last.clientY));
    if (!other) return;
    const between = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
    this.#zoom(Math.max(gap(event, other), 1) / Math.max(gap(last, other), 1), this.pointAt(between, pane));
  }

  #up(event, tap) {
    const pointer = this.#pointers.get(event.pointerId);
    if (!this.#pointers.delete(event.pointerId)) return;
    const isLifted = event.type === "pointerup";
    if (isLifted && pointer.hasMoved) this.#gesture?.end(event);
    else this.#gesture?.cancel?.();
    this.#gesture = null;
    const isTap = isLifted && !pointer.hasMoved && !pointer.first.button;
    const isDouble = isTap && this.#lastTap && event.timeStamp - this.#lastTap.timeStamp < DOUBLE_MS && gap(event, this.#lastTap) < 12;
    this.#lastTap = isTap && !isDouble ? event : null;
    if (isTap) tap(event, Boolean(isDouble));
  }
}

const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
