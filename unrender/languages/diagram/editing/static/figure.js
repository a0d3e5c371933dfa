// Program text as a figure. A part is an object of a call's arguments with its `kind` and `key`, and is never changed.

import { areaOf, centreOf, clamped, distance, median, readBox } from "./geometry.js";
import { fieldsOf, language } from "./language.js";
import { frameOf } from "./outlines.js";
import { scan } from "./scanner.js";

const USUAL_NODE = 60;
const POINT = "-?\\d{1,5},-?\\d{1,5}";
const PATTERNS = { points: RegExp(`^(${POINT}( ${POINT})+)?$`), box: RegExp(`^(${POINT} ${POINT})?$`), dividers: /^(-?\d+( -?\d+)*)?$/ };

export const nodeKey = (id) => `node ${JSON.stringify(id)}`;
export const newPart = (kind, values) => ({ ...language.defaults[kind], ...values, kind });

export class Figure {
  /** `unit` and `slant` are those of a usual node, and `fontSize` of the text. They are measured unless they are given. */
  constructor(text, parts, calls, measures) {
    Object.assign(this, { text, parts, calls });
    [this.nodes, this.edges, this.labels] = ["node", "edge", "label"].map((kind) => [...parts.values()].filter((part) => part.kind === kind));
    this.unit = measures?.unit ?? unitOf(this.nodes.filter((node) => node.shape !== "plate"));
    this.slant = measures?.slant ?? median(this.nodes.map(({ slant }) => slant)) ?? 0;
    this.fontSize = measures?.fontSize ?? fontSizeOf([...parts.values()], this.unit, this.slant);
  }

  /** Null if the text has a fault that keeps it from being drawn. The server names it, and finds any other. */
  static of(text, resolve) {
    const [parts, calls, counts] = [new Map(), new Map(), { edge: 0, label: 0 }];
    const scanned = scan(text, resolve);
    for (const call of scanned ?? []) {
      if (!Object.hasOwn(language.functions, call.name)) return null;
      const values = Object.fromEntries([...call.args].map(([name, { value }]) => [name, value]));
      const part = newPart(call.name, { ...values, key: call.name === "node" ? nodeKey(values.id) : `${call.name} ${counts[call.name]++}` });
      if (parts.has(part.key) || !isSound(part, parts)) return null;
      parts.set(part.key, part);
      calls.set(part.key, call);
    }
    return scanned && new Figure(text, parts, calls);
  }

  node(id) {
    return this.parts.get(nodeKey(id)) ?? null;
  }

  /** The source and the target, of which one may be null. */
  endsOf(edge) {
    return [this.node(edge.source), this.node(edge.target)];
  }

  edgesAt(node) {
    return this.edges.filter((edge) => edge.source === node.id || edge.target === node.id);
  }

  /** How the figure looks with an edit that is not written yet. */
  with({ set = new Map(), remove = [], add = [] }) {
    const parts = new Map(this.parts);
    for (const [key, values] of set) parts.set(key, { ...parts.get(key), ...values });
    for (const key of remove) parts.delete(key);
    add.forEach((part, index) => {
      const key = part.kind === "node" ? nodeKey(part.id) : `new ${index}`;
      parts.set(key, { ...part, key });
    });
    return new Figure(this.text, parts, this.calls, this);
  }
}

/** Gives ids that none of these figures has. */
export function idSource(...figures) {
  let last = Math.max(0, ...figures.flatMap((figure) => figure?.nodes ?? []).map(({ id }) => (typeof id === "number" ? id : 0)));
  return () => ++last;
}

function isSound(part, earlier) {
  const isRight = ({ name, kind, options }) => {
    const value = part[name];
    if (kind === "choice") return options.includes(value);
    if (kind === "reference") return value === null || earlier.has(nodeKey(value));
    if (kind === "number" || (name === "id" && typeof value === "number")) return Number.isFinite(value);
    return typeof value === "string" && (PATTERNS[name.split("_").at(-1)]?.test(value) ?? true);
  };
  return fieldsOf(part.kind).every(isRight) && (part.kind === "edge" ? (part.source ?? part.target) !== null : part.x1 < part.x2 && part.y1 < part.y2);
}

/** As in scale.py: the root of the median area, or more if the nodes are dots far apart. */
function unitOf(nodes) {
  if (!nodes.length) return USUAL_NODE;
  const [size, centres] = [Math.sqrt(median(nodes.map(areaOf))), nodes.map(centreOf)];
  const gaps = centres.slice(0, 100).map((a) => Math.min(...centres.map((b) => (a === b ? Infinity : distance(a, b)))));
  return Math.round(size * (nodes.length > 1 ? clamped(median(gaps) / (2.5 * size), 1, 8) ** 0.6 : 1)) || 1;
}

function fontSizeOf(parts, unit, slant) {
  const written = parts.filter((part) => part.text && (part.kind === "label" || part.text_box));
  const heights = written.map((part) => (2 * frameOf({ ...(part.kind === "label" ? part : readBox(part.text_box)), slant }).h) / part.text.split("\n").length);
  return Math.round(2 * clamped(heights.length ? 0.85 * median(heights) : 0.26 * unit, 0.08 * unit, 0.9 * unit)) / 2 || 1;
}
