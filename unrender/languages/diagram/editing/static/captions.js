// Where a part's texts stand, and how large they are.

import { courseOf } from "./courses.js";
import { boxAround, boxAt, centreOf, clamped, cornersOf, heading, heightOf, holds, lengthOf, plus, point, pointAlong, readBox, scaled, times, widthOf } from "./geometry.js";
import { TEXTS } from "./language.js";
import { dividersOf, frameOf, isElliptical } from "./outlines.js";

export const LINE_HEIGHT = 1.2;
const MIN_SHRINK = 0.6;

/** Pictures of the lines that hold mathematics, with their sizes in ems. See formulas.js. */
export const formulas = new Map();

const emsOf = (line) => formulas.get(line)?.width ?? [...line].reduce((sum, sign) => sum + (/[ iljtf.,:;|()'!]/.test(sign) ? 0.3 : /[A-Zmw]/.test(sign) ? 0.72 : sign > "\u2e7f" ? 1 : 0.56), 0);

/** Each has its `field`, `lines`, `size` and `box`. One with no lines is a slot for text that was not read. */
export function captionsOf(part, figure) {
  if (part.kind === "node" && part.dividers && part.text) return compartments(part, figure);
  const has = (field) => part[field] || part[`${field}_box`] || (part.kind === "label" && field === "text");
  return TEXTS.filter(has).map((field) => captionOf(part, field, figure));
}

export function captionOf(part, field, figure) {
  const lines = part[field] ? part[field].split("\n") : [];
  const stored = part.kind === "label" ? part : readBox(part[`${field}_box`]);
  if (!lines.length && stored) return { field, lines, size: figure.fontSize, box: boxAround(cornersOf(stored)), isFree: isFree(part, stored) };
  if (!isFree(part, stored)) {
    const { w, h } = frameOf(part);
    const room = part.shape === "text" ? 2.3 : part.shape === "diamond" || part.shape === "triangle" ? 1.4 : isElliptical(part) ? 1.7 : 1.85;
    return fitted(field, lines, centreOf(part), room * w, room * h, figure);
  }
  const caption = fitted(field, lines, point(0, 0), stored ? 1.3 * widthOf(stored) : Infinity, stored && lines.length > 1 ? 1.1 * heightOf(stored) : Infinity, figure);
  const [width, height] = [widthOf(caption.box), heightOf(caption.box)];
  return { ...caption, box: boxAt(stored ? centreOf(stored) : usualPlace(part, field, width, height, figure), width, height), isFree: true };
}

/** Whether the text stands where it is put, and not in the middle of its node. */
function isFree(part, stored) {
  if (part.kind !== "node" || part.shape === "plate") return true;
  return stored ? !holds(part, centreOf(stored)) : part.shape === "icon";
}

function fitted(field, lines, centre, width, height, { fontSize }) {
  const [ems, rows] = [Math.max(1, ...lines.map(emsOf)), LINE_HEIGHT * Math.max(lines.length, 1)];
  const size = clamped(Math.min(width / ems, height / rows), MIN_SHRINK * fontSize, fontSize);
  return { field, lines, size, box: boxAt(centre, ems * size, rows * size) };
}

function usualPlace(part, field, width, height, figure) {
  const gap = 0.3 * figure.fontSize;
  if (part.kind === "node") return part.shape === "plate" ? point(part.x1 + gap + width / 2, part.y1 + gap + height / 2) : point(centreOf(part).x, part.y2 + gap + height / 2);
  const course = courseOf(part, figure);
  const length = lengthOf(course);
  const inset = Math.min(1.5 * figure.fontSize, length / 4);
  const along = { text: length / 2, tail_text: inset, head_text: length - inset }[field];
  let side = times(heading(pointAlong(course, Math.max(along - 1, 0)), pointAlong(course, along + 1)), point(0, -1));
  const spot = pointAlong(course, along);
  if (course.length > 2 && part.route !== "elbowed") side = heading(centreOf(boxAround([course[0], course.at(-1)])), spot);
  else if (side.y - 0.5 * side.x > 0) side = scaled(side, -1);
  return plus(spot, scaled(side, gap + (Math.abs(side.x) * width + Math.abs(side.y) * height) / 2));
}

/** The first is centred, and the others start at the left. An empty line parts their texts. */
function compartments(node, figure) {
  const bounds = [node.y1, ...dividersOf(node), node.y2];
  const texts = node.text.split("\n\n");
  texts.push(texts.splice(bounds.length - 2).join("\n"));
  const width = 1.85 * frameOf(node).w;
  return texts.flatMap((text, index) => {
    if (!text) return [];
    const centre = point(centreOf(node).x, (bounds[index] + bounds[index + 1]) / 2);
    const caption = fitted("text", text.split("\n"), centre, width, bounds[index + 1] - bounds[index], figure);
    return [index ? { ...caption, box: boxAt(centre, width, heightOf(caption.box)), isFlushLeft: true } : caption];
  });
}

export function boundsOf(part, figure) {
  const own = part.kind === "edge" ? courseOf(part, figure) : cornersOf(part);
  return boxAround([...own, ...captionsOf(part, figure).flatMap(({ box }) => cornersOf(box))]);
}
