// A solved picture: its alternatives, each with its own edits, and the panes that follow the program.

import { byId, say, sentence } from "./dom.js";
import { setUpEditor, showFault, showProgram } from "./editor.js";
import { chosenFormat, setUpExporter, showOutput, withdrawOutput } from "./exporter.js";

const TYPING_MS = 200;

const options = {}; // the state of the language's switches
let figureFormat;
let shown = null; // { upload, picture, note, alternatives, index }
let earlier = null; // the last one with edits that another picture replaced
let overlay = null;
let reviewed = null; // the alternative and the text that the overlay is of
let version = 0; // counts the changes, so that a reply to an older program is dropped
let drawnVersion = 0;
let redrawing = null;
let typing;

const current = () => shown.alternatives[shown.index];
const isEdited = (alternative) => alternative.text !== alternative.found;
const hasEdits = (solved) => Boolean(solved?.alternatives.some(isEdited));

export function setUpResults(setup) {
  figureFormat = setup.figure_format;
  setup.switches.forEach(addSwitch);
  setUpEditor((text) => {
    Object.assign(current(), { text, reverted: null });
    showRevert();
    changed(TYPING_MS);
  });
  setUpExporter(setup.formats, () => changed(), settled);
  byId("overlaid").addEventListener("change", showInput);
  byId("previous").addEventListener("click", () => step(-1));
  byId("next").addEventListener("click", () => step(1));
  byId("revert").addEventListener("click", revert);
  byId("back").addEventListener("click", () => show(earlier));
  addEventListener("beforeunload", (event) => {
    if (hasEdits(shown) || earlier) event.preventDefault();
  });
}

function addSwitch({ name, label, description, checked }) {
  const element = byId("switch").content.firstElementChild.cloneNode(true);
  const box = element.querySelector("input");
  element.title = description;
  element.append(label);
  options[name] = box.checked = checked;
  box.addEventListener("change", () => {
    options[name] = box.checked;
    changed();
  });
  byId("switch").before(element);
}

export function showSolved(upload, { picture, note }, programs) {
  const alternatives = programs.map(({ text, partial }) => ({ found: text, text, partial, reverted: null }));
  show({ upload, picture, note, alternatives, index: 0 });
}

function show(solved) {
  if (hasEdits(shown)) earlier = shown;
  else if (solved === earlier) earlier = null;
  shown = solved;
  overlay = reviewed = null;
  showInput();
  byId("figure").removeAttribute("src");
  byId("output").value = "";
  byId("name").textContent = shown.upload.name;
  say("back", earlier && `Back to your edits of ${earlier.upload.name}`);
  say("note", sentence(shown.note));
  for (const id of ["fit", "warning", "advice"]) say(id, null);
  showAlternative();
}

function step(by) {
  if (!shown.alternatives[shown.index + by]) return;
  shown.index += by;
  showAlternative();
}

function revert() {
  const alternative = current();
  const reverted = isEdited(alternative) ? alternative.text : null;
  Object.assign(alternative, { text: alternative.reverted ?? alternative.found, reverted });
  showAlternative();
}

function showAlternative() {
  const { index, alternatives } = shown;
  byId("place").textContent = `Alternative ${index + 1} of ${alternatives.length}`;
  // A disabled button would lose the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", index === 0);
  byId("next").setAttribute("aria-disabled", index === alternatives.length - 1);
  showProgram(current().text);
  showRevert();
  changed();
}

function showRevert() {
  say("revert", isEdited(current()) ? "Revert" : current().reverted === null ? null : "Restore edits");
}

function showInput() {
  const overlaid = byId("overlaid").checked && overlay;
  Object.assign(byId("input"), { src: overlaid || shown.picture, alt: overlaid ? "The result over the input" : "The input" });
}

function changed(waitMs = 0) {
  version++;
  byId("work").setAttribute("aria-busy", true);
  clearTimeout(typing);
  typing = setTimeout(settled, waitMs);
}

/** Brings the panes up to date, with one request under way at a time. */
function settled() {
  redrawing ??= catchUp().finally(() => (redrawing = null));
  return redrawing;
}

async function catchUp() {
  while (drawnVersion !== version) {
    const wanted = version;
    await redraw(() => wanted !== version);
    drawnVersion = wanted;
  }
  byId("work").setAttribute("aria-busy", false);
}

async function redraw(isStale) {
  const { upload } = shown;
  const format = chosenFormat();
  const draft = { text: current().text, options: { ...options }, partial: current().partial && !isEdited(current()) };
  try {
    const figure = await imageUrl(await upload.write(draft, figureFormat));
    if (isStale()) return;
    byId("figure").src = figure;
    showFault(null);

    const written = await upload.write(draft, format).catch((refusal) => refusal);
    if (isStale()) return;
    if (written instanceof Error) withdrawOutput(written.message);
    else showOutput(written, upload.name, format);

    if (reviewed?.alternative === current() && reviewed.text === draft.text) return;
    const review = await upload.review(draft);
    if (isStale()) return;
    overlay = review.overlay;
    reviewed = { alternative: current(), text: draft.text };
    showInput();
    say("fit", `fit ${review.fit.toFixed(2)}`);
    say("warning", sentence(review.warning));
    say("advice", [...review.notes, review.advice].filter(Boolean).map(sentence).join(" "));
  } catch (refusal) {
    if (isStale()) return;
    showFault(refusal);
    withdrawOutput();
  }
}

/** In an image, an SVG can run no script. */
function imageUrl({ blob }) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(new Blob([blob], { type: figureFormat === "svg" ? "image/svg+xml" : "image/png" }));
  });
}
