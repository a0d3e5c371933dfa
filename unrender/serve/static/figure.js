// One figure: its input, its program, and the history of both.
//
// The state has the program's `text`, the pad's `strokes`, and the last `reading` of the input or null. A reading has
// the `crop` or the `strokes` that were read, the search's `alternatives`, and the text that was `found`.

import { emit } from "./events.js";
import { History } from "./history.js";
import { Upload, readPhoto } from "./server.js";
import { storedFile } from "./store.js";
import { pictureOfStrokes } from "./strokes.js";

export const newId = () => [...crypto.getRandomValues(new Uint32Array(2))].map((number) => number.toString(36)).join("");

export class Figure {
  status = null; // "waiting", "solving", or the error that stopped it
  wantedCrop = null; // for the next reading
  #uploads = new WeakMap();
  #photo = null;

  /** `page` is null for a language that reads no pages. `paper` is the size of the pad, for a figure drawn on it. */
  constructor({ history, ...record }, file = null) {
    const usual = { id: newId(), revision: 0, created: Date.now(), updated: Date.now(), page: null, pages: 1, paper: null, thumbnail: null };
    Object.assign(this, usual, record, { file });
    this.history = new History(history ?? { state: { text: "", strokes: [], reading: null } });
  }

  get record() {
    const { id, revision, created, updated, language, name, page, pages, paper, thumbnail } = this;
    return { id, revision, created, updated, language, name, page, pages, paper, thumbnail, history: { ...this.history } };
  }

  get title() {
    return this.pages > 1 ? `${this.name}, page ${this.page}` : this.name;
  }

  get stem() {
    return (this.name.replace(/\.[^.]*$/, "") || "figure") + (this.pages > 1 ? `-${this.page}` : "");
  }

  get text() {
    return this.history.state.text;
  }

  get strokes() {
    return this.history.state.strokes;
  }

  get reading() {
    return this.history.state.reading;
  }

  get isEdited() {
    return Boolean(this.reading) && this.text !== this.reading.found;
  }

  change(fields, label, run) {
    if (this.history.change(fields, label, run)) this.changed();
  }

  changed() {
    this.updated = Date.now();
    emit("changed", this);
  }

  setStatus(status) {
    this.status = status;
    emit("status", this);
  }

  /** The input as a file. That of the pad is a picture of these strokes. */
  async content(strokes = this.reading?.strokes ?? this.strokes) {
    if (this.paper) return pictureOfStrokes(strokes, this.paper);
    this.file ??= await storedFile(this.id);
    if (!this.file) throw new Error("Its picture was deleted in another tab. Download the program text to keep your edits.");
    return this.file;
  }

  upload(reading = this.reading) {
    if (!this.#uploads.has(reading)) {
      const part = this.page === null ? {} : { page: this.page, crop: reading.crop?.join(",") ?? "" };
      this.#uploads.set(reading, new Upload(this.name, () => this.content(reading.strokes), part));
    }
    return this.#uploads.get(reading);
  }

  /** The whole page, with its size and the number of pages. */
  async photo() {
    const [page, strokes] = [this.page ?? 1, this.reading?.strokes ?? (this.paper ? this.strokes : undefined)];
    if (this.#photo?.page !== page || this.#photo.strokes !== strokes) {
      this.#photo = { page, strokes, reply: this.content(strokes).then((content) => readPhoto(this.name, content, page)) };
    }
    return this.#photo.reply.catch((error) => {
      this.#photo = null;
      throw error;
    });
  }
}
