// The handles of what is selected or pointed at. Each has its `kind`, `part` and `spot`.

import { svg } from "../static/dom.js";
import { courseOf } from "./courses.js";
import { between, centreOf, distance, heightOf, legsOf, middleOf, plus, point, scaled, widthOf } from "./geometry.js";
import { axesOf, borderPoint, dividersOf } from "./outlines.js";

const isCoarse = matchMedia("(pointer: coarse)").matches;
/** Screen pixels. */
const RADIUS = isCoarse ? 7 : 4.5;
export const PORT_GAP = isCoarse ? 26 : 15;
const ROOM = 9 * RADIUS;
const CURSORS = ["nwse-resize", "nesw-resize"];

export function handlesOf(editor, figure, hovered, scale) {
  if (editor.isLocked || editor.tool !== "select") return [];
  const only = editor.selection.length === 1 ? figure.parts.get(editor.selection[0]) : null;
  const nodes = [...new Set([only, figure.parts.get(hovered)])].filter((part) => part?.kind === "node");
  const own = !only ? [] : only.kind === "edge" ? edgeHandles(only, figure, scale) : boxHandles(only, scale);
  return [...own, ...nodes.flatMap((node) => ports(node, scale))];
}

/** An edge is drawn by dragging from one of these. */
function ports(part, scale) {
  return axesOf(part).flatMap((axis) => [axis, scaled(axis, -1)]).map((way) => {
    const spot = plus(borderPoint(part, plus(centreOf(part), way)), scaled(way, PORT_GAP / scale));
    return { kind: "port", part, spot, cursor: "crosshair" };
  });
}

/** They stand clear of a small box, which could not be moved otherwise. */
function boxHandles(part, scale) {
  const margin = Math.min(widthOf(part), heightOf(part)) * scale < ROOM ? RADIUS / scale : 0;
  const xs = { x1: part.x1 - margin, x2: part.x2 + margin };
  const ys = { y1: part.y1 - margin, y2: part.y2 + margin };
  const corners = Object.keys(xs).flatMap((x) => Object.keys(ys).map((y) => ({ sides: [x, y], spot: point(xs[x], ys[y]), cursor: CURSORS[Number(x[1] !== y[1])] })));
  const dividers = dividersOf(part).map((y, index) => ({ kind: "divider", index, spot: point(part.x1 + widthOf(part) / 4, y), cursor: "ns-resize" }));
  return [...corners, ...dividers].map((handle) => ({ kind: "corner", part, ...handle }));
}

function edgeHandles(part, figure, scale) {
  const course = courseOf(part, figure);
  const ends = [course[0], course.at(-1)].map((spot, end) => ({ kind: "end", end, spot }));
  const legs = legsOf(course).flatMap(([a, b], index) => (distance(a, b) * scale > ROOM / 2 ? [{ kind: "leg", index, spot: between(a, b) }] : []));
  const middle = part.route === "elbowed" ? legs : distance(middleOf(course), course[0]) * scale > ROOM / 4 ? [{ kind: "bend", spot: middleOf(course) }] : [];
  return [...ends, ...middle].map((handle) => ({ part, cursor: "move", ...handle }));
}

export function handleMark({ kind, spot }, scale) {
  const side = (2 * RADIUS * (kind === "corner" ? 0.9 : 1)) / scale;
  const rx = side * (kind === "corner" || kind === "divider" || kind === "leg" ? 0.22 : 0.5);
  return svg("rect", { class: `handle ${kind}`, x: spot.x - side / 2, y: spot.y - side / 2, width: side, height: side, rx });
}
