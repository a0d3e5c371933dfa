// What the buttons and the keys do to the selection.

import { joined, moved, newEdge, nodeAdded, pasted, placed, removed, reversed, withHead } from "./edits.js";
import { Figure, newPart } from "./figure.js";
import { boxAt, heightOf, median, point, wholeBox, widthOf } from "./geometry.js";
import { headsOf } from "./language.js";
import { callOf } from "./rewriting.js";

export function commandsFor(editor, scene, typing) {
  const selected = (...kinds) => editor.selected.filter(({ kind }) => kinds.includes(kind));
  const forEdges = (editOf, label) => editor.apply(joined(...selected("edge").map(editOf)), label);

  const commands = {
    /** Makes an edit, selects what it added last, and goes back to the usual tool. */
    add(edit, label, types = false) {
      const part = editor.apply(edit, label).at(-1);
      if (!part) return;
      editor.setTool("select");
      if (types) typing.open(part);
      else if (label !== "reconnecting") editor.select([part]);
    },

    /** A node is as large as the others of its shape. */
    addAt(tool, spot = scene.camera.middle) {
      const { figure, shape } = editor;
      if (tool === "label") return commands.add({ add: [newPart("label", wholeBox(boxAt(spot, 4 * figure.fontSize, 1.2 * figure.fontSize)))] }, "adding a label", true);
      const alike = figure.nodes.filter((node) => node.shape === shape);
      const size = alike.length ? [widthOf, heightOf].map((side) => median(alike.map(side))) : [1.4 * figure.unit, 0.8 * figure.unit];
      commands.add(nodeAdded(figure, editor.idSource()(), shape, boxAt(spot, ...size)), "adding a node", true);
    },

    /** Joins the selected nodes in the order in which they were selected. */
    join() {
      const nodes = selected("node");
      commands.add({ add: nodes.slice(1).map((node, index) => newEdge(editor.figure, nodes[index], node)) }, "adding an edge");
    },

    remove: () => editor.apply(removed(editor.figure, editor.selected), "deleting"),
    reverse: () => forEdges((edge) => reversed(editor.figure, edge), "reversing"),
    toggleArrow: () => forEdges((edge) => withHead(editor.figure, edge, 1, headsOf(edge)[1] ? null : "filled"), "changing a head"),
    type: () => editor.selection.length === 1 && typing.open(editor.selected[0]),
    selectAll: () => editor.select([...editor.figure.parts.values()]),
    nudge: (step) => editor.apply(moved(editor.figure, editor.selected, step), "moving", "nudge"),

    stretch({ x, y }) {
      editor.apply(placed(editor.figure, selected("node", "label").map((part) => [part, { ...part, x2: part.x2 + x, y2: part.y2 + y }])), "resizing", "stretch");
    },

    /** Selects the next part of the program, or the one before. */
    step(by, adds) {
      const parts = [...editor.figure.parts.values()];
      const index = parts.indexOf(editor.selected.at(-1));
      const part = parts.at(index < 0 ? Math.min(by, 0) : (index + by) % parts.length);
      if (part) editor.select(adds ? [...editor.selected, part] : [part], { reveal: true });
    },

    /** The selection as program text, with the edges between its nodes. */
    copied() {
      const nodes = selected("node");
      const edges = editor.figure.edges.filter((edge) => editor.figure.endsOf(edge).every((node) => !node || nodes.includes(node)));
      return [...nodes, ...edges, ...selected("label")].map(callOf).join("\n");
    },

    /** Text that is no program becomes a label. */
    paste(text) {
      const copied = Figure.of(text);
      const step = Math.round(0.4 * editor.figure.unit);
      if (copied?.parts.size) return editor.select(editor.apply(pasted(copied, editor.idSource(), point(step, step)), "pasting"), { reveal: true });
      if (!text.trim()) return;
      const box = wholeBox(boxAt(scene.camera.middle, 8 * editor.figure.fontSize, 1.2 * editor.figure.fontSize));
      commands.add({ add: [newPart("label", { ...box, text: text.trim().replace(/\r/g, "").slice(0, 1000) })] }, "pasting");
    },

    duplicate: () => commands.paste(commands.copied()),
  };
  return commands;
}
