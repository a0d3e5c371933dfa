// Finds the calls in program text, with the place of each argument, so that one can be changed and all else kept.

import { stringOf } from "./literals.js";

const STRING = /[ru]?(?:'''(?:\\.|[^\\])*?'''|"""(?:\\.|[^\\])*?"""|'(?:\\.|[^\\'\n])*'|"(?:\\.|[^\\"\n])*")/;
const NUMBER = /0[xob][\da-f_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[-+]?\d+)?/;
const TOKEN = new RegExp(`([ \\t\\f\\r]+|\\\\\\r?\\n)|(#[^\\n]*)|(${STRING.source})|(${NUMBER.source})|([a-z_]\\w*)|.`, "gis");
const TYPES = ["space", "comment", "string", "number", "name"];
const CONSTANTS = new Map([["True", true], ["False", false], ["None", null]]);
const MAX_DEPTH = 20;

class Unreadable extends Error {}

/**
 * Gives the calls, or null if the text is not a list of calls. A call has its `name`, `start` and `end`, the `lineStart`
 * and `lineEnd` of its logical line, the `comments` inside it, and `args`: a map to each one's value and place.
 */
export function scan(text, resolve) {
  try {
    return new Scanner(text, resolve).calls();
  } catch (error) {
    if (error instanceof Unreadable) return null;
    throw error;
  }
}

class Scanner {
  #tokens = [];
  #comments = [];
  #next = 0;

  constructor(text, resolve) {
    this.resolve = resolve;
    let depth = 0;
    for (const match of text.matchAll(TOKEN)) {
      const type = TYPES.find((_, index) => match[index + 1] !== undefined) ?? match[0];
      const token = { type, source: match[0], start: match.index, end: match.index + match[0].length };
      depth += (type === "(") - (type === ")");
      if (type === "comment" && depth) this.#comments.push(token);
      else if (type !== "space" && type !== "comment" && !(type === "\n" && depth)) this.#tokens.push(token);
    }
    this.#tokens.push({ type: "\n", start: text.length, end: text.length });
  }

  calls() {
    const calls = [];
    for (let lineStart = 0; this.#next < this.#tokens.length; lineStart = this.#last.end) {
      const line = [];
      while (!this.#take("\n")) {
        line.push(this.#call());
        if (this.#tokens[this.#next]?.type !== "\n") this.#need(";");
      }
      calls.push(...line.map((call) => Object.assign(call, { lineStart, lineEnd: this.#last.start })));
    }
    return calls;
  }

  get #last() {
    return this.#tokens[this.#next - 1];
  }

  #take(type) {
    return this.#tokens[this.#next]?.type === type ? this.#tokens[this.#next++] : null;
  }

  #need(type) {
    const token = this.#take(type);
    if (!token) throw new Unreadable();
    return token;
  }

  #call() {
    const { source: name, start } = this.#need("name");
    const args = new Map();
    this.#need("(");
    while (!this.#take(")")) {
      const keyword = this.#need("name");
      this.#need("=");
      if (args.has(keyword.source)) throw new Unreadable();
      const valueStart = this.#tokens[this.#next]?.start;
      args.set(keyword.source, { start: keyword.start, valueStart, value: this.#sum(0), end: this.#last.end });
      if (this.#tokens[this.#next]?.type !== ")") this.#need(",");
    }
    const { end } = this.#last;
    return { name, start, end, args, comments: this.#comments.filter((comment) => start < comment.start && comment.end < end) };
  }

  #sum(depth) {
    let value = this.#product(depth);
    for (let sign; (sign = this.#take("+") ?? this.#take("-")); ) value = number(value) + (sign.type === "+" ? 1 : -1) * number(this.#product(depth));
    return value;
  }

  #product(depth) {
    let value = this.#atom(depth);
    while (this.#take("*")) value = number(value) * number(this.#atom(depth));
    return value;
  }

  #atom(depth) {
    if (depth > MAX_DEPTH) throw new Unreadable();
    if (this.#take("-")) return 0 - number(this.#atom(depth + 1));
    if (this.#take("+")) return number(this.#atom(depth + 1));
    if (this.#take("number")) return Number(this.#last.source.replaceAll("_", ""));
    if (this.#take("(")) return [this.#sum(depth + 1), this.#need(")")][0];
    if (this.#take("name") && CONSTANTS.has(this.#last.source)) return CONSTANTS.get(this.#last.source);
    let value = stringOf(this.#need("string").source, this.resolve);
    while (this.#take("string")) value += stringOf(this.#last.source, this.resolve);
    return value;
  }
}

function number(value) {
  if (typeof value !== "number") throw new Unreadable();
  return value;
}
