// What each kind of drag does. A drag is a function from the pointer's spot and event to what would happen if it
// ended there: an `edit` with its `label`, and `extras` to show meanwhile.

import { svg } from "../static/dom.js";
import { snapping } from "./arranging.js";
import { arcThrough, courseOf, loop, pulled, usualCourse, withLegThrough } from "./courses.js";
import { pathOf, rectangleOf, traceOf } from "./drawing.js";
import { captionMoved, joined, labelAsNode, movable, moved, newEdge, nodeAdded, placed, reconnected, reshaped, withArgument } from "./edits.js";
import { newPart } from "./figure.js";
import { boxAround, centreOf, clamped, distance, distanceToLine, grown, heading, heightOf, holds, least, minus, plus, point, whole, wholeBox, widthOf } from "./geometry.js";
import { borderPoint, dividersOf } from "./outlines.js";
import { nodeAt, partsWithin } from "./picking.js";

/** `from` is where the press was, and `reach` the length on the picture of a few screen pixels. */
export class Drags {
  constructor(editor, from, reach) {
    Object.assign(this, { editor, figure: editor.figure, from, reach });
  }

  /** Shift keeps to one axis, and Alt does not snap. */
  moving(held, parts) {
    const { figure, editor } = this;
    const carried = new Set(movable(figure, parts));
    const snapped = snapping(held, figure.nodes.filter((node) => !carried.has(node)));
    return (spot, event) => {
      let [step, guides] = [minus(spot, this.from), []];
      if (editor.snaps && !event.altKey) ({ step, guides } = snapped(step, 0.8 * this.reach));
      if (event.shiftKey) [step, guides] = [Math.abs(step.x) > Math.abs(step.y) ? point(step.x, 0) : point(0, step.y), []];
      return { edit: moved(figure, parts, step), label: "moving", extras: guides.map((line) => svg("path", { class: "guide", d: pathOf(line) })) };
    };
  }

  movingCaption(part, field) {
    return (spot) => ({ edit: captionMoved(this.figure, part, field, minus(spot, this.from)), label: "moving text" });
  }

  selecting(kept) {
    return (spot) => {
      const box = boxAround([this.from, spot]);
      return { selection: [...kept, ...partsWithin(this.figure, box)], extras: [rectangleOf(box, { class: "marquee" })] };
    };
  }

  /** Shift keeps the proportions. */
  corner({ part, sides: [x, y] }) {
    const fixed = point(part[x === "x1" ? "x2" : "x1"], part[y === "y1" ? "y2" : "y1"]);
    return (spot, event) => {
      const corner = plus(point(part[x], part[y]), minus(spot, this.from));
      if (event.shiftKey) corner.y = fixed.y + (Math.sign(corner.y - fixed.y) * Math.abs(corner.x - fixed.x) * heightOf(part)) / widthOf(part);
      return { edit: placed(this.figure, [[part, boxAround([fixed, corner])]]), label: "resizing" };
    };
  }

  divider({ part, index }) {
    return ({ y }) => {
      const dividers = dividersOf(part).with(index, whole(clamped(y, part.y1 + 1, part.y2 - 1))).sort((a, b) => a - b);
      return { edit: withArgument(this.figure, part, "dividers", dividers.join(" ")), label: "moving a divider" };
    };
  }

  bend({ part }) {
    const { figure } = this;
    const [[source, target], course] = [figure.endsOf(part), courseOf(part, figure)];
    const lineThrough = (spot) => {
      if (source === target) return ["loop", loop(source, heading(centreOf(source), spot), Math.max(distance(borderPoint(source, spot), spot), this.reach))];
      if (!source || !target) return ["bent", pulled(course, minus(spot, this.from))];
      const straight = usualCourse("straight", [source, target]);
      return distanceToLine(spot, straight) < this.reach ? ["straight", straight] : ["bent", arcThrough(source, target, spot)];
    };
    return (spot) => ({ edit: reshaped(figure, part, ...lineThrough(spot)), label: "bending" });
  }

  leg({ part, index }) {
    const [ends, course] = [this.figure.endsOf(part), courseOf(part, this.figure)];
    return (spot) => ({ edit: reshaped(this.figure, part, "elbowed", withLegThrough(course, index, spot, ends)), label: "rerouting" });
  }

  end({ part, end }) {
    const endAt = this.#endFinder();
    return (spot) => {
      const { node, edit, figure, extras } = endAt(spot);
      return { edit: joined(edit, reconnected(figure, part, end, node, spot)), label: "reconnecting", extras };
    };
  }

  port({ part, spot: port }) {
    return this.connecting(part, port);
  }

  /** From a node, a label, or nothing. A loop stands on the side where the drag began. */
  connecting(start, side = this.from) {
    const nextId = this.editor.idSource();
    const first = start?.kind === "label" ? labelAsNode(this.figure, start, nextId()) : {};
    const source = first.add?.[0] ?? start;
    const endAt = this.#endFinder(first, nextId);
    let hasLeft = false;
    return (spot) => {
      const { node, edit, figure, extras } = endAt(spot);
      const isHome = source && node?.id === source.id;
      hasLeft ||= !isHome;
      if (!source && !node) return { extras: [svg("path", { class: "guide", d: pathOf([this.from, spot]) })] };
      if (isHome && !hasLeft) return {};
      const edge = newEdge(figure, source, node, isHome ? side : source ? spot : this.from);
      return { edit: joined(first, edit, { add: [edge] }), label: "adding an edge", extras };
    };
  }

  framing(tool) {
    const id = this.editor.idSource()();
    return (spot) => {
      const box = boxAround([this.from, spot]);
      const edit = tool === "node" ? nodeAdded(this.figure, id, this.editor.shape, box) : { add: [newPart("label", wholeBox(box))] };
      return { edit, label: `adding a ${tool}`, types: true };
    };
  }

  /** Gives a function that finds the node under a spot. A label there becomes one, by the `edit`. */
  #endFinder(earlier = {}, nextId = this.editor.idSource()) {
    const [figure, id] = [this.figure.with(earlier), nextId()];
    return (spot) => {
      const label = least(figure.labels.filter((other) => holds(grown(other, this.reach / 2), spot)), (other) => distance(centreOf(other), spot));
      const found = nodeAt(figure, spot, 0, false) ?? (label ? null : nodeAt(figure, spot, 1.5 * this.reach));
      const edit = !found && label ? labelAsNode(figure, label, id) : {};
      const node = found ?? edit.add?.[0] ?? null;
      return { node, edit, figure: edit.add ? figure.with(edit) : figure, extras: node ? [svg("path", { class: "selected", d: traceOf(node, figure) })] : [] };
    };
  }
}
