// What parts and arguments are called in front of the user.

import { sentence } from "../static/dom.js";

const MAX_NAME = 22;

export const words = (name) => (name === null ? "none" : String(name).replaceAll("_", " "));
export const title = (name) => sentence(words(name));

export function quoted(text) {
  const line = text.replace(/\s+/g, " ").trim();
  return `“${line.length > MAX_NAME ? `${line.slice(0, MAX_NAME - 1)}…` : line}”`;
}

export const nodeName = (node) => (!node ? "nothing" : node.text ? quoted(node.text) : `${words(node.shape)} ${node.id}`);

export function nameOf(part, figure) {
  if (part.kind === "node") return `the node ${nodeName(part)}`;
  if (part.kind === "label") return `the label ${quoted(part.text)}`;
  const [source, target] = figure.endsOf(part);
  return source === target ? `the loop on ${nodeName(source)}` : `the edge from ${nodeName(source)} to ${nodeName(target)}`;
}
