// Compares another reading with the one that was found, and carries what differs over to the edited figure.

import { courseOf, refitted } from "./courses.js";
import { joined, placed, removed } from "./edits.js";
import { Figure, idSource } from "./figure.js";
import { distance, iou, middleOf, writtenPoints } from "./geometry.js";
import { fieldsOf, headsOf, isDoubt } from "./language.js";
import { callOf, rewritten } from "./rewriting.js";

const MIN_IOU = 0.4;
const SAME_BOX_IOU = 0.7;
const GROUPS = {
  box: ["x1", "y1", "x2", "y2", "slant", "lean"],
  ends: ["source", "target", "route", "points", "arrow", "two_way", "head", "tail"],
  text: ["text", "text_box", "text_doubtful"],
  head_text: ["head_text", "head_text_box"],
  tail_text: ["tail_text", "tail_text_box"],
};

/** The arguments that are taken together, by the name of their group. */
function groupsOf(kind) {
  const groups = new Map();
  for (const { name } of fieldsOf(kind).filter(({ name }) => name !== "id")) {
    const group = Object.keys(GROUPS).find((key) => GROUPS[key].includes(name)) ?? name;
    groups.set(group, [...(groups.get(group) ?? []), name]);
  }
  return groups;
}

/** A map from parts of the first list to parts of the second, the cheapest pairs first. A cost of null rules one out. */
function paired(first, second, costOf) {
  const options = first.flatMap((a) => second.flatMap((b) => (costOf(a, b) === null ? [] : [{ a, b, cost: costOf(a, b) }])));
  const [pairs, taken] = [new Map(), new Set()];
  for (const { a, b } of options.sort((one, other) => one.cost - other.cost)) if (!pairs.has(a) && !taken.has(b)) pairs.set(a, b) && taken.add(b);
  return pairs;
}

const boxCost = (a, b) => (iou(a, b) >= MIN_IOU && (a.shape === "plate") === (b.shape === "plate") ? -iou(a, b) : null);

/** Pairs the parts of two figures whose nodes have the same ids. An edge that has changed one end is still that edge. */
function counterparts(first, second) {
  const middles = new Map([first, second].flatMap((figure) => figure.edges.map((edge) => [edge, middleOf(courseOf(edge, figure))])));
  const edgeCost = (a, b) => {
    if ((a.source === b.source && a.target === b.target) || (a.source === b.target && a.target === b.source)) return distance(middles.get(a), middles.get(b));
    const sharesEnd = a.source === b.source || a.source === b.target || a.target === b.source || a.target === b.target;
    const isKnown = [b.source, b.target].every((id) => id === null || first.node(id));
    return sharesEnd && isKnown && distance(middles.get(a), middles.get(b)) < 0.5 * first.unit ? 1e6 + distance(middles.get(a), middles.get(b)) : null;
  };
  const nodes = first.nodes.flatMap((node) => (second.node(node.id) ? [[node, second.node(node.id)]] : []));
  const labelCost = (a, b) => boxCost(a, b) ?? (a.text && a.text === b.text ? 1 - iou(a, b) : null);
  return new Map([...nodes, ...paired(first.edges, second.edges, edgeCost), ...paired(first.labels, second.labels, labelCost)]);
}

/** The figure with other ids for its nodes. */
function renumbered(figure, idOf) {
  const ids = new Map(figure.nodes.map((node) => [node.id, idOf(node)]));
  const renamed = (part) => (part.kind === "node" ? { id: ids.get(part.id) } : { source: ids.get(part.source) ?? null, target: ids.get(part.target) ?? null });
  return Figure.of([...figure.parts.values()].map((part) => callOf({ ...part, ...renamed(part) })).join("\n"));
}

/** The found figure with the ids that the user has given to its nodes since. */
function withPresentIds(found, current) {
  const pairs = paired(found.nodes.filter(({ id }) => !current.node(id)), current.nodes.filter(({ id }) => !found.node(id)), (a, b) => (iou(a, b) > 0.9 ? -iou(a, b) : null));
  return pairs.size ? renumbered(found, (node) => (pairs.get(node) ?? node).id) : found;
}

/** The other reading, with the ids of the found nodes, or else of those that the user added, or else new ones. */
function withIdsOf(other, found, current) {
  const pairs = paired(other.nodes, [...found.nodes, ...current.nodes.filter(({ id }) => !found.node(id))], boxCost);
  const nextId = idSource(found, current);
  return renumbered(other, (node) => pairs.get(node)?.id ?? nextId());
}

/** What a group of arguments looks like, without what a reader would not notice. */
function lookOf(part, group) {
  if (group === "rounded") return Boolean(part.rounded);
  if (group === "dividers") return part.dividers.split(" ").filter(Boolean).length;
  if (group !== "ends") return isDoubt(group) ? null : part[group];
  const ends = [part.source, part.target].map((id, end) => JSON.stringify([id, headsOf(part)[end]]));
  return [part.route, ...ends.sort()].join();
}

const looksAlike = (a, b, group) => (group === "box" ? iou(a, b) >= SAME_BOX_IOU : lookOf(a, group) === lookOf(b, group));
const valuesOf = (part, names) => Object.fromEntries(names.map((name) => [name, part[name]]));
const areEqual = (a, b, names) => names.every((name) => a[name] === b[name]);

class Comparison {
  constructor(found, other, current) {
    this.current = current;
    this.found = withPresentIds(found, current);
    this.other = withIdsOf(other, this.found, current);
    [this.theirs, this.mine] = [this.other, current].map((figure) => counterparts(this.found, figure));
    const [theirs, mine] = [this.theirs, this.mine].map((pairs) => new Set(pairs.values()));
    const present = counterparts(this.other, current);
    this.added = [...this.other.parts.values()].filter((part) => !theirs.has(part) && (!present.has(part) || (part.kind !== "node" && mine.has(present.get(part)))));
    this.lost = [...this.mine].filter(([part]) => !this.theirs.has(part));
    this.kept = [...this.mine].filter(([part]) => this.theirs.has(part)).map(([part, now]) => [part, now, this.theirs.get(part)]);
  }

  /** Whether the edge's nodes are in the figure, or among those that come with it. */
  canJoin(part, coming = []) {
    return part.kind !== "edge" || [part.source, part.target].every((id) => id === null || this.current.node(id) || coming.some((node) => node.id === id));
  }

  /** A part of the other reading. An edge follows the nodes that the user has moved. */
  fitted(part) {
    if (part.kind !== "edge" || !part.points) return part;
    const before = this.other.endsOf(part);
    const after = before.map((node) => (node && this.current.node(node.id) && iou(node, this.current.node(node.id)) < SAME_BOX_IOU ? this.current.node(node.id) : node));
    return before.every((node, end) => node === after[end]) ? part : { ...part, points: writtenPoints(refitted(courseOf(part, this.other), part.route, before, after) ?? []) };
  }
}

/** Each has the part `before` and `after` it, the `group` of arguments if both are there, and the `edit`. The user's own choices are left alone. */
export function differencesOf(found, other, current) {
  const comparison = new Comparison(found, other, current);
  const additions = comparison.added.filter((part) => comparison.canJoin(part)).map((part) => {
    const edges = part.kind === "node" ? comparison.other.edgesAt(part).filter((edge) => comparison.added.includes(edge) && comparison.canJoin(edge, [part])) : [];
    return { after: comparison.fitted(part), edit: { add: [part, ...edges].map((added) => comparison.fitted(added)) } };
  });
  const lost = comparison.lost.filter(([part, now]) => !isEdited(part, now, looksAlike)).map(([, now]) => now);
  const removals = lost.filter((part) => part.kind !== "edge" || !current.endsOf(part).some((node) => lost.includes(node)));
  const changes = comparison.kept.flatMap(([part, now, theirs]) =>
    [...groupsOf(part.kind)].flatMap(([group, names]) => {
      if (looksAlike(part, theirs, group) || !looksAlike(part, now, group) || !comparison.canJoin(theirs)) return [];
      const values = valuesOf(comparison.fitted(theirs), names);
      return [{ before: now, after: { ...now, ...values }, group, edit: group === "box" ? placed(current, [[now, theirs]]) : { set: new Map([[now.key, values]]) } }];
    }),
  );
  return [...changes, ...additions, ...removals.map((before) => ({ before, edit: removed(current, [before]) }))];
}

const isEdited = (part, now, isAlike) => [...groupsOf(part.kind).keys()].some((group) => !isAlike(part, now, group));

/** Takes all that a new reading brings, but for what the user has changed. Gives that reading with the figure's ids, too. */
export function merged(found, next, current) {
  const comparison = new Comparison(found, next, current);
  const gone = new Set(comparison.lost.filter(([part, now]) => !isEdited(part, now, looksAlike)).map(([, now]) => now));
  const remove = [...gone].filter((part) => part.kind !== "node" || current.edgesAt(part).every((edge) => gone.has(edge))).map(({ key }) => key);
  const changes = comparison.kept.filter(([, , theirs]) => comparison.canJoin(theirs)).flatMap(([part, now, theirs]) => {
    const untouched = [...groupsOf(part.kind).values()].filter((names) => areEqual(part, now, names));
    return { set: new Map([[now.key, valuesOf(comparison.fitted(theirs), untouched.flat())]]) };
  });
  const nodes = comparison.added.filter((part) => part.kind === "node");
  const add = comparison.added.filter((part) => comparison.canJoin(part, nodes)).map((part) => comparison.fitted(part));
  return { found: comparison.other.text, text: rewritten(current, joined({ remove, add }, ...changes)) };
}
