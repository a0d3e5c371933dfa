// All the figures, which one is shown, and storing each after every change.

import { loadedImage } from "./dom.js";
import { emit, on } from "./events.js";
import { Figure, newId } from "./figure.js";
import { dismiss, notify } from "./notices.js";
import { discard, store, storedRecords } from "./store.js";

const THUMBNAIL_SIDE = 320;

const figures = new Map();
const unstored = new Set();
const refused = new Set(); // those that the browser would not store at the last try
let language;
let storing = null;

export let shown = null;

export const listed = () => [...figures.values()].sort((a, b) => b.created - a.created);

export async function setUpLibrary(languageName) {
  language = languageName;
  await refresh();
  on("changed", keep);
  addEventListener("beforeunload", (event) => (storing || refused.size) && event.preventDefault());
  addEventListener("hashchange", showFromAddress);
}

/** Takes in what other tabs have stored or deleted. */
export async function refresh() {
  await storing;
  const records = await storedRecords().catch(warnOfStorage);
  if (!records) return;
  const isIdle = (figure) => figure !== shown && !unstored.has(figure) && !refused.has(figure) && typeof figure.status !== "string";
  const stored = new Map(records.filter((record) => record.language === language).map((record) => [record.id, record]));
  for (const [id, figure] of figures) {
    if (isIdle(figure) && figure.revision && figure.revision !== stored.get(id)?.revision) figures.delete(id);
  }
  for (const [id, record] of stored) if (!figures.has(id)) figures.set(id, new Figure(record));
  emit("listed");
}

export const showFromAddress = () => show(figures.get(location.hash.slice(1)) ?? null);

export function show(figure) {
  shown = figure;
  history.replaceState(null, "", figure ? `#${figure.id}` : location.pathname);
  emit("shown", figure);
}

export const newFigure = (fields, file) => new Figure({ language, ...fields }, file);

export function add(figure) {
  figures.set(figure.id, figure);
  keep(figure);
  emit("listed");
  return figure;
}

/** Until its notice goes, the figure can be brought back. */
export async function remove(figure) {
  await figure.content().catch(() => {});
  figures.delete(figure.id);
  unstored.delete(figure);
  if (figure === shown) show(null);
  await storing;
  if (refused.delete(figure) && !refused.size) dismiss("storage");
  await discard(figure.id).catch(warnOfStorage);
  refused.forEach(keep); // there may be room now
  emit("listed");
  const restore = () => add(Object.assign(figure, { revision: 0 }));
  notify("deleted", `${figure.title} was deleted.`, { action: ["Undo", restore] });
}

export async function setThumbnail(figure, src) {
  const image = await loadedImage(src);
  const scale = Math.min(1, THUMBNAIL_SIDE / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.max(1, side * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" }).drawImage(image, 0, 0, width, height);
  figure.thumbnail = canvas.toDataURL("image/jpeg", 0.8);
  keep(figure);
  emit("listed");
}

function keep(figure) {
  if (figures.get(figure.id) !== figure) return;
  unstored.add(figure);
  storing ??= storeAll().finally(() => (storing = null));
}

async function storeAll() {
  for (const figure of unstored) { // this also visits those that are added meanwhile
    unstored.delete(figure);
    try {
      while (!(await store({ ...figure.record, revision: figure.revision + 1 }, figure.revision ? null : figure.file))) {
        await branch(figure);
      }
      figure.revision++;
      refused.delete(figure);
      if (!refused.size) dismiss("storage");
    } catch (error) {
      refused.add(figure);
      warnOfStorage(error);
    }
  }
}

/** Two tabs have changed one figure. Neither's edits may replace the other's. */
async function branch(figure) {
  await figure.content().catch(() => {});
  figures.delete(figure.id);
  figures.set(Object.assign(figure, { id: newId(), revision: 0 }).id, figure);
  if (figure === shown) history.replaceState(null, "", `#${figure.id}`);
  notify("branched", `${figure.title} was also changed in another tab. Both versions are kept, under Figures.`);
}

function warnOfStorage(error) {
  const cause = error?.name === "QuotaExceededError" ? "its storage is full, so delete some under Figures, or" : "so";
  notify("storage", `The browser cannot keep your figures, ${cause} use Save before you close this tab.`, { kind: "error" });
}
