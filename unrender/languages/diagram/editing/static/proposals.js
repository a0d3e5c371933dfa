// Shows the ink that nothing explains, and offers what a piece of it could be.

import { html, svg } from "../static/dom.js";
import { courseOf } from "./courses.js";
import { pathOf } from "./drawing.js";
import { labelGivenTo, nearestEdge, nodeAdded } from "./edits.js";
import { newPart } from "./figure.js";
import { areaOf, centreOf, clamped, distanceToLine, grown, heightOf, holds, least, point, widthOf } from "./geometry.js";
import { ghostsOf } from "./loupes.js";
import { nameOf, quoted, words } from "./naming.js";

export function setUpProposals(editor, scene, commands) {
  const { stage } = editor.host;
  const menu = html("div", { class: "bar proposals", role: "menu", "aria-label": "What this ink could be", hidden: true });
  let asked = null;
  stage.append(menu);

  function close() {
    const wasOpen = Boolean(asked);
    if (menu.contains(document.activeElement)) stage.focus({ preventScroll: true });
    [asked, menu.hidden] = [null, true];
    scene.pointed.replaceChildren();
    return wasOpen;
  }

  /** Each is [label, edit]. A text may also belong to the edge or the node beside it. */
  function offersFor({ function: kind, ...values }) {
    const { figure } = editor;
    const part = newPart(kind, values);
    if (kind === "edge") return [[`Add ${nameOf(part, figure)}`, { add: [part] }]];
    if (kind === "node") {
      const { add: [node], remove } = nodeAdded(figure, editor.idSource()(), part.shape, part);
      const name = part.shape === "text" ? "as a node that edges can join" : `a node: ${words(part.shape)} ${part.text && quoted(part.text)}`;
      return [[`Add ${name}`, { add: [{ ...part, id: node.id, text: node.text || part.text }], remove }]];
    }
    const text = part.text ? quoted(part.text) : "a text";
    const edge = nearestEdge(figure, part);
    const isByEdge = edge && !edge.text && distanceToLine(centreOf(part), courseOf(edge, figure)) < figure.fontSize + Math.max(widthOf(part) / 2, heightOf(part));
    const node = least(figure.nodes.filter((other) => !other.text && holds(grown(other, 2 * figure.fontSize), centreOf(part))), areaOf);
    const owners = [isByEdge && edge, node].filter(Boolean).map((owner) => [`Give ${text} to ${nameOf(owner, figure)}`, labelGivenTo(part, owner)]);
    return [...owners, [`Add ${text} as a label`, { add: [part] }]];
  }

  function item([label, edit]) {
    const take = () => {
      close();
      commands.add(edit, "adding what was suggested", edit.add?.[0].kind === "label" && !edit.add[0].text);
      if (edit.set) editor.select([...edit.set.keys()].map((key) => editor.figure.parts.get(key)));
    };
    const onfocus = () => scene.pointed.replaceChildren(...ghostsOf(editor.figure, edit));
    return html("button", { class: "plain", role: "menuitem", onclick: take, onfocus, onpointermove: ({ currentTarget }) => currentTarget.focus() }, label);
  }

  function showAt(spot, ...content) {
    menu.replaceChildren(...content);
    menu.hidden = false;
    const { x, y } = scene.placeOf(spot);
    const left = clamped(x + 16, 4, stage.offsetWidth - menu.offsetWidth - 4);
    Object.assign(menu.style, { left: `${left}px`, top: `${y + 24 + menu.offsetHeight < stage.offsetHeight ? y + 20 : Math.max(y - 20 - menu.offsetHeight, 4)}px` });
  }

  menu.addEventListener("keydown", (event) => {
    const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (way) event.target[way]?.focus();
  });
  editor.on("open figure", close);
  editor.on("open", () => scene.ink.replaceChildren());

  return {
    close,

    /** Asks for the ink that the present text leaves unexplained. */
    async refresh() {
      const { text } = editor.figure;
      const pieces = await editor.host.ask("leftovers", {}, text);
      const paths = pieces.map((lines) => svg("path", { d: lines.map((line) => `${pathOf(line.map((pair) => point(...pair)))}Z`).join("") }));
      if (editor.figure.text === text) scene.ink.replaceChildren(...paths);
    },

    isOnInk({ x, y }, reach) {
      const spots = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]].map(([across, down]) => new DOMPoint(x + across * reach, y + down * reach));
      return !stage.classList.contains("no-leftovers") && [...scene.ink.children].some((path) => spots.some((spot) => path.isPointInFill(spot)));
    },

    async open(spot) {
      const turn = (asked = {});
      showAt(spot, html("p", { class: "quiet" }, "Looking…"));
      const calls = await editor.host.ask("proposals", spot, editor.figure.text).catch((refusal) => refusal);
      if (asked !== turn) return;
      if (!calls.length) return showAt(spot, html("p", { class: "quiet" }, calls.message ?? "This is like no node, edge or text. Draw it with the tools above."));
      showAt(spot, ...calls.flatMap(offersFor).map(item));
      menu.firstChild.focus({ preventScroll: true });
    },
  };
}
