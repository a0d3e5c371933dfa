// What can be done to a figure. Each function gives an edit, as rewriting.js takes it, and changes nothing itself.

import { captionOf } from "./captions.js";
import { arcThrough, courseOf, loop, refitted, stretched, usualCourse } from "./courses.js";
import { newPart } from "./figure.js";
import { carried, centreOf, distance, distanceToLine, encloses, heading, holds, least, middleOf, minus, plus, point, readBox, shifted, whole, wholeBox, writtenBox, writtenPoints } from "./geometry.js";
import { TEXTS, fieldOf, headsOf, isDoubt, language } from "./language.js";
import { borderPoint, dividersOf } from "./outlines.js";

const SIDES = ["x1", "y1", "x2", "y2"];
const setting = (part, values) => ({ set: new Map([[part.key, values]]) });

export function joined(...edits) {
  const set = new Map();
  for (const [key, values] of edits.flatMap((edit) => [...(edit.set ?? [])])) set.set(key, { ...set.get(key), ...values });
  return { set, remove: edits.flatMap((edit) => edit.remove ?? []), add: edits.flatMap((edit) => edit.add ?? []) };
}

/** New boxes for nodes and labels, as [part, box]. Their texts, dividers and edges follow. */
export function placed(figure, boxes) {
  const set = new Map(boxes.map(([part, box]) => [part.key, inBox(part, wholeBox(box))]));
  const after = figure.with({ set });
  for (const edge of figure.edges) {
    const [before, ends] = [figure.endsOf(edge), after.endsOf(edge)];
    if (before.every((node, end) => node === ends[end])) continue;
    const course = courseOf(edge, figure);
    const line = edge.points ? refitted(course, edge.route, before, ends) : null;
    set.set(edge.key, alongCourse(edge, course, line ?? usualCourse(edge.route, ends), Boolean(line)));
  }
  return { set };
}

function inBox(part, box) {
  if (part.kind === "label") return box;
  const stored = readBox(part.text_box);
  const step = stored && minus(carried(centreOf(stored), part, box), centreOf(stored));
  const dividers = dividersOf(part).map((y) => whole(carried(point(0, y), part, box).y));
  return { ...box, text_box: writtenBox(stored && shifted(stored, step)), dividers: dividers.join(" ") };
}

/** The arguments of an edge whose line has changed. Its texts keep their places beside it. */
function alongCourse(edge, before, after, keepsPoints = true) {
  const values = { points: keepsPoints ? writtenPoints(after) : "" };
  const anchors = { text: middleOf, tail_text: (line) => line[0], head_text: (line) => line.at(-1) };
  for (const [field, anchorOf] of Object.entries(anchors)) {
    const box = readBox(edge[`${field}_box`]);
    if (box) values[`${field}_box`] = writtenBox(shifted(box, minus(anchorOf(after), anchorOf(before))));
  }
  return values;
}

/** The nodes and labels among the parts, and those that lie in their plates. */
export function movable(figure, parts) {
  const plates = parts.filter((part) => part.shape === "plate");
  return [...figure.nodes, ...figure.labels].filter((part) => parts.includes(part) || plates.some((plate) => encloses(plate, part)));
}

export const moved = (figure, parts, step) => placed(figure, movable(figure, parts).map((part) => [part, shifted(part, point(Math.round(step.x), Math.round(step.y)))]));

export function captionMoved(figure, part, field, step) {
  const box = readBox(part[`${field}_box`]) ?? captionOf(part, field, figure).box;
  return setting(part, { [`${field}_box`]: writtenBox(shifted(box, step)) });
}

/** A node takes its edges with it. */
export function removed(figure, parts) {
  return { remove: [...new Set(parts.flatMap((part) => [part, ...(part.kind === "node" ? figure.edgesAt(part) : [])]).map(({ key }) => key))] };
}

/** The line and its texts stay where they are, and the heads change ends. */
export function reversed(figure, edge) {
  const { source, target, head_text, head_text_box, tail_text, tail_text_box } = edge;
  const isPlain = !edge.points && edge.route === "straight" && source !== null && target !== null && source !== target;
  const points = isPlain ? "" : writtenPoints(courseOf(edge, figure).toReversed());
  return setting(edge, { source: target, target: source, points, head_text: tail_text, head_text_box: tail_text_box, tail_text: head_text, tail_text_box: head_text_box });
}

export const reshaped = (figure, edge, route, line) => setting(edge, { route, ...alongCourse(edge, courseOf(edge, figure), line) });

export function rerouted(figure, edge, route) {
  const ends = figure.endsOf(edge);
  if (route === edge.route || ends[0] === ends[1] || ends.includes(null)) return setting(edge, { route });
  return setting(edge, { route, ...alongCourse(edge, courseOf(edge, figure), usualCourse(route, ends), false) });
}

/** `end` is 0 for the source and 1 for the target. With no node, that end hangs loose at the spot. */
export function reconnected(figure, edge, end, node, spot) {
  const [before, course] = [figure.endsOf(edge), courseOf(edge, figure)];
  const ends = before.with(end, node);
  if (!ends[0] && !ends[1]) return {};
  const values = { [end ? "target" : "source"]: node?.id ?? null };
  const along = (route, line, keepsPoints) => setting(edge, { ...values, route, ...alongCourse(edge, course, line, keepsPoints) });
  const wasLoop = before[0] === before[1];
  const route = wasLoop ? "straight" : edge.route;
  if (ends[0] === ends[1]) return wasLoop ? {} : along("loop", loop(node, spot ? heading(centreOf(node), spot) : point(0, -1)));
  const kept = end ? course[0] : course.at(-1);
  if (!node || (node === before[end] && spot)) {
    const tip = node ? borderPoint(node, spot) : (spot ?? (end ? course.at(-1) : course[0]));
    const tips = [kept, kept].with(end, tip);
    if (route === "bent") return along(route, stretched(course, tips));
    return along("straight", node || !spot ? tips : tips.with(1 - end, borderPoint(ends[1 - end], tip)));
  }
  if (!ends[1 - end]) return along("straight", [kept, kept].with(end, borderPoint(node, kept)));
  if (route === "bent" && before[end]) return along(route, refitted(course, route, before, ends) ?? usualCourse(route, ends));
  return along(route, usualCourse(route, ends), false);
}

const usual = (parts, name) => least(parts, (part) => -parts.filter((other) => other[name] === part[name]).length)?.[name];

/** It ends as most edges do, and bends if its nodes are joined already. A null end hangs loose at the spot. */
export function newEdge(figure, source, target, spot) {
  const sample = figure.edges.slice(0, 60);
  const head = usual(sample.filter((edge) => language.arrowheads.includes(edge.head ?? "filled")), "head") ?? null;
  const edge = newPart("edge", { source: source?.id ?? null, target: target?.id ?? null, arrow: usual(sample, "arrow") ?? true });
  if (edge.arrow) edge.head = head;
  if (!source || !target) {
    const line = [borderPoint(source ?? target, spot), spot];
    return { ...edge, arrow: true, points: writtenPoints(source ? line : line.reverse()) };
  }
  if (source.id === target.id) return { ...edge, route: "loop", points: writtenPoints(loop(source, spot ? heading(centreOf(source), spot) : point(0, -1))) };
  const others = figure.edgesAt(source).filter((other) => other.source === target.id || other.target === target.id).map((other) => courseOf(other, figure));
  const isClear = (line) => others.every((other) => distanceToLine(middleOf(line), other) > 0.15 * figure.unit);
  if (isClear(usualCourse("straight", [source, target]))) return edge;
  const [middle, along] = [middleOf([centreOf(source), centreOf(target)]), heading(centreOf(source), centreOf(target))];
  const arcs = [1, -1, 2, -2].map((step) => arcThrough(source, target, plus(middle, point(0.45 * step * figure.unit * along.y, -0.45 * step * figure.unit * along.x))));
  return { ...edge, route: "bent", points: writtenPoints(arcs.find(isClear) ?? arcs[0]) };
}

/** It is slanted like the nearest node. Free texts that it covers become its text. */
export function nodeAdded(figure, id, shape, box) {
  const { slant = 0, lean = 0 } = least(figure.nodes, (node) => distance(centreOf(node), centreOf(box))) ?? {};
  const covered = shape === "plate" ? [] : figure.labels.filter((label) => holds(box, centreOf(label))).sort((a, b) => a.y1 - b.y1);
  const text = covered.map((label) => label.text).filter(Boolean).join("\n");
  return { add: [newPart("node", { id, shape, ...wholeBox(box), slant, lean, text })], remove: covered.map(({ key }) => key) };
}

export function labelAsNode(figure, label, id) {
  const [node] = nodeAdded(figure, id, "text", label).add;
  return { remove: [label.key], add: [{ ...node, text: label.text, text_colour: label.text_colour, text_doubtful: label.text_doubtful }] };
}

export function nodeAsLabel(figure, node) {
  const { text, text_colour, text_doubtful } = node;
  return { ...removed(figure, [node]), add: [newPart("label", { ...wholeBox(readBox(node.text_box) ?? node), text, text_colour, text_doubtful })] };
}

export const nearestEdge = (figure, box) => least(figure.edges, (edge) => distanceToLine(centreOf(box), courseOf(edge, figure)));

/** The label's text goes to a node or an edge, after any that it has. */
export function labelGivenTo(label, part) {
  const values = part.text ? { text: `${part.text}\n${label.text}` } : { text: label.text, text_box: writtenBox(label) };
  return { ...setting(part, values), remove: label.key ? [label.key] : [] };
}

/** Text that was typed is not doubtful, and text that was deleted leaves no slot. */
export function retyped(part, field, text) {
  const slot = !text && part.kind !== "label" && { [`${field}_box`]: "" };
  return setting(part, { [field]: text, text_doubtful: false, ...slot });
}

export const accepted = (part) => setting(part, Object.fromEntries(Object.keys(part).filter(isDoubt).map((name) => [name, false])));

/** Puts a kind of head, or none, at one end. A lone arrowhead at the source turns the edge round. */
export function withHead(figure, edge, end, kind) {
  const heads = headsOf(edge).with(end, kind);
  const isArrowhead = heads.map((head) => language.arrowheads.includes(head));
  if (isArrowhead[0] && !isArrowhead[1]) {
    return joined(reversed(figure, edge), setting(edge, { arrow: true, two_way: false, head: heads[0], tail: heads[1] }));
  }
  return setting(edge, { arrow: isArrowhead[1], two_way: isArrowhead[0], [end ? "head" : "tail"]: kind });
}

/** Sets any argument. What depends on it is kept in step: a node's edges, and an edge's points. */
export function withArgument(figure, part, name, value) {
  if (SIDES.includes(name)) {
    const box = { ...part, [name]: value };
    return joined(box.x1 < box.x2 && box.y1 < box.y2 ? placed(figure, [[part, box]]) : {}, setting(part, { [name]: value }));
  }
  if (TEXTS.includes(name)) return retyped(part, name, value);
  if (name === "route") return rerouted(figure, part, value);
  if (fieldOf(part.kind, name).kind === "reference") return reconnected(figure, part, Number(name === "target"), figure.node(value));
  if (name !== "id") return setting(part, { [name]: value });
  const renamed = (edge) => Object.fromEntries(["source", "target"].filter((end) => edge[end] === part.id).map((end) => [end, value]));
  return joined(setting(part, { id: value }), ...figure.edgesAt(part).map((edge) => setting(edge, renamed(edge))));
}

/** Copies of another figure's parts, moved by a step. They get new ids, and keep no pinned name. */
export function pasted(copied, nextId, step) {
  const ids = new Map(copied.nodes.map((node) => [node.id, nextId()]));
  const parts = [...copied.with(moved(copied, [...copied.parts.values()], step)).parts.values()];
  const renamed = (part) => (part.kind === "node" ? { id: ids.get(part.id), name: "" } : part.kind === "edge" && { source: ids.get(part.source) ?? null, target: ids.get(part.target) ?? null });
  return { add: parts.map((part) => ({ ...part, ...renamed(part) })) };
}
