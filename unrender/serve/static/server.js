// The requests to the server.

export class Refusal extends Error {
  /** `status` is 0 if nothing answered. A fault in program text has a line and a column. */
  constructor(status, { error, line, column }) {
    super(error);
    Object.assign(this, { status, line, column });
  }
}

async function ask(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Refusal(0, { error: "The server does not answer. Is it still running?" });
  });
  if (response.ok) return response;
  throw new Refusal(response.status, await response.json().catch(() => ({ error: response.statusText })));
}

export const readSetup = async () => (await ask("setup")).json();

/** A file that the server works on. If the server forgets it, or is restarted, it is sent again. */
export class Upload {
  #content;
  #key;

  constructor(file) {
    this.name = file.name;
    this.#content = file;
  }

  async read(signal) {
    // A copy, since a browser refuses to read a file again once it has changed.
    this.#content = new Blob([await this.#content.arrayBuffer()]);
    const query = new URLSearchParams({ name: this.name });
    const reading = await (await ask(`read?${query}`, { method: "POST", body: this.#content, signal })).json();
    this.#key = reading.key;
    return reading;
  }

  async solve(signal) {
    return (await (await this.#post("solve", {}, signal)).json()).programs;
  }

  async review(draft) {
    return (await this.#post("review", draft)).json();
  }

  /** Gives a blob, and also its text if the format is text. */
  async write(draft, format) {
    const blob = await (await this.#post(`write/${encodeURIComponent(format)}`, draft)).blob();
    return { blob, text: blob.type.startsWith("text/plain") ? await blob.text() : null };
  }

  async #post(path, fields, signal) {
    const headers = { "Content-Type": "application/json" };
    const send = () => ask(path, { method: "POST", headers, body: JSON.stringify({ key: this.#key, ...fields }), signal });
    try {
      return await send();
    } catch (error) {
      if (error.status !== 410) throw error;
      await this.read(signal);
      return send();
    }
  }
}
