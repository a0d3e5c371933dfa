// What lies under the pointer. `reach` is how far from a line a press may be.

import { captionsOf } from "./captions.js";
import { courseOf } from "./courses.js";
import { areaOf, boxAround, distanceToLine, encloses, grown, holds, least } from "./geometry.js";
import { isInside, outlineOf } from "./outlines.js";

const shapes = new WeakMap();

function shapesOf(figure) {
  if (!shapes.has(figure)) {
    const captions = [...figure.parts.values()].flatMap((part) => captionsOf(part, figure).filter(({ isFree }) => isFree).map((caption) => ({ part, caption })));
    const courses = figure.edges.map((part) => ({ part, line: courseOf(part, figure) })).map((course) => ({ ...course, box: boxAround(course.line) }));
    shapes.set(figure, { captions, courses });
  }
  return shapes.get(figure);
}

/** For when the figure is drawn anew, though its text is the same. */
export const forgetShapes = (figure) => shapes.delete(figure);

/** Gives the `part`, with its `caption` if that is what was hit, or null. A plate is hit only by its border. */
export function pick(figure, spot, reach) {
  const { captions, courses } = shapesOf(figure);
  const near = courses.filter(({ box }) => holds(grown(box, reach), spot)).map(({ part, line }) => ({ part, gap: distanceToLine(spot, line) }));
  const edge = least(near.filter(({ gap }) => gap <= reach), ({ gap }) => gap);
  const node = nodeAt(figure, spot, 0, false);
  const text = least(captions.filter(({ caption }) => holds(grown(caption.box, reach / 3), spot)), ({ caption }) => areaOf(caption.box));
  if (text && !(edge?.gap < reach / 3) && !(node && areaOf(node) < areaOf(text.caption.box))) return text;
  const part = node ?? edge?.part ?? nodeAt(figure, spot, reach) ?? figure.labels.find((label) => holds(label, spot));
  return part ? { part } : null;
}

export function nodeAt(figure, spot, reach, takesPlates = true) {
  const isHit = (node) => (node.shape !== "plate" && isInside(node, spot)) || ((takesPlates || node.shape !== "plate") && distanceToLine(spot, outlineOf(node)) <= reach);
  return least(figure.nodes.filter((node) => holds(grown(node, reach), spot) && isHit(node)), areaOf) ?? null;
}

export function partsWithin(figure, box) {
  const edges = shapesOf(figure).courses.filter((course) => encloses(box, course.box)).map(({ part }) => part);
  return [...[...figure.nodes, ...figure.labels].filter((part) => encloses(box, part)), ...edges];
}
