// The dialog that chooses a page, and the part of it to read.

import { byId, say } from "./dom.js";
import { add, newFigure, setThumbnail, show, shown } from "./library.js";
import { readPhoto } from "./server.js";
import { solve } from "./solving.js";

const MIN_SIDE = 8; // screen pixels
const GRIP = 14;

const dialog = byId("cropper");
const sheet = byId("sheet");
const sides = [...byId("crop-sides").querySelectorAll("input")];
let [figure, photo, page, crop, loading] = [];

export function setUpCropper() {
  for (const id of ["crop", "progress-crop"]) byId(id).addEventListener("click", openCropper);
  byId("previous-page").addEventListener("click", () => turnTo(page - 1));
  byId("next-page").addEventListener("click", () => turnTo(page + 1));
  byId("page").addEventListener("change", ({ target }) => turnTo(Math.round(target.value) || page));
  byId("whole-page").addEventListener("click", () => setCrop(null));
  byId("read-part").addEventListener("click", read);
  for (const side of sides) side.addEventListener("change", () => setCrop(sides.map(({ value }) => Number(value))));
  sheet.addEventListener("pointerdown", drag);
}

export function openCropper() {
  figure = shown;
  dialog.showModal();
  turnTo(figure.page);
}

async function turnTo(number) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  byId("page").value = page = Math.min(Math.max(number, 1), figure.pages);
  byId("pages").hidden = figure.pages === 1;
  say("page-count", `of ${figure.pages}`);
  byId("read-part").disabled = true;
  sheet.classList.add("loading");
  try {
    const found = await (page === figure.page ? figure.photo() : readPhoto(figure.name, await figure.content(), page, signal));
    if (signal.aborted) return;
    byId("sheet-picture").src = (photo = found).picture;
    sheet.classList.remove("loading");
    byId("read-part").disabled = false;
    setCrop(page === figure.page ? (figure.reading ? figure.reading.crop : figure.wantedCrop) : null);
    const outcome = page !== figure.page ? " Another page becomes a figure of its own." : figure.isEdited ? " Your edits stay." : "";
    say("crop-hint", `Drag round the part to read.${outcome}`);
  } catch (error) {
    if (!signal.aborted) say("crop-hint", error.message);
  }
}

function setCrop(corners) {
  const [a, b, c, d] = (corners ?? [0, 0, ...photo.size]).map((value, index) => Math.min(Math.max(Math.round(value), 0), photo.size[index % 2]));
  const box = [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];
  crop = corners && box[0] < box[2] && box[1] < box[3] ? box : null;
  const [x1, y1, x2, y2] = box.map((value, index) => (100 * value) / photo.size[index % 2]);
  Object.assign(byId("frame").style, { left: `${x1}%`, top: `${y1}%`, width: `${x2 - x1}%`, height: `${y2 - y1}%` });
  byId("frame").hidden = byId("whole-page").disabled = !crop;
  sides.forEach((side, index) => (side.value = box[index]));
}

/** A press on the frame's border moves the sides that meet there, one inside it moves all, and any other starts anew. */
function drag(press) {
  if (press.button || byId("read-part").disabled) return;
  press.preventDefault();
  const { left, top, width } = sheet.getBoundingClientRect();
  const scale = photo.size[0] / width;
  const pointOf = (event) => [(event.clientX - left) * scale, (event.clientY - top) * scale];
  const [start, before] = [pointOf(press), crop];
  const isOn = before?.every((side, index) => (index < 2 ? 1 : -1) * (start[index % 2] - side) > -GRIP * scale);
  const held = isOn ? before.map((side, index) => Math.abs(start[index % 2] - side) < GRIP * scale) : [false, false, true, true];
  const first = isOn ? before : [...start, ...start];
  sheet.setPointerCapture(press.pointerId);
  sheet.onpointermove = (event) => {
    const point = pointOf(event);
    setCrop(first.map((side, index) => side + (held[index] || !held.includes(true) ? point[index % 2] - start[index % 2] : 0)));
  };
  sheet.onlostpointercapture = () => {
    sheet.onpointermove = null;
    if (!crop || Math.min(crop[2] - crop[0], crop[3] - crop[1]) < MIN_SIDE * scale) setCrop(before);
  };
}

async function read() {
  dialog.close();
  if (page !== figure.page) {
    if (figure.reading) figure = add(newFigure({ name: figure.name, pages: figure.pages, page }, await figure.content()));
    figure.page = page;
    setThumbnail(figure, photo.picture);
    show(figure);
  }
  figure.wantedCrop = crop;
  solve([figure]);
}
