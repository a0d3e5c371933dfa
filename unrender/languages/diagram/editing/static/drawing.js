// Draws a part as SVG, in the picture's coordinates. Text goes in as text, and a formula as an image.

import { svg } from "../static/dom.js";
import { LINE_HEIGHT, captionsOf, formulas } from "./captions.js";
import { courseOf } from "./courses.js";
import { centreOf, clamped, heading, heightOf, legsOf, lengthOf, minus, plus, point, pointAlong, scaled, times, widthOf } from "./geometry.js";
import { headsOf, language } from "./language.js";
import { innerLinesOf, isOutlined, outlineOf } from "./outlines.js";

const INK = "#16191f";
const SHADE = "#cccccc";

const pair = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
export const pathOf = (line) => `M${line.map(pair).join("L")}`;
export const rectangleOf = (box, attributes) => svg("rect", { x: box.x1, y: box.y1, width: widthOf(box), height: heightOf(box), ...attributes });
const inkOf = (colour) => (colour && colour !== "black" && colour !== "white" ? language.colours[colour].ink : INK);
const lineClass = ({ dotted, solid, thick }) => `line ${dotted ? "dotted" : solid ? "" : "dashed"} ${thick ? "thick" : ""}`;

/** The path that stands for a part when it is selected or pointed at. */
export function traceOf(part, figure) {
  if (part.kind === "node") return `${pathOf(outlineOf(part))}Z`;
  if (part.kind === "label") return `M${part.x1} ${part.y1}H${part.x2}V${part.y2}H${part.x1}Z`;
  const course = courseOf(part, figure);
  return part.route === "elbowed" || course.length < 3 ? pathOf(course) : smoothed(course);
}

/** A Catmull-Rom curve through the points. */
function smoothed(line) {
  const at = (index) => line[clamped(index, 0, line.length - 1)];
  const curves = legsOf(line).map(([a, b], index) => {
    const [out, back] = [heading(at(index - 1), b), heading(a, at(index + 2))].map((way) => scaled(way, lengthOf([a, b]) / 3));
    return `C${[plus(a, out), minus(b, back), b].map(pair).join(" ")}`;
  });
  return `M${pair(line[0])}${curves.join("")}`;
}

export function drawn(part, figure) {
  const body = part.kind === "node" ? nodeBody(part, figure) : part.kind === "edge" ? edgeBody(part, figure) : [];
  const doubt = part.doubtful && svg("path", { class: "doubt", d: traceOf(part, figure) });
  const captions = captionsOf(part, figure).map((caption) => {
    const [slant, centre] = [part.slant ?? figure.slant, centreOf(caption.isFree ? caption.box : part)];
    return svg("g", { transform: slant !== 0 && `rotate(${slant} ${pair(centre)})` }, captionBody(caption, part));
  });
  return svg("g", { class: `part ${part.kind}`, "data-key": part.key }, doubt, body, captions);
}

const isDot = (node, figure) => node.style === "filled" && !node.text && Math.max(widthOf(node), heightOf(node)) < 0.6 * figure.unit;
const isDark = (node) => node.kind === "node" && node.shape !== "plate" && node.fill && (node.fill === "black" || (node.text_colour === "white" && node.fill !== "white"));

function nodeBody(node, figure) {
  const named = node.fill && language.colours[node.fill][isDark(node) ? "ink" : "fill"];
  const fill = isDot(node, figure) ? inkOf(node.fill ?? node.colour) : (named ?? (node.style === "filled" ? SHADE : null));
  const pen = { class: isOutlined(node) ? lineClass(node) : "line faint", stroke: inkOf(node.colour) };
  const inner = innerLinesOf(node).map(pathOf).join("");
  const role = node.shape === "plate" ? "plate" : fill ? "filled" : "blank";
  return [svg("path", { ...pen, class: `${pen.class} ${role}`, d: traceOf(node, figure), fill: fill ?? (role === "plate" ? "none" : "#fff") }), inner && svg("path", { ...pen, d: inner })];
}

function edgeBody(edge, figure) {
  const [course, colour] = [courseOf(edge, figure), inkOf(edge.colour)];
  const length = clamped(0.62 * figure.fontSize, 0.09 * figure.unit, 0.26 * figure.unit) * (edge.thick ? 1.3 : 1);
  const heads = headsOf(edge).map((kind, end) => {
    if (!kind) return null;
    const line = end ? course.toReversed() : course;
    const { points, inside } = language.heads[kind];
    const way = scaled(heading(pointAlong(line, length), line[0]), length);
    const d = pathOf(points.map((offset) => plus(line[0], times(point(...offset), way)))) + (inside === "open" ? "" : "Z");
    return svg("path", { class: "line", d, stroke: colour, fill: { solid: colour, hollow: "#fff", open: "none" }[inside] });
  });
  return [svg("path", { class: lineClass(edge), d: traceOf(edge, figure), stroke: colour }), heads];
}

function captionBody({ lines, size, box, isFlushLeft, isFree }, part) {
  const mark = part.text_doubtful ? rectangleOf(box, { class: "doubtful-text", rx: 0.2 * size }) : isFree && lines.length && rectangleOf(box, { class: "backing", rx: 0.2 * size });
  if (!lines.length) return [mark, rectangleOf(box, { class: "line faint" })];
  const colour = isDark(part) && !isFree ? "#fff" : inkOf(part.text_colour);
  const rows = lines.map((line, index) => {
    const y = centreOf(box).y + LINE_HEIGHT * size * (index - (lines.length - 1) / 2);
    const formula = formulas.get(line);
    if (!formula) return svg("text", { x: isFlushLeft ? box.x1 : centreOf(box).x, y: y + 0.35 * size, "font-size": size, fill: colour, "text-anchor": isFlushLeft ? "start" : "middle" }, line);
    const [width, height] = [formula.width * size, formula.height * size];
    const href = `data:image/svg+xml,${encodeURIComponent(formula.svg.replaceAll(formula.ink, colour))}`;
    return svg("image", { href, x: isFlushLeft ? box.x1 : centreOf(box).x - width / 2, y: y - height / 2, width, height, "aria-label": line });
  });
  return [mark, rows];
}
