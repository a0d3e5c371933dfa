// Writes an edit into program text. Only what the edit names is touched, and no comment is ever removed.
//
// An edit has any of `set` (a map from a part's key to its new arguments), `remove` (keys) and `add` (whole parts).

import { fieldsOf, language } from "./language.js";
import { literalOf } from "./literals.js";
import { scan } from "./scanner.js";

const ORDER = ["node", "edge", "label"];

export function rewritten(figure, { set = new Map(), remove = [], add = [] }) {
  const { text, calls } = figure;
  const gone = new Set(remove);
  const splices = [...set].flatMap(([key, values]) => (gone.has(key) ? [] : settings(calls.get(key), values, figure.parts.get(key))));
  let result = spliced(text, splices);
  if (gone.size) result = without(result, [...calls.keys()].flatMap((key, index) => (gone.has(key) ? [index] : [])));
  for (const kind of ORDER) result = withAdded(result, kind, add.filter((part) => part.kind === kind).map(callOf));
  const joins = add.length || [...set.values()].some((values) => "source" in values || "target" in values);
  return joins ? withNodesFirst(result) : result;
}

export function callOf(part) {
  const defaults = language.defaults[part.kind];
  const written = fieldsOf(part.kind).filter(({ name }) => name in part && part[name] !== defaults[name]);
  return `${part.kind}(${written.map(({ name }) => `${name}=${literalOf(part[name])}`).join(", ")})`;
}

/** A splice is [start, end, replacement]. They must not overlap. */
function spliced(text, splices) {
  let [result, place] = ["", 0];
  for (const [start, end, replacement] of splices.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    result += text.slice(place, start) + replacement;
    place = end;
  }
  return result + text.slice(place);
}

/** An argument that returns to its default is taken out, unless a comment stands in the way. */
function settings(call, values, part) {
  const args = [...call.args.values()];
  return Object.entries(values).flatMap(([name, value]) => {
    if (value === part[name]) return [];
    const argument = call.args.get(name);
    if (!argument) return [[args.at(-1).end, args.at(-1).end, `, ${name}=${literalOf(value)}`]];
    const from = args[args.indexOf(argument) - 1]?.end;
    const commentsFrom = (place) => call.comments.filter(({ start }) => place <= start && start < argument.end).map(({ source }) => source);
    if (value === language.defaults[call.name][name] && from && !commentsFrom(from).length) return [[from, argument.end, ""]];
    return [[argument.valueStart, argument.end, [...commentsFrom(argument.valueStart), literalOf(value)].join("\n")]];
  });
}

/** The text without the calls that have these indices. */
function without(text, indices) {
  const calls = scan(text);
  const gone = new Set(indices.map((index) => calls[index]));
  const splices = [...new Set([...gone].map((call) => call.lineStart))].map((lineStart) => {
    const line = calls.filter((call) => call.lineStart === lineStart);
    const { end, lineEnd } = line.at(-1);
    const kept = line.filter((call) => !gone.has(call)).map((call) => text.slice(call.start, call.end));
    const inner = line.filter((call) => gone.has(call)).flatMap((call) => call.comments.map(({ source }) => source));
    const rest = [kept.join("; "), text.slice(end, lineEnd).match(/#.*/)?.[0]].filter(Boolean).join("  ");
    const lines = [...inner, rest].filter(Boolean);
    return lines.length ? [lineStart, lineEnd, lines.join("\n")] : [lineStart, Math.min(lineEnd + 1, text.length), ""];
  });
  const result = spliced(text, splices);
  return text.endsWith("\n") ? result : result.replace(/\n$/, "");
}

/** New calls follow the last one of their kind, or of an earlier kind. */
function withAdded(text, kind, lines) {
  if (!lines.length) return text;
  const calls = scan(text);
  const last = calls.findLast(({ name }) => ORDER.indexOf(name) <= ORDER.indexOf(kind));
  if (last) return spliced(text, [[last.lineEnd, last.lineEnd, `\n${lines.join("\n")}`]]);
  if (calls.length) return spliced(text, [[calls[0].lineStart, calls[0].lineStart, `${lines.join("\n")}\n`]]);
  return text + (/(^|\n)$/.test(text) ? "" : "\n") + lines.join("\n");
}

/** An edge may name only an earlier node, so one that it has been joined to moves up, if need be. */
function withNodesFirst(text) {
  const calls = scan(text);
  const places = new Map(calls.flatMap((call, index) => (call.name === "node" ? [[call.args.get("id").value, index]] : [])));
  for (const [index, call] of calls.entries()) {
    const late = call.name === "edge" ? ["source", "target"].map((end) => places.get(call.args.get(end).value)).find((place) => place > index) : undefined;
    if (late === undefined) continue;
    const written = [...calls[late].args].map(([name, { valueStart, end }]) => `${name}=${text.slice(valueStart, end)}`);
    const rest = without(text, [late]);
    const { lineStart } = scan(rest)[index];
    return withNodesFirst(spliced(rest, [[lineStart, lineStart, `node(${written.join(", ")})\n`]]));
  }
  return text;
}
