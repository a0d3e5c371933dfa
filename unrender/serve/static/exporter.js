// Shows the chosen format, and copies or downloads it.

import { byId, download, html, say, sentence } from "./dom.js";
import { zoomablePicture } from "./zoomable.js";

const NAMES = {
  tikz: "TikZ",
  tex: "LaTeX document",
  dot: "Graphviz",
  mmd: "Mermaid",
  drawio: "draw.io",
  scad: "OpenSCAD",
  text: "Program text",
};
const COPIED_MS = 1500;

const menu = byId("format");
let output = null;
let suffixes;

/** The values of the language's options, where the user has set them. */
export const options = {};
export const chosenFormat = () => menu.value;

/** `settled` gives a promise that holds until the output has caught up with the edits. */
export function setUpExporter(setup, onChoice, settled) {
  suffixes = setup.formats;
  menu.append(...Object.keys(suffixes).map((format) => new Option(NAMES[format] ?? format.toUpperCase(), format)));
  menu.addEventListener("change", onChoice);
  byId("options").append(...setup.controls.map((control) => controlFor(control, onChoice)));
  byId("copy").addEventListener("click", () => settled().then(() => canCopy() && copy()));
  byId("download").addEventListener("click", () => settled().then(() => output && download(output.blob, output.name)));
  byId("show-code").addEventListener("click", () => showCode(byId("code").hidden));
  const showLarge = zoomablePicture(byId("large-picture"), "The figure that the program draws");
  byId("enlarge").addEventListener("click", () => {
    byId("large").showModal();
    showLarge(byId("figure").getAttribute("src"));
  });
}

function controlFor({ name, label, description, value }, onChoice) {
  const isSwitch = typeof value === "boolean";
  const onchange = ({ target }) => {
    options[name] = isSwitch ? target.checked : target.value.trim();
    if (options[name] === "") delete options[name];
    onChoice();
  };
  if (isSwitch) return html("label", { class: "switch", title: description }, html("input", { type: "checkbox", role: "switch", checked: value, onchange }), label);
  return html("label", { class: "setting", title: description }, label, html("input", { placeholder: value ?? "auto", "data-draft": true, onchange }));
}

function showCode(isShown) {
  byId("code").hidden = !isShown;
  byId("enlarge").hidden = isShown;
  byId("show-code").setAttribute("aria-pressed", isShown);
}

export function showFigure(src) {
  if (src) byId("figure").src = src;
  else byId("figure").removeAttribute("src");
}

export function showOutput(written, stem, format) {
  output = { ...written, name: stem + suffixes[format] };
  byId("output").value = written.text ?? "";
  byId("output").hidden = written.text === null;
  say("no-output", written.text === null ? `${output.name}, ${Math.ceil(written.blob.size / 1024)} KiB` : null);
  say("export-note", written.warnings?.join(" "));
  enableButtons();
}

/** What was written last no longer matches the program. */
export function withdrawOutput(cause) {
  output = null;
  byId("output").value = "";
  say("no-output", null);
  say("export-note", sentence(cause));
  enableButtons();
}

function canCopy() {
  return output && (output.text !== null || (output.blob.type === "image/png" && navigator.clipboard?.write));
}

function enableButtons() {
  byId("copy").disabled = !canCopy();
  byId("download").disabled = !output;
}

async function copy() {
  let copied = true;
  try {
    if (output.text === null) await navigator.clipboard.write([new ClipboardItem({ "image/png": output.blob })]);
    else await navigator.clipboard.writeText(output.text);
  } catch {
    // Browsers keep the clipboard from a page that is neither on loopback nor encrypted.
    showCode(true);
    byId("output").select();
    copied = output.text !== null && document.execCommand("copy");
  }
  byId("copy").textContent = copied ? "Copied" : "Not copied";
  setTimeout(() => (byId("copy").textContent = "Copy"), COPIED_MS);
}
