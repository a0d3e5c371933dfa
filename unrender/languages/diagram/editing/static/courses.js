// The line that an edge takes, and how it follows when its nodes move or its handles are dragged.

import { between, carried, centreOf, cross, crossing, distance, distanceToLine, dot, heading, heightOf, holds, lengthOf, minus, over, plus, point, pointAlong, polar, readPoints, scaled, times, widthOf } from "./geometry.js";
import { axesOf, borderPoint, firstMeeting, outlineOf } from "./outlines.js";

const CURVE_STEPS = 12;

/** The ways round other nodes that the server has found, by `detourKey`. */
export const detours = new Map();
export const detourKey = (ends) => JSON.stringify(ends.map((node) => node && [node.x1, node.y1, node.x2, node.y2]));

const gapTo = (node, spot) => (node ? distanceToLine(spot, outlineOf(node)) : 0);
const shorterSide = (node) => Math.min(widthOf(node), heightOf(node));

/** From its source to its target. As in the exports, its points are turned round or brought back if the text has left them behind. */
export function courseOf(edge, figure) {
  const ends = figure.endsOf(edge);
  const points = readPoints(edge.points);
  if (!points.length) return usualCourse(edge.route, ends);
  const gaps = (line) => [gapTo(ends[0], line[0]), gapTo(ends[1], line.at(-1))];
  const [forth, back] = [gaps(points), gaps(points.toReversed())];
  const isBackward = 2 * (back[0] + back[1]) < forth[0] + forth[1];
  if (isBackward) points.reverse();
  const strays = (isBackward ? back : forth).map((gap) => gap > figure.unit);
  if (!strays.includes(true)) return points;
  const tips = [points[0], points.at(-1)];
  const before = ends.map((node, end) => (strays[end] ? { ...node, ...boxTouching(node, tips[end], tips[1 - end]) } : node));
  return refitted(points, edge.route, before, ends) ?? usualCourse(edge.route, ends);
}

/** Where the node would stand if the line ended on it. */
function boxTouching(node, tip, other) {
  const { x, y } = minus(tip, borderPoint(node, plus(centreOf(node), minus(other, tip))));
  return { x1: node.x1 + x, y1: node.y1 + y, x2: node.x2 + x, y2: node.y2 + y };
}

export function usualCourse(route, [source, target]) {
  if (!source || !target) {
    const [node, side] = source ? [source, point(1, 0)] : [target, point(-1, 0)];
    const foot = borderPoint(node, plus(centreOf(node), side));
    const line = [foot, plus(foot, scaled(side, 0.7 * shorterSide(node)))];
    return source ? line : line.reverse();
  }
  if (source.id === target.id) return loop(source, point(0, -1));
  const [start, end] = [centreOf(source), centreOf(target)];
  if (route === "bent") return arcThrough(source, target, plus(between(start, end), times(minus(end, start), point(0, -0.16))));
  if (route === "elbowed") {
    const corner = crossing(start, axesOf(source)[1], end, axesOf(target)[0]) ?? start;
    const simple = holds(source, corner) || holds(target, corner) ? null : [borderPoint(source, corner), corner, borderPoint(target, corner)];
    const found = detours.get(detourKey([source, target])) ?? simple;
    if (found) return found;
  }
  return [borderPoint(source, end), borderPoint(target, start)];
}

function bezier(...controls) {
  const at = (line, share) => (line.length > 1 ? at(line.slice(1).map((end, index) => between(line[index], end, share)), share) : line[0]);
  return Array.from({ length: CURVE_STEPS + 1 }, (_, step) => at(controls, step / CURVE_STEPS));
}

/** A loop on the side that a direction of length 1 points to. */
export function loop(node, side, height = 0.6 * shorterSide(node)) {
  const centre = centreOf(node);
  const spread = Math.atan2(0.24 * shorterSide(node), 0.9 * distance(centre, borderPoint(node, plus(centre, side))));
  const [tail, head] = [-spread, spread].map((turn) => borderPoint(node, plus(centre, times(side, polar(turn)))));
  const [out, back] = [-0.6, 0.6].map((splay) => scaled(times(side, point(1, splay)), 1.33 * height));
  return bezier(tail, plus(tail, out), plus(head, back), head);
}

/** A curve between two nodes, with its middle at a point. */
export function arcThrough(source, target, middle) {
  let control = middle;
  let ends;
  for (let round = 0; round < 3; round++) {
    ends = [source, target].map((node) => borderPoint(node, control));
    control = minus(scaled(middle, 2), between(...ends));
  }
  return bezier(ends[0], control, ends[1]);
}

/** The line, after its two nodes have changed from `before` to `after`. Null if nothing like it joins them. */
export function refitted(line, route, before, after) {
  const tips = [line[0], line.at(-1)];
  const moved = tips.map((tip, end) => (before[end] ? carried(tip, before[end], after[end]) : null));
  const steps = moved.flatMap((tip, end) => (tip ? [minus(tip, tips[end])] : []));
  if (distance(steps[0], steps.at(-1)) < 0.01) return line.map((spot) => plus(spot, steps[0]));
  if (after[0].id === after[1].id) return stretched(line, moved);
  if (route === "elbowed" && line.length > 2) {
    const half = before[0] === after[0] ? line : withFirstLegAt(line, moved[0], after[0]);
    return half && before[1] !== after[1] ? withFirstLegAt(half.toReversed(), moved[1], after[1])?.reverse() : half;
  }
  const [old, now] = [before, after].map(([source, target]) => heading(centreOf(source), centreOf(target)));
  const onOutline = (end) => {
    const [offset, centre] = [minus(tips[end], centreOf(before[end])), centreOf(after[end])];
    if (route === "bent") return borderPoint(after[end], plus(centre, times(offset, over(now, old))));
    const aside = plus(centre, times(now, point(0, cross(old, offset)))); // edges that ran side by side still do
    const inward = scaled(now, end ? 1 : -1);
    const outside = minus(aside, scaled(inward, widthOf(after[end]) + heightOf(after[end])));
    return firstMeeting(after[end], outside, inward) ?? borderPoint(after[end], centreOf(after[1 - end]));
  };
  const newTips = [0, 1].map(onOutline);
  return route === "bent" ? stretched(line, newTips) : newTips;
}

/** The line turned and scaled, so that it has these ends. */
export function stretched(line, [tail, head]) {
  if (!distance(line[0], line.at(-1))) return line.map((spot) => plus(tail, minus(spot, line[0])));
  const turn = over(minus(head, tail), minus(line.at(-1), line[0]));
  return line.map((spot) => plus(tail, times(minus(spot, line[0]), turn)));
}

/** Every leg keeps its direction, so this also holds in a slanted picture. */
function withFirstLegAt([tip, corner, next, ...rest], spot, node) {
  const newCorner = crossing(spot, minus(corner, tip), corner, minus(next, corner));
  if (!newCorner || holds(node, newCorner)) return null;
  return [footOn(node, newCorner, heading(corner, tip)) ?? spot, newCorner, next, ...rest];
}

/** Where the line through a corner meets a node, whichever way along it the node lies. */
function footOn(node, corner, along) {
  return firstMeeting(node, corner, scaled(along, Math.sign(dot(minus(centreOf(node), corner), along)) || 1));
}

/** An elbowed line with one leg moved sideways, through a point. An outer leg that leaves its node gains one more. */
export function withLegThrough(line, index, spot, ends) {
  const along = heading(line[index], line[index + 1]);
  const projected = (other) => plus(spot, scaled(along, dot(minus(other, spot), along)));
  const cornerAt = (corner, neighbour) => (neighbour && crossing(spot, along, corner, minus(neighbour, corner))) ?? projected(corner);
  const corners = [cornerAt(line[index], line[index - 1]), cornerAt(line[index + 1], line[index + 2])];
  const joined = (end) => {
    const [node, isOuter] = [ends[end], end ? index === line.length - 2 : index === 0];
    if (!node || !isOuter) return [corners[end]];
    const [foot, beside] = [footOn(node, corners[1 - end], along), projected(centreOf(node))];
    return foot ? [foot] : [borderPoint(node, beside), beside];
  };
  const result = [...line.slice(0, index), ...joined(0), ...joined(1).reverse(), ...line.slice(index + 2)];
  return withoutCornersIn(withoutCornersIn(result, ends[0]).reverse(), ends[1]).reverse();
}

/** The first leg starts where it leaves the node, and goes if it does not. */
function withoutCornersIn(line, node) {
  if (!node || line.length < 3) return line;
  const [tip, corner, ...rest] = holds(node, line[1]) ? line.slice(1) : line;
  return [footOn(node, corner, heading(corner, tip)) ?? tip, corner, ...rest];
}

/** A curve that is pulled at its middle, and less toward its ends. */
export function pulled(line, step) {
  const shares = Array.from({ length: CURVE_STEPS + 1 }, (_, index) => index / CURVE_STEPS);
  return shares.map((share) => plus(pointAlong(line, share * lengthOf(line)), scaled(step, Math.sin(Math.PI * share))));
}
