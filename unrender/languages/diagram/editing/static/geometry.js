// Points { x, y }, boxes { x1, y1, x2, y2 } and lines, which are lists of points. y runs downward.

import { language } from "./language.js";

export const point = (x, y) => ({ x, y });
export const plus = (a, b) => point(a.x + b.x, a.y + b.y);
export const minus = (a, b) => point(a.x - b.x, a.y - b.y);
export const scaled = (a, factor) => point(a.x * factor, a.y * factor);
export const dot = (a, b) => a.x * b.x + a.y * b.y;
export const cross = (a, b) => a.x * b.y - a.y * b.x;
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
export const between = (a, b, share = 0.5) => plus(a, scaled(minus(b, a), share));
export const polar = (angle) => point(Math.cos(angle), Math.sin(angle));
export const heading = (from, to) => (distance(from, to) ? scaled(minus(to, from), 1 / distance(from, to)) : point(1, 0));
/** The product and the quotient of complex numbers, which turn and scale. */
export const times = (a, b) => point(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
export const over = (a, b) => scaled(point(dot(a, b), cross(b, a)), 1 / (dot(b, b) || 1));
export const clamped = (value, low, high) => Math.min(Math.max(value, low), high);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const least = (items, cost) => items.reduce((best, item) => (best === undefined || cost(item) < cost(best) ? item : best), undefined);

export const widthOf = (box) => box.x2 - box.x1;
export const heightOf = (box) => box.y2 - box.y1;
export const areaOf = (box) => widthOf(box) * heightOf(box);
export const centreOf = (box) => point((box.x1 + box.x2) / 2, (box.y1 + box.y2) / 2);
export const cornersOf = (box) => [point(box.x1, box.y1), point(box.x2, box.y2)];
export const boxAt = ({ x, y }, width, height) => ({ x1: x - width / 2, y1: y - height / 2, x2: x + width / 2, y2: y + height / 2 });
export const grown = (box, by) => ({ x1: box.x1 - by, y1: box.y1 - by, x2: box.x2 + by, y2: box.y2 + by });
export const shifted = (box, { x, y }) => ({ x1: box.x1 + x, y1: box.y1 + y, x2: box.x2 + x, y2: box.y2 + y });
export const holds = (box, { x, y }) => box.x1 <= x && x <= box.x2 && box.y1 <= y && y <= box.y2;
export const encloses = (box, other) => cornersOf(other).every((corner) => holds(box, corner));
export const meets = (a, b) => a.x1 <= b.x2 && b.x1 <= a.x2 && a.y1 <= b.y2 && b.y1 <= a.y2;

export function boxAround(points) {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  return { x1: Math.min(...xs), y1: Math.min(...ys), x2: Math.max(...xs), y2: Math.max(...ys) };
}

export function iou(a, b) {
  const common = meets(a, b) ? (Math.min(a.x2, b.x2) - Math.max(a.x1, b.x1)) * (Math.min(a.y2, b.y2) - Math.max(a.y1, b.y1)) : 0;
  return common && common / (areaOf(a) + areaOf(b) - common);
}

/** Where a point goes when one box becomes another. */
export function carried({ x, y }, from, to) {
  return point(to.x1 + ((x - from.x1) * widthOf(to)) / widthOf(from), to.y1 + ((y - from.y1) * heightOf(to)) / heightOf(from));
}

/** Where two lines meet, each given by a point and a direction. Null if they are nearly parallel. */
export function crossing(a, along, b, other) {
  const sine = cross(along, other);
  return Math.abs(sine) > 0.1 * Math.hypot(along.x, along.y) * Math.hypot(other.x, other.y) ? plus(a, scaled(along, cross(minus(b, a), other) / sine)) : null;
}

export const legsOf = (line) => line.slice(1).map((end, index) => [line[index], end]);
export const lengthOf = (line) => legsOf(line).reduce((sum, [a, b]) => sum + distance(a, b), 0);

export function distanceToLine(spot, line) {
  return Math.min(...legsOf(line).map(([a, b]) => distance(spot, between(a, b, clamped(over(minus(spot, a), minus(b, a)).x, 0, 1)))));
}

/** The point that lies so far along a line. */
export function pointAlong(line, length) {
  for (const [a, b] of legsOf(line)) {
    if (length <= distance(a, b)) return between(a, b, length / (distance(a, b) || 1));
    length -= distance(a, b);
  }
  return line.at(-1);
}

export const middleOf = (line) => pointAlong(line, lengthOf(line) / 2);

// As arguments, these are whole numbers within the grammar's limits.

export const whole = (value) => clamped(Math.round(value), -language.limits.coordinate, language.limits.coordinate - 1) + 0;

export function wholeBox(box) {
  const [x1, y1] = [whole(box.x1), whole(box.y1)];
  return { x1, y1, x2: Math.max(whole(box.x2), x1 + 1), y2: Math.max(whole(box.y2), y1 + 1) };
}

export const readPoints = (text) => (text ? text.split(" ").map((pair) => point(...pair.split(",").map(Number))) : []);
export const readBox = (text) => (text ? boxAround(readPoints(text)) : null);
export const writtenPoints = (points) => (points.length > language.limits.points ? "" : points.map(({ x, y }) => `${whole(x)},${whole(y)}`).join(" "));
export const writtenBox = (box) => (box ? writtenPoints(cornersOf(wholeBox(box))) : "");
