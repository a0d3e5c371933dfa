// The editor's icons, as paths in a square of 24. Those of shapes and heads are drawn from their own geometry.

import { icon, svg } from "../static/dom.js";
import { pathOf } from "./drawing.js";
import { newPart } from "./figure.js";
import { point } from "./geometry.js";
import { language } from "./language.js";
import { innerLinesOf, isElliptical, outlineOf } from "./outlines.js";

export const ICONS = {
  select: "M6 3v16l4.5-4 3 6.5 2.5-1.2-3-6.3h6z",
  pan: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  edge: "M5 19 19 5M11 5h8v8",
  label: "M5 7V5h14v2M12 5v14M9 19h6",
  snap: "M5 4v8a7 7 0 0 0 14 0V4h-4v8a3 3 0 0 1-6 0V4zM5 8h4M15 8h4",
  ink: "M3 16c3-9 5-9 5-4s2 6 4 0 4-5 4-1 2 4 5 1",
  reverse: "M4 8h15l-4-4M20 16H5l4 4",
  duplicate: "M9 9h11v11H9zM5 15H4V4h11v1",
  straight: "M4 19 20 5",
  elbowed: "M4 19h8V5h8",
  bent: "M4 18C6 4 18 4 20 18",
  loop: "M9 20C-2 1 26 1 15 20",
  solid: "M3 12h18",
  dashed: "M3 12h4m3 0h4m3 0h4",
  dotted: "M4 12h.01M8 12h.01M12 12h.01M16 12h.01M20 12h.01",
  thick: "M3 11h18v2H3z",
  up: "m6 14 6-6 6 6",
  right: "m10 6 6 6-6 6",
  down: "m6 10 6 6 6-6",
  left: "m14 6-6 6 6 6",
  "x start": "M4 3v18M8 6h12v4H8zM8 14h7v4H8z",
  "x middle": "M12 3v3m0 4v4m0 4v3M5 6h14v4H5zM8 14h8v4H8z",
  "x end": "M20 3v18M4 6h12v4H4zM9 14h7v4H9z",
  "y start": "M3 4h18M6 8h4v12H6zM14 8h4v7h-4z",
  "y middle": "M3 12h3m4 0h4m4 0h3M6 5h4v14H6zM14 8h4v8h-4z",
  "y end": "M3 20h18M6 4h4v12H6zM14 9h4v7h-4z",
  "x spread": "M4 4v16M20 4v16M10 7h4v10h-4z",
  "y spread": "M4 4h16M4 20h16M7 10h10v4H7z",
  size: "M3 8h7v8H3zM14 8h7v8h-7z",
};

export function shapeIcon(shape) {
  if (shape === "text") return icon("M4 18 8.5 6 13 18M5.5 14h6M20 18v-6m0 3a2.5 3 0 1 0 0 .01");
  if (shape === "plate") return icon("M2 4h20v16H2zM6 11h4v5H6zM14 11h4v5h-4z");
  const isRound = (isElliptical({ shape }) && shape !== "ellipse") || shape === "cylinder" || shape === "note";
  const node = newPart("node", { shape, ...(isRound ? { x1: 4, y1: 3.5, x2: 20, y2: 20.5 } : { x1: 2, y1: 5, x2: 22, y2: 19 }) });
  return icon(`${pathOf(outlineOf(node))}Z${innerLinesOf(node).map(pathOf).join("")}`);
}

/** It points to the right at an edge's target, and to the left at its source. */
export function headIcon(kind, end) {
  const { points = [], inside = "open" } = language.heads[kind] ?? {};
  const place = ([x, y]) => point(12 + (end ? 1 : -1) * (9 + 7.5 * x), 12 + 7.5 * y);
  const stop = inside === "open" ? 0 : Math.min(...points.map(([x]) => x)) * (inside === "solid" ? 0.7 : 1);
  const element = icon(pathOf([[-2.5, 0], [stop, 0]].map(place)));
  if (kind) element.append(svg("path", { d: pathOf(points.map(place)) + (inside === "open" ? "" : "Z"), fill: inside === "solid" ? "currentColor" : "none" }));
  return element;
}
