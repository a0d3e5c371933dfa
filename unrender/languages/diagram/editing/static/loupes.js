// Small enlarged views of one place: in the photo, and in the figure.

import { html, svg } from "../static/dom.js";
import { boundsOf } from "./captions.js";
import { drawn, traceOf } from "./drawing.js";
import { boxAt, centreOf, grown, heightOf, meets, widthOf } from "./geometry.js";

/** A box with room round it, and with those proportions. */
export function regionAround(box, margin, aspect) {
  const room = grown(box, margin);
  const width = Math.max(widthOf(room), aspect * heightOf(room));
  return boxAt(centreOf(room), width, width / aspect);
}

function loupe(caption, region, ...content) {
  const viewBox = [region.x1, region.y1, widthOf(region), heightOf(region)].join(" ");
  return html("figure", { class: "loupe" }, svg("svg", { class: "figure", viewBox, "aria-hidden": "true" }, content), html("figcaption", {}, caption));
}

export const photoLoupe = (region) => loupe("Picture", region, svg("use", { href: "#photo" }));

/** All but the `marked` parts are pale. */
export function figureLoupe(caption, region, figure, marked) {
  const near = [...figure.parts.values()].filter((part) => !marked.includes(part) && meets(boundsOf(part, figure), region));
  return loupe(caption, region, svg("g", { class: "pale" }, near.map((part) => drawn(part, figure))), marked.map((part) => drawn(part, figure)));
}

/** Shows on the stage what an edit would add, change or remove. */
export function ghostsOf(figure, edit) {
  const after = figure.with(edit);
  const changed = [...after.parts.values()].filter((part) => figure.parts.get(part.key) !== part);
  const gone = (edit.remove ?? []).map((key) => svg("path", { class: "going", d: traceOf(figure.parts.get(key), figure) }));
  return [...gone, ...changed.flatMap((part) => [svg("path", { class: "coming", d: traceOf(part, after) }), svg("g", { class: "figure" }, drawn(part, after))])];
}
