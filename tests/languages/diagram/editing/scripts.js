// Runs the editor's own modules for test_scripts.py, which lays them out beside this file as the server does.
// Each line of the input is a task's name and its arguments, and gets one line of output.

import { createInterface } from "node:readline";

import { aligned, distributed, sizedAlike, snapping } from "./editor/arranging.js";
import { differencesOf, merged } from "./editor/comparing.js";
import { arcThrough, courseOf, withLegThrough } from "./editor/courses.js";
import * as edits from "./editor/edits.js";
import { Figure, idSource, newPart } from "./editor/figure.js";
import { boxAt, point, wholeBox } from "./editor/geometry.js";
import { fieldsOf, setLanguage } from "./editor/language.js";
import { innerLinesOf, outlineOf } from "./editor/outlines.js";
import { rewritten } from "./editor/rewriting.js";
import { History } from "./static/history.js";
import { alternativesTo, withChanges } from "./static/statements.js";

const TEXTS = ["a", "it's", 'say "no"', "'\"", "two\nlines", "a\nu", "$\\nu_0$", "back\\slash", "# no comment", "é→😀", "\t", ""];

function seeded(seed) {
  const next = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const choice = (items) => items[Math.floor(next() * items.length)];
  return { next, choice, spot: () => point(1200 * next() - 100, 600 * next() - 100) };
}

/** One of all the kinds of edit, or null if the figure has nothing for it. */
function anyEdit(figure, { next, choice, spot }) {
  const [node, other, edge, label] = [figure.nodes, figure.nodes, figure.edges, figure.labels].map(choice);
  const [part, nextId] = [choice([...figure.parts.values()]), idSource(figure)];
  const field = part && choice(fieldsOf(part.kind).filter(({ kind }) => kind === "choice"));
  const ends = edge && figure.endsOf(edge);
  return choice([
    () => edits.nodeAdded(figure, nextId(), "ellipse", boxAt(spot(), 80, 50)),
    () => ({ add: [newPart("label", { ...wholeBox(boxAt(spot(), 60, 20)), text: choice(TEXTS) })] }),
    () => node && { add: [edits.newEdge(figure, node, choice([other, other, null]), spot())] },
    () => node && edits.moved(figure, [node, other, label].filter(Boolean), point(200 * next() - 100, 200 * next() - 100)),
    () => node && edits.placed(figure, [[node, boxAt(spot(), 200 * next(), 200 * next())]]),
    () => node && edits.withArgument(figure, node, "id", `n${nextId()}-${Math.floor(1e6 * next())}`),
    () => node && choice([aligned, distributed, sizedAlike])(figure, figure.nodes.length > 1 ? figure.nodes : [node, node], choice(["x", "y"]), "middle"),
    () => node && next() < 0.3 && edits.nodeAsLabel(figure, node),
    () => node && figure.parts.size < 25 && edits.pasted(figure, nextId, point(30, 30)),
    () => part && edits.removed(figure, [part]),
    () => part && edits.retyped(part, "text", choice(TEXTS)),
    () => part && edits.withArgument(figure, part, field.name, choice(field.options)),
    () => edge && edits.reversed(figure, edge),
    () => edge && edits.reconnected(figure, edge, choice([0, 1]), choice([node, node, null]), spot()),
    () => edge && edits.withHead(figure, edge, choice([0, 1]), choice([null, "open", "crow"])),
    () => edge && edits.captionMoved(figure, edge, "text", point(9, 9)),
    () => edge && edits.reshaped(figure, edge, "elbowed", withLegThrough(courseOf(edge, figure), 0, spot(), ends)),
    () => edge && ends[0] && ends[1] && edits.reshaped(figure, edge, "bent", arcThrough(...ends, spot())),
    () => label && edits.labelAsNode(figure, label, nextId()),
    () => label && edge && edits.labelGivenTo(label, edge),
  ])();
}

const callsOf = (figure) => [...figure.parts.values()].map(({ key, kind, ...values }) => ({ function: kind, ...values }));

const tasks = {
  setLanguage,
  withChanges,
  alternativesTo: (...given) => Object.fromEntries(alternativesTo(...given).map(({ index, text }) => [index, text])),
  calls: (text) => Figure.of(text) && callsOf(Figure.of(text)),
  lines: (text) => Figure.of(text).nodes.map((node) => [outlineOf(node), ...innerLinesOf(node)]),
  merged: (...texts) => merged(...texts.map((text) => Figure.of(text))),

  /** An argument that is the key of a part stands for that part. */
  edit(text, name, ...given) {
    const figure = Figure.of(text);
    const resolved = (value) => (Array.isArray(value) ? value.map(resolved) : (figure.parts.get(value) ?? value));
    return rewritten(figure, { ...edits, aligned, distributed }[name](figure, ...given.map(resolved)));
  },

  snapped(text, step) {
    const [held, ...others] = Figure.of(text).nodes;
    return snapping(held, others)(step, 6).step;
  },

  /** The text after each difference alone. */
  differences(...texts) {
    const figures = texts.map((text) => Figure.of(text));
    return differencesOf(...figures).map(({ edit }) => rewritten(figures[2], edit));
  },

  /** Edits, typing, undoing and redoing at random. Then all is undone, and all redone, from a copy as a reload makes it. */
  wander(first, seed, count) {
    const random = seeded(seed);
    const history = new History({ state: { text: first } });
    const visited = [];
    for (let time = 0; visited.length < count; time += 1000 * random.next()) {
      const [figure, kind] = [Figure.of(history.state.text), random.next()];
      const edit = kind < 0.75 && anyEdit(figure, random);
      if (edit) history.change({ text: rewritten(figure, edit) }, "an edit", random.choice([null, "run"]), time);
      else if (kind > 0.9) history.change({ text: `${figure.text}${random.choice(["\n# typed", "\n", "  # too"])}` }, "typing", "run", time);
      else if (kind > 0.75) history[random.choice(["undo", "redo"])]();
      if (edit) visited.push({ before: figure.text, text: history.state.text, calls: callsOf(figure.with(edit)) });
    }
    const [copy, last] = [new History(structuredClone({ ...history })), history.state.text];
    let steps = 0;
    while (copy.undo()) steps++;
    const undone = copy.state.text;
    while (steps--) copy.redo();
    return { visited, last, undone, redone: copy.state.text };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...given] = JSON.parse(line);
  console.log(JSON.stringify(tasks[name](...given) ?? null));
}
