// Shows the chosen format, and copies or downloads it.

import { byId, say, sentence } from "./dom.js";

const NAMES = {
  tikz: "TikZ",
  tex: "LaTeX document",
  dot: "Graphviz (.dot)",
  gv: "Graphviz (.gv)",
  mmd: "Mermaid",
  drawio: "draw.io",
  scad: "OpenSCAD",
  text: "Program text",
};
const COPIED_MS = 1500;

const menu = byId("format");
let output = null;
let suffixes;

export const chosenFormat = () => menu.value;

/** `settled` gives a promise that holds until the output has caught up with the edits. */
export function setUpExporter(formats, onChoice, settled) {
  suffixes = formats;
  menu.append(...Object.keys(formats).map((format) => new Option(NAMES[format] ?? format.toUpperCase(), format)));
  menu.addEventListener("change", onChoice);
  byId("copy").addEventListener("click", () => settled().then(() => canCopy() && copy()));
  byId("download").addEventListener("click", () => settled().then(() => output && download()));
}

export function showOutput(written, inputName, format) {
  const name = (inputName.replace(/\.[^.]*$/, "") || "figure") + suffixes[format];
  output = { ...written, name };
  byId("output").value = written.text ?? "";
  byId("output").hidden = written.text === null;
  say("no-output", written.text === null ? `${name}, ${Math.ceil(written.blob.size / 1024)} KiB` : null);
  enableButtons();
}

/** What was written last no longer matches the program. With a cause, that is shown in its place. */
export function withdrawOutput(cause) {
  output = null;
  if (cause) {
    byId("output").hidden = true;
    say("no-output", sentence(cause));
  }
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
    byId("output").select();
    copied = output.text !== null && document.execCommand("copy");
  }
  byId("copy").textContent = copied ? "Copied" : "Not copied";
  setTimeout(() => (byId("copy").textContent = "Copy"), COPIED_MS);
}

function download() {
  // With a type of text/plain, some browsers add .txt to the name.
  const href = URL.createObjectURL(new Blob([output.blob], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: output.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
