// Fetches what only the server can draw: mathematics, and the ways of elbowed edges round nodes.

import { formulas } from "./captions.js";
import { detourKey, detours } from "./courses.js";
import { point } from "./geometry.js";
import { TEXTS } from "./language.js";

const MAX_LINES = 500;
const MAX_LINE = 5000;

/** Gives a function that tries again. Until an answer comes, a formula shows as its LaTeX. */
export function setUpFetching(editor) {
  let [isBusy, routed] = [false, null];

  async function fetchFormulas({ parts }) {
    const lines = [...parts.values()].flatMap((part) => TEXTS.flatMap((field) => part[field]?.split("\n") ?? []));
    const texts = [...new Set(lines)].filter((line) => line.includes("$") && line.length <= MAX_LINE && !formulas.has(line)).slice(0, MAX_LINES);
    if (!texts.length) return;
    (await editor.host.ask("formulas", { texts })).forEach((formula, index) => formulas.set(texts[index], formula));
    editor.redraw();
  }

  async function fetchDetours(figure) {
    if (routed === figure.text || !figure.edges.some((edge) => edge.route === "elbowed" && !edge.points)) return;
    const courses = await editor.host.ask("courses", {}, figure.text);
    routed = figure.text;
    detours.clear();
    courses.forEach((course, index) => course && detours.set(detourKey(figure.endsOf(figure.edges[index])), course.map((pair) => point(...pair))));
    editor.redraw();
  }

  async function catchUp() {
    if (isBusy) return;
    isBusy = true;
    for (let figure = null; figure !== editor.figure && !editor.isLocked; ) {
      figure = editor.figure;
      await Promise.allSettled([fetchFormulas(figure), fetchDetours(figure)]); // the page reports a server that has gone
    }
    isBusy = false;
  }

  editor.on("figure", catchUp);
  return catchUp;
}
