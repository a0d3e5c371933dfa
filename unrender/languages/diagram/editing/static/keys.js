// The keyboard and the clipboard, whenever no text is being typed.

import { takesText } from "../static/dom.js";
import { point, scaled } from "./geometry.js";

const TOOLS = { v: "select", h: "pan", n: "node", e: "edge", t: "label" };
const ARROWS = { ArrowLeft: point(-1, 0), ArrowRight: point(1, 0), ArrowUp: point(0, -1), ArrowDown: point(0, 1) };
const PAN_STEP = 60;

export const HELP = [
  ["Double-click", "type a text, or add a node"],
  ["Drag a dot", "beside a node, to draw an edge"],
  ["D", "go to the next doubt"],
  ["R", "reverse an edge"],
  ["A", "add or remove its arrowhead"],
  ["[ ]", "select the last or the next part"],
  ["Arrows", "move; with Alt, resize"],
  ["Space", "hold to pan; Ctrl and the wheel zoom"],
  ["P", "hold to see only the picture"],
];

export function setUpKeys(editor, scene, { commands, review, proposals }) {
  const { stage } = editor.host;
  const { camera } = scene;
  const isOurs = (event) => stage.offsetParent && !takesText(event.target) && !document.querySelector("dialog[open]");

  function escape() {
    if (camera.isBusy) return camera.cancelGesture();
    if (proposals.close()) return;
    if (editor.tool === "select") editor.select([]);
    editor.setTool("select");
  }

  const remove = () => review.removeSelected() || commands.remove();

  function enter() {
    if (editor.tool === "node" || editor.tool === "label") commands.addAt(editor.tool);
    else if (!review.acceptSelected()) commands.type();
  }

  function arrow(way, { shiftKey, altKey }) {
    if (!editor.selection.length) return camera.pan(-PAN_STEP * way.x, -PAN_STEP * way.y);
    commands[altKey ? "stretch" : "nudge"](scaled(way, Math.max(1, Math.round((shiftKey ? 10 : 1) / camera.scale))));
  }

  function actionFor(event) {
    const { key, shiftKey } = event;
    const letter = key.toLowerCase();
    const isOnStage = event.target === stage || event.target === document.body;
    if ((event.ctrlKey || event.metaKey) && !event.altKey) return { a: commands.selectAll, d: commands.duplicate }[letter];
    if (key in ARROWS) return isOnStage && (() => arrow(ARROWS[key], event));
    if (letter === "e" && editor.selected.filter(({ kind }) => kind === "node").length > 1) return commands.join;
    if (Object.hasOwn(TOOLS, letter)) return () => (editor.setTool(TOOLS[letter]), stage.focus());
    return {
      escape,
      enter: isOnStage && enter,
      " ": isOnStage && (() => stage.classList.add("panning")),
      f2: commands.type,
      delete: remove,
      backspace: remove,
      r: commands.reverse,
      a: commands.toggleArrow,
      d: () => review.step(shiftKey ? -1 : 1),
      p: () => stage.classList.add("peeking"),
      "[": () => commands.step(-1),
      "]": () => commands.step(1),
      "{": () => commands.step(-1, true),
      "}": () => commands.step(1, true),
      "+": () => camera.zoomSteps(1),
      "=": () => camera.zoomSteps(1),
      "-": () => camera.zoomSteps(-1),
      0: () => camera.fit(),
    }[letter];
  }

  document.addEventListener("keydown", (event) => {
    const action = isOurs(event) && !event.defaultPrevented && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  for (const type of ["keyup", "blur"]) addEventListener(type, () => stage.classList.remove("panning", "peeking"));

  for (const type of ["copy", "cut"]) {
    document.addEventListener(type, (event) => {
      if (!isOurs(event) || !commands.copied() || !getSelection().isCollapsed) return;
      event.preventDefault();
      event.clipboardData.setData("text/plain", commands.copied());
      if (type === "cut") commands.remove();
    });
  }
  document.addEventListener("paste", (event) => {
    if (isOurs(event) && !event.clipboardData.files.length) commands.paste(event.clipboardData.getData("text/plain"));
  });
}
