// The bars on the stage: tools, zoom, and how the picture is shown.

import { html, icon, iconButton } from "../static/dom.js";
import { heightOf, widthOf } from "./geometry.js";
import { ICONS, shapeIcon } from "./icons.js";
import { fieldOf } from "./language.js";
import { title } from "./naming.js";

const TOOLS = [["select", "Select", "V"], ["pan", "Pan", "H"], ["node", "Node", "N"], ["edge", "Edge", "E"], ["label", "Label", "T"]];
const VIEWS = [["over", "Over", "The figure over the picture"], ["beside", "Beside", "The figure beside the picture"], ["alone", "Alone", "The figure alone"]];
const HINTS = { node: "Click or drag to add a node", edge: "Drag from one node to another", label: "Click to add a label" };
const [BARS, MIN_WIDTH] = [100, 700]; // screen pixels
const MIN_SHARE = 0.6;

export function setUpToolbar(editor, scene) {
  const { stage } = editor.host;
  let chosenView = null;
  const choose = (tool) => {
    editor.setTool(tool);
    stage.focus();
  };
  const tools = TOOLS.map(([tool, label, key]) => [tool, iconButton(ICONS[tool], label, () => choose(tool), key)]);
  const shapes = fieldOf("node", "shape").options.map((shape) => {
    const onclick = () => {
      editor.shape = shape;
      choose("node");
    };
    return [shape, html("button", { class: "plain", title: title(shape), "aria-label": title(shape), onclick }, shapeIcon(shape))];
  });
  const toggle = (path, label, onChange) => {
    const button = html("button", { class: "plain", title: label, "aria-label": label, "aria-pressed": "true" }, icon(path));
    button.addEventListener("click", () => onChange((button.ariaPressed = String(button.ariaPressed !== "true")) === "true"));
    return button;
  };
  const switches = [
    toggle(ICONS.snap, "Snap to other nodes", (isOn) => (editor.snaps = isOn)),
    toggle(ICONS.ink, "Show unexplained ink", (isOn) => stage.classList.toggle("no-leftovers", !isOn)),
  ];
  const views = VIEWS.map(([view, label, help]) => [view, html("button", { class: "plain", title: help, onclick: () => show((chosenView = view)) }, label)]);
  const buttonsOf = (pairs) => pairs.map(([, button]) => button);
  const press = (pairs, chosen) => pairs.forEach(([value, button]) => button.setAttribute("aria-pressed", value === chosen));
  const shapeBar = html("div", { class: "bar shapes", role: "group", "aria-label": "Shape of the new node" }, buttonsOf(shapes));
  const hint = html("p", { class: "hint" });

  function show(view) {
    stage.dataset.view = view;
    press(views, view);
    editor.emit("marks");
  }

  stage.append(
    html("div", { class: "tools" }, html("div", { class: "bar", role: "group", "aria-label": "Tools" }, buttonsOf(tools), html("hr"), switches), shapeBar, hint),
    scene.camera.controls(),
    html("div", { class: "bar views", role: "group", "aria-label": "View" }, buttonsOf(views)),
  );
  editor.on("tool figure", () => {
    press(tools, editor.tool);
    press(shapes, editor.shape);
    new Map(tools).get("node").replaceChildren(shapeIcon(editor.shape));
    shapeBar.hidden = editor.tool !== "node";
    hint.textContent = editor.isLocked && editor.host.text() !== null ? "Mend the program's fault, or undo it, to edit here again" : (HINTS[editor.tool] ?? "");
  });
  editor.on("photo", () => { // until the user chooses, the two stand side by side if that leaves the figure large enough
    const { home } = scene;
    const [width, height] = [stage.offsetWidth / widthOf(home), (stage.offsetHeight - BARS) / heightOf(home)];
    const [inRow, inColumn] = [Math.min(width / 2, height), Math.min(width, (stage.offsetHeight / 2 - BARS) / heightOf(home))];
    stage.classList.toggle("stacked", inColumn > inRow);
    show(chosenView ?? (stage.offsetWidth > MIN_WIDTH && Math.max(inRow, inColumn) > MIN_SHARE * Math.min(width, height) ? "beside" : "over"));
  });
  show("over");
}
