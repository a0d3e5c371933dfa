// The outline of each shape, as outlines.py and perspective.py have it. A shape with no case here is a rectangle.

import { between, centreOf, cross, distance, heading, heightOf, least, legsOf, minus, plus, point, polar, scaled, times, widthOf } from "./geometry.js";

const CORNER_SHARE = 0.25;
const HEADINGS = { up: point(0, -1), right: point(1, 0), down: point(0, 1), left: point(-1, 0) };
const POWERS = { diamond: 4, hexagon: 1.5, ellipse: 2, circled_plus: 2, circled_times: 2 };

const outlines = new WeakMap();
const arc = (from, to, steps) => Array.from({ length: steps + 1 }, (_, step) => polar(Math.PI * (from + ((to - from) * step) / steps)));
const points = (...pairs) => pairs.map((pair) => point(...pair));

export const isElliptical = (node) => POWERS[node.shape] === 2 || (node.shape === "plate" && node.oval);
export const isOutlined = (node) => node.shape !== "text" && node.shape !== "icon";
export const dividersOf = (node) => (node.dividers ? node.dividers.split(" ").map(Number).sort((a, b) => a - b) : []);

/** Where a step to the right and a step down lead, in a slanted picture. */
export function axesOf({ slant = 0, lean = 0 }) {
  return slant || lean ? [slant, slant + lean + 90].map((degrees) => polar((degrees * Math.PI) / 180)) : points([1, 0], [0, 1]);
}

/** Half the width and half the height that the node has on its page, and `place`, which takes an offset to the picture. */
export function frameOf(node) {
  const [across, down] = axesOf(node);
  const power = isElliptical(node) ? 2 : (POWERS[node.shape] ?? 1);
  const [a, b, c, d, width, height] = [across.x, down.x, across.y, down.y, widthOf(node), heightOf(node)].map((value) => Math.abs(value) ** power);
  const sides = [d * width - b * height, a * height - c * width].map((value) => (value / (a * d - b * c)) ** (1 / power));
  const isSound = Math.abs(a * d - b * c) > 0.03 && sides.every((side) => side >= 2);
  const [w, h] = (isSound ? sides : [widthOf(node), heightOf(node)]).map((side) => side / 2);
  return { w, h, place: ({ x, y }) => plus(centreOf(node), plus(scaled(across, x), scaled(down, y))) };
}

/** A closed line. */
export function outlineOf(node) {
  if (!outlines.has(node)) {
    const { w, h, place } = frameOf(node);
    outlines.set(node, closed(offsets(node, w, h)).map(place));
  }
  return outlines.get(node);
}

const closed = (line) => [...line, line[0]];

function offsets(node, w, h) {
  const cut = 2 * CORNER_SHARE * Math.min(w, h);
  if (isElliptical(node)) return arc(0, 2, 64).slice(1).map(({ x, y }) => point(w * x, h * y));
  switch (node.shape) {
    case "diamond":
      return points([0, -h], [w, 0], [0, h], [-w, 0]);
    case "parallelogram":
      return points([1.4 * cut - w, -h], [w, -h], [w - 1.4 * cut, h], [-w, h]);
    case "hexagon":
      return points([cut - w, -h], [w - cut, -h], [w, 0], [w - cut, h], [cut - w, h], [-w, 0]);
    case "triangle":
    case "trapezium": {
      const [along, across] = HEADINGS[node.pointing].x ? [w, h] : [h, w];
      const tip = node.shape === "triangle" ? 0 : Math.max(across - 1.4 * cut, 0.3 * across);
      return points([along, tip], [-along, across], [-along, -across], [along, -tip]).map((corner) => times(corner, HEADINGS[node.pointing]));
    }
    case "note":
      return points([-w, -h], [w - cut, -h], [w, cut - h], [w, h], [-w, h]);
    case "document": {
      const wave = Array.from({ length: 15 }, (_, step) => 1 - step / 7).map((x) => point(w * x, h - (cut / 2) * (1 + Math.sin(0.85 * Math.PI * x))));
      return [...points([-w, -h], [w, -h]), ...wave];
    }
    case "cylinder": {
      const base = arc(0, 1, 16).map(({ x, y }) => point(w * x, h - 0.6 * cut * (1 - y)));
      return [...base, ...base.map((spot) => scaled(spot, -1))];
    }
  }
  if (!node.rounded) return points([-w, -h], [w, -h], [w, h], [-w, h]);
  const radius = node.shape === "box" ? cut : cut / 3;
  return points([1, 1], [-1, 1], [-1, -1], [1, -1]).flatMap(({ x, y }, turn) =>
    arc(turn / 2, (turn + 1) / 2, 5).map((spot) => plus(point(x * (w - radius), y * (h - radius)), scaled(spot, radius))),
  );
}

/** A cylinder's lip, a note's fold, a cross, dividers, a second ring, and the hills of an icon. */
export function innerLinesOf(node) {
  const { w, h, place } = frameOf(node);
  const cut = 2 * CORNER_SHARE * Math.min(w, h);
  const stretched = (line) => line.map(({ x, y }) => point(w * x, h * y));
  const lines = dividersOf(node).filter((y) => node.y1 < y && y < node.y2).map((y) => [-w, w].map((x) => point(x, ((y - centreOf(node).y) * 2 * h) / heightOf(node))));
  if (node.shape === "cylinder") lines.push(arc(0, 1, 16).map(({ x, y }) => point(w * x, 0.6 * cut * (1 + y) - h)));
  if (node.shape === "note") lines.push(points([w - cut, -h], [w - cut, cut - h], [w, cut - h]));
  if (node.shape === "icon") lines.push(stretched(points([-0.7, 0.55], [-0.25, -0.35], [0.1, 0.25], [0.35, -0.05], [0.7, 0.55])));
  const turn = { circled_plus: 0, circled_times: 0.25 }[node.shape];
  if (turn !== undefined) lines.push(...[turn, turn + 0.5].map((from) => stretched(arc(from, from + 1, 1))));
  if (node.style === "double" && isOutlined(node)) lines.push(closed(offsets(node, w - 0.4 * cut, h - 0.4 * cut)));
  return lines.map((line) => line.map(place));
}

/** Where a ray first meets the outline, or null. */
export function firstMeeting(node, from, direction) {
  const meetings = legsOf(outlineOf(node)).flatMap(([a, b]) => {
    const sine = cross(direction, minus(b, a));
    const [reach, share] = [minus(b, a), direction].map((side) => cross(minus(a, from), side) / sine);
    return reach >= 0 && share >= -1e-9 && share <= 1 + 1e-9 ? [between(a, b, share)] : [];
  });
  return least(meetings, (spot) => distance(spot, from)) ?? null;
}

/** Where the ray from the centre toward a point leaves the outline. */
export const borderPoint = (node, toward) => firstMeeting(node, centreOf(node), heading(centreOf(node), toward)) ?? centreOf(node);

export const isInside = (node, spot) => distance(centreOf(node), spot) <= distance(centreOf(node), borderPoint(node, spot));
