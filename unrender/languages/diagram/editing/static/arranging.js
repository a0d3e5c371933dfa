// Lines up nodes and labels. In a slanted picture, rows and columns run along the slant of the nodes.

import { placed } from "./edits.js";
import { boxAround, boxAt, centreOf, cornersOf, cross, heightOf, least, median, plus, point, scaled, shifted, widthOf } from "./geometry.js";
import { axesOf, frameOf } from "./outlines.js";

const stopsOf = (box, axis) => [(box[`${axis}1`] + box[`${axis}2`]) / 2, box[`${axis}1`], box[`${axis}2`]];
const STOPS = { middle: 0, start: 1, end: 2 };

/** The straight page that these parts lie on: `boxOf` gives a part's box there, and `toPicture` leads back. */
function pageOf(parts) {
  const [across, down] = axesOf({ slant: median(parts.map(({ slant = 0 }) => slant)), lean: median(parts.map(({ lean = 0 }) => lean)) });
  const toPage = (spot) => scaled(point(cross(spot, down), cross(across, spot)), 1 / cross(across, down));
  const boxOf = (part) => {
    const { w, h } = part.kind === "node" ? frameOf(part) : { w: widthOf(part) / 2, h: heightOf(part) / 2 };
    return boxAt(toPage(centreOf(part)), 2 * w, 2 * h);
  };
  return { toPage, boxOf, toPicture: ({ x, y }) => plus(scaled(across, x), scaled(down, y)) };
}

/** Gives a function that draws a step of `held` toward the middles and sides of the others, and gives lines that show them. */
export function snapping(held, others) {
  const { toPage, boxOf, toPicture } = pageOf([held]);
  const boxes = others.map(boxOf);
  return (step, reach) => {
    let box = shifted(boxOf(held), toPage(step));
    const found = ["x", "y"].flatMap((axis) => {
      const own = stopsOf(box, axis);
      const pulls = boxes.flatMap((other) => stopsOf(other, axis).map((stop, index) => ({ axis, other, stop, by: stop - own[index], isSide: index > 0 })));
      return least(pulls.filter(({ by }) => Math.abs(by) <= reach), ({ by, isSide }) => Math.abs(by) + isSide * reach) ?? [];
    });
    const pull = { x: 0, y: 0, ...Object.fromEntries(found.map(({ axis, by }) => [axis, by])) };
    box = shifted(box, pull);
    const guides = found.map(({ axis, other, stop }) => cornersOf(boxAround([...cornersOf(box), ...cornersOf(other)])).map((end) => toPicture({ ...end, [axis]: stop })));
    return { step: plus(step, toPicture(pull)), guides };
  };
}

function shiftedBy(figure, parts, axis, amountsOf) {
  const { boxOf, toPicture } = pageOf(parts);
  const amounts = amountsOf(parts.map(boxOf));
  const steps = amounts.map((amount) => toPicture({ x: 0, y: 0, [axis]: amount })).map(({ x, y }) => point(Math.round(x), Math.round(y)));
  return placed(figure, parts.map((part, index) => [part, shifted(part, steps[index])]));
}

/** `where` is start, middle or end. */
export function aligned(figure, parts, axis, where) {
  return shiftedBy(figure, parts, axis, (boxes) => {
    const goal = stopsOf(boxAround(boxes.flatMap(cornersOf)), axis)[STOPS[where]];
    return boxes.map((box) => goal - stopsOf(box, axis)[STOPS[where]]);
  });
}

/** Puts equal distances between their centres. */
export function distributed(figure, parts, axis) {
  return shiftedBy(figure, parts, axis, (boxes) => {
    const centres = boxes.map((box) => centreOf(box)[axis]);
    const order = [...centres.keys()].sort((a, b) => centres[a] - centres[b]);
    const [first, last] = [centres[order[0]], centres[order.at(-1)]];
    return centres.map((centre, index) => first + ((last - first) * order.indexOf(index)) / (order.length - 1) - centre);
  });
}

export function sizedAlike(figure, parts) {
  const [width, height] = [widthOf, heightOf].map((side) => median(parts.map(side)));
  return placed(figure, parts.map((part) => [part, boxAt(centreOf(part), width, height)]));
}
