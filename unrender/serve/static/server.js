// The requests to the server.

import { emit } from "./events.js";

const RETRY_MS = 1000;

let isDown = false;

export class Refusal extends Error {
  /** `status` is 0 if nothing answered. A fault in program text has a line and a column. */
  constructor(status, { error, line, column }) {
    super(error);
    Object.assign(this, { status, line, column });
  }
}

async function ask(path, options = {}) {
  try {
    const response = await fetch(`api/${path}`, options);
    const blob = await response.blob();
    if (response.ok) return { blob, headers: response.headers };
    const reply = await json({ blob }).catch(() => ({ error: response.statusText }));
    throw new Refusal(response.status, reply);
  } catch (error) {
    if (error instanceof Refusal || options.signal?.aborted) throw error;
    awaitServer();
    throw new Refusal(0, { error: "The server does not answer." });
  }
}

async function awaitServer() {
  if (isDown) return;
  isDown = true;
  emit("down");
  while (!(await new Promise((resolve) => setTimeout(resolve, RETRY_MS)).then(() => fetch("api/setup")).catch(() => null)));
  isDown = false;
  emit("back");
}

const json = async ({ blob }) => JSON.parse(await blob.text());
const post = (path, fields, signal) => ask(path, { method: "POST", body: JSON.stringify(fields), signal });
const send = (path, query, body, signal) => ask(`${path}?${new URLSearchParams(query)}`, { method: "POST", body, signal }).then(json);

export const readSetup = () => ask("setup").then(json);
export const readPhoto = (name, content, page, signal) => send("photo", { name, page }, content, signal);
export const readSavedFigure = (name, content) => send("figure", { name }, content);

/** What is wrong with program text, or null. Without a server, nothing is known to be. */
export const faultOf = (text) => post("check", { text }).then(() => null, (refusal) => (refusal.status === 422 ? refusal : null));

/** An input that the server works on. If the server forgets it, or is restarted, it is sent again. */
export class Upload {
  #query;
  #content;
  #reading = null;

  /** `content` gives a promise of the file, and `part` may hold its page and crop. */
  constructor(name, content, part) {
    this.#query = { name, ...part };
    this.#content = content;
  }

  /** Gives its key, the picture as the language sees it, and a note. */
  read() {
    this.#reading ??= this.#content().then((content) => send("read", this.#query, content));
    return this.#reading.catch((error) => {
      this.#reading = null;
      throw error;
    });
  }

  async solve(signal) {
    return (await json(await this.#post("solve", {}, signal))).programs;
  }

  async review(draft) {
    return json(await this.#post("review", draft));
  }

  async question(name, text, fields) {
    return json(await this.#post(`editor/${name}`, { text, arguments: fields }));
  }

  /** Gives a blob, and also its text if the format is text. */
  async write(draft, format) {
    const { blob, headers } = await this.#post(`write/${encodeURIComponent(format)}`, draft);
    const text = blob.type.startsWith("text/plain") ? await blob.text() : null;
    return { blob, text, warnings: JSON.parse(headers.get("Export-Warnings")) };
  }

  async #post(path, fields, signal) {
    const { key } = await this.read();
    const used = this.#reading;
    try {
      return await post(path, { key, ...fields }, signal);
    } catch (error) {
      if (error.status !== 410) throw error;
      if (this.#reading === used) this.#reading = null;
      return post(path, { key: (await this.read()).key, ...fields }, signal);
    }
  }
}
