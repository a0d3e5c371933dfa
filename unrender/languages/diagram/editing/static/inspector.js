// The panel for what is selected: the usual choices first, and then every argument that the grammar has.

import { counted, html, icon, iconButton } from "../static/dom.js";
import { ICONS as PAGE_ICONS } from "../static/icons.js";
import { aligned, distributed, sizedAlike } from "./arranging.js";
import { Controls } from "./controls.js";
import { joined, labelAsNode, labelGivenTo, nearestEdge, newEdge, nodeAsLabel, withHead } from "./edits.js";
import { whole } from "./geometry.js";
import { ICONS, headIcon, shapeIcon } from "./icons.js";
import { HELP } from "./keys.js";
import { fieldOf, fieldsOf, headsOf, language } from "./language.js";
import { nodeName, title } from "./naming.js";
import { dividersOf } from "./outlines.js";

const ALIGNMENTS = { "x start": "left sides", "x middle": "centres in a column", "x end": "right sides", "y start": "tops", "y middle": "centres in a row", "y end": "bottoms" };
const OWN = ["id", "name"]; // no two nodes may share these

export function setUpInspector(editor, commands) {
  const panel = editor.host.addPanel("inspector", "Edit");
  let [layout, controls, showsAll] = [null, [], false];

  const row = (label, control, tag = "div") => {
    controls.push(control);
    return html(tag, { class: "row", role: tag === "div" && "group", "aria-label": tag === "div" && label }, html("span", {}, label), control.element);
  };
  const plain = (...elements) => ({ element: html("div", { class: "choices" }, elements), show() {} });
  const button = (label, onclick) => html("button", { onclick }, label);
  const only = () => editor.selected[0];

  function flag(of, name, label, content = label) {
    const element = html("button", { class: "plain", title: label, "aria-label": label, onclick: () => of.set(name, !of.common((part) => Boolean(part[name]))) }, content);
    controls.push({ show: () => element.setAttribute("aria-pressed", of.common((part) => Boolean(part[name])) === true) });
    return element;
  }

  function lineRow(of) {
    const choose = (dash) => editor.apply(joined(of.editFor("solid", dash === "solid"), of.editFor("dotted", dash === "dotted")), "changing the line");
    const options = ["solid", "dashed", "dotted"].map((dash) => [dash, title(dash), icon(ICONS[dash])]);
    const control = of.choices(options, (part) => (part.dotted ? "dotted" : part.solid ? "solid" : "dashed"), choose);
    control.element.append(html("hr"), flag(of, "thick", "Thick", icon(ICONS.thick)));
    return [row("Line", control), row("Colour", of.colours("colour"))];
  }

  function nodeRows(of) {
    const shape = of.common((node) => node.shape);
    const style = of.choicesOf("style");
    if (shape === "box" || shape === "plate") style.element.append(flag(of, "rounded", "Rounded"));
    if (shape === "plate") style.element.append(flag(of, "oval", "Oval"));
    const pointing = (shape === "triangle" || shape === "trapezium") && row("Pointing", of.choicesOf("pointing", (way) => icon(ICONS[way])));
    return [row("Shape", of.choicesOf("shape", shapeIcon)), row("Style", style), pointing, row("Fill", of.colours("fill"))];
  }

  function edgeRows(of) {
    const heads = ["Start", "End"].map((label, end) => {
      const options = fieldOf("edge", "head").options.map((kind) => [kind, title(kind), headIcon(kind, end)]);
      const choose = (kind) => editor.apply(joined(...of.parts.map((edge) => withHead(editor.figure, edge, end, kind))), "changing a head");
      return row(label, of.choices(options, (edge) => headsOf(edge)[end], choose));
    });
    return [heads, row("Route", of.choicesOf("route", (route) => (ICONS[route] ? icon(ICONS[route]) : title(route))))];
  }

  function arrangingRow(of) {
    const arrange = (editOf) => () => editor.apply(editOf(editor.figure, of.parts), "lining up");
    const aligns = Object.entries(ALIGNMENTS).map(([name, what]) => iconButton(ICONS[name], `Align ${what}`, arrange((...given) => aligned(...given, ...name.split(" ")))));
    const spreads = [["x", "across"], ["y", "down"]].map(([axis, way]) => iconButton(ICONS[`${axis} spread`], `Space evenly ${way}`, arrange((...given) => distributed(...given, axis))));
    return row("Arrange", plain(aligns, spreads, iconButton(ICONS.size, "Make the same size", arrange(sizedAlike))));
  }

  /** Draws an edge without a pointer. */
  function joinMenu() {
    const onchange = () => commands.add({ add: [newEdge(editor.figure, only(), editor.figure.nodes[element.selectedIndex - 1])] }, "adding an edge");
    const element = html("select", { "aria-label": "Add an edge to", onchange });
    const show = () => element.replaceChildren(new Option("Edge to…"), ...editor.figure.nodes.map((node) => new Option(node === only() ? "itself" : nodeName(node))));
    controls.push({ show });
    return element;
  }

  function divide() {
    const bounds = [only().y1, ...dividersOf(only()), only().y2];
    const dividers = [...bounds.slice(1, -1), whole((bounds.at(-2) + bounds.at(-1)) / 2)].slice(0, language.limits.dividers);
    new Controls(editor, ["node"]).set("dividers", dividers.join(" "));
  }

  function actions(part) {
    const convert = (editOf) => () => commands.add(editOf(editor.figure, only(), editor.idSource()()), "converting");
    const give = () => editor.apply(labelGivenTo(only(), nearestEdge(editor.figure, only())), "attaching a label");
    if (part.kind === "label") return [button("Make it a node", convert(labelAsNode)), editor.figure.edges.length && button("Give it to the nearest edge", give)];
    return part.kind === "node" && [joinMenu(), part.shape === "box" && button("Divide", divide), button("Make it a label", convert(nodeAsLabel))];
  }

  /** Its controls are made only once it is opened. */
  function allArguments(kind, isOne) {
    const of = new Controls(editor, [kind]);
    const details = html("details", { open: showsAll }, html("summary", {}, "All arguments"));
    const fill = () => {
      showsAll = details.open;
      if (!showsAll || details.childElementCount > 1) return;
      const fields = fieldsOf(kind).filter(({ name }) => isOne || !OWN.includes(name));
      details.append(html("div", { class: "arguments" }, fields.map((field) => row(field.name, of.argument(field), "label"))));
      controls.forEach((control) => control.show());
    };
    details.addEventListener("toggle", fill);
    fill();
    return details;
  }

  function build(parts) {
    if (!parts.length) {
      const help = HELP.map(([keys, what]) => html("li", {}, html("kbd", {}, keys), what));
      return [html("p", { class: "quiet" }, "Click on what is wrong to change it. Pink marks a doubt. Orange is ink that nothing explains: click it for a suggestion."), html("ul", { class: "help wide-only" }, help)];
    }
    const kinds = [...new Set(parts.map(({ kind }) => kind))];
    const among = (...wanted) => new Controls(editor, kinds.filter((kind) => wanted.includes(kind)));
    const [all, lined, boxed] = [among(...kinds), among("node", "edge"), among("node", "label")];
    const isOne = parts.length === 1;
    const tools = [
      kinds.includes("edge") && iconButton(ICONS.reverse, "Reverse", commands.reverse, "R"),
      among("node").parts.length > 1 && iconButton(ICONS.edge, "Join them", commands.join, "E"),
      boxed.parts.length && iconButton(ICONS.duplicate, "Duplicate", commands.duplicate, "Ctrl+D"),
      iconButton(PAGE_ICONS.bin, "Delete", commands.remove, "Delete"),
    ];
    return [
      html("header", {}, html("h2", {}, isOne ? title(kinds[0]) : counted(parts.length, kinds.length > 1 ? "part" : kinds[0])), tools),
      isOne && row("Text", all.text("text"), "label"),
      boxed.parts.length > 1 && arrangingRow(boxed),
      kinds.includes("node") && nodeRows(among("node")),
      kinds.includes("edge") && edgeRows(among("edge")),
      lined.parts.length && lineRow(lined),
      row("Letters", all.colours("text_colour")),
      isOne && html("div", { class: "buttons" }, actions(parts[0])),
      kinds.length === 1 && allArguments(kinds[0], isOne),
    ];
  }

  editor.on("selection", () => {
    const parts = editor.isLocked ? [] : editor.selected;
    const wanted = JSON.stringify(parts.map(({ key, shape }) => [key, shape]));
    if (wanted !== layout) {
      const hadFocus = panel.element.contains(document.activeElement);
      [layout, controls] = [wanted, []];
      panel.element.replaceChildren(html("div", { class: "inspector" }, build(parts)));
      if (hadFocus) editor.host.stage.focus({ preventScroll: true });
    }
    for (const control of controls) control.show();
  });
  return panel;
}
