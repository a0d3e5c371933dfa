// Keeps what the server derives from the shown program up to date: first the export, then the picture, then the review.

import { byId, dataUrl, say, sentence } from "./dom.js";
import { on } from "./events.js";
import { chosenFormat, options, setUpExporter, showFigure, showOutput, withdrawOutput } from "./exporter.js";
import { programFile } from "./figure_file.js";
import { shown } from "./library.js";
import { notice, notify } from "./notices.js";
import { isTypingProgram, showFault } from "./program.js";

const TYPING_MS = 150;
const REVIEW_MS = 250;

const dismissed = new Set();
let [setup, editor, actions] = [];
let version = 0; // counts the changes, so that a reply to an older program is dropped
let writtenVersion = 0;
let [writing, waiting] = [null, null];
let pictured = null; // the figure and the reading whose picture is on the stage
let reviewed = null; // the same, and the text, for the review

/** `withActions` has a label and a function for each kind of button that a message may ask for. */
export function setUpResults(withSetup, withEditor, withActions) {
  [setup, editor, actions] = [withSetup, withEditor, withActions];
  setUpExporter(setup, () => changed(), settled);
  on("shown", () => {
    pictured = reviewed = null;
    editor.open();
    clear();
  });
  on("shown changed", (figure) => figure === shown && follow());
  on("back", follow);
}

function clear() {
  showFigure(null);
  withdrawOutput();
  say("fit", null);
  byId("remarks").replaceChildren();
}

function follow() {
  editor.update();
  if (!shown?.reading) clear();
  if (shown && !byId("pad").open && (pictured?.figure !== shown || pictured.reading !== shown.reading)) showPicture(shown);
  changed(isTypingProgram() ? TYPING_MS : 0);
}

byId("pad").addEventListener("close", follow);

async function showPicture(figure) {
  const wanted = (pictured = { figure, reading: figure.reading });
  try {
    const input = await (setup.editor || (setup.part && !figure.reading) ? figure.photo() : figure.reading && figure.upload().read());
    if (input && pictured === wanted) editor.showPicture(input);
  } catch (error) {
    if (pictured !== wanted) return;
    pictured = null;
    if (error.status !== 0) notify("failure", error.message, { kind: "error" });
  }
}

function changed(waitMs = 0) {
  version++;
  byId("work").setAttribute("aria-busy", true);
  clearTimeout(waiting);
  waiting = setTimeout(settled, waitMs);
}

/** Brings the export up to date, with one request under way at a time. */
function settled() {
  writing ??= catchUp().finally(() => (writing = null));
  return writing;
}

async function catchUp() {
  while (writtenVersion !== version) {
    const wanted = version;
    const isStale = () => wanted !== version;
    const isSound = shown?.reading && (await write(shown, isStale));
    writtenVersion = wanted;
    if (isStale()) continue;
    if (isSound) setTimeout(() => isStale() || review(shown, isStale), REVIEW_MS);
    else byId("work").setAttribute("aria-busy", false);
  }
}

function draftOf({ text, reading }) {
  const partial = reading.alternatives.some((found) => found.partial && found.text === text);
  const found = setup.has_fitted_model ? reading.alternatives.slice(0, setup.saved.max_alternatives).map((found) => found.text) : [];
  return { text, options: { ...options }, partial, found };
}

/** The program's own text may have a fault, and needs the server only for its fitted model. */
async function typedFile(upload, draft) {
  const own = `${programFile(draft.text, setup).replace(/\n$/, "")}\n`;
  const alone = { blob: new Blob([own]), text: own };
  if (!setup.has_fitted_model) return alone;
  const warnings = ["This text lacks the fitted model, so only its calls will be drawn."];
  return upload.write({ ...draft, text: own }, "text").catch(() => ({ ...alone, warnings }));
}

/** Gives whether the program could be drawn. */
async function write(figure, isStale) {
  const [upload, draft, format] = [figure.upload(), draftOf(figure), chosenFormat()];
  const written = await (format === "text" ? typedFile(upload, draft) : upload.write(draft, format).catch((refusal) => refusal));
  if (isStale()) return false;
  if (!(written instanceof Error)) showOutput(written, figure.stem, format);
  else if (written.line || written.status === 0) withdrawOutput(`${written.line ? "Mend the program's fault first." : written.message} Program text can still be downloaded.`);
  else withdrawOutput(written.message);
  try {
    const { blob } = format === setup.figure_format && written.blob ? written : await upload.write(draft, setup.figure_format);
    // In an image, an SVG can run no script.
    const src = await dataUrl(new Blob([blob], { type: setup.figure_format === "svg" ? "image/svg+xml" : "image/png" }));
    if (isStale()) return false;
    showFigure(src);
    showFault(null);
    return true;
  } catch (refusal) {
    if (!isStale()) showFault(refusal.line ? refusal : null);
    return false;
  }
}

async function review(figure, isStale) {
  const { reading, text } = figure;
  try {
    if (reviewed?.reading !== reading || reviewed.text !== text) {
      const [found, { note }] = await Promise.all([figure.upload().review(draftOf(figure)), figure.upload().read()]);
      if (isStale()) return;
      say("fit", `fit ${found.fit.toFixed(2)}`);
      showRemarks(figure, [found.warning && { ...found.warning, kind: "warning" }, note && { text: sentence(note) }, ...pagesNote(figure), ...found.notes]);
      await editor.reviewed(found);
      reviewed = isStale() ? null : { reading, text };
    }
  } catch (refusal) {
    if (refusal.status !== 0 && !isStale()) showRemarks(figure, [{ text: sentence(refusal.message), kind: "error" }]);
  }
  if (!isStale()) byId("work").setAttribute("aria-busy", false);
}

const pagesNote = ({ page, pages }) => (pages > 1 ? [{ text: `This is page ${page} of ${pages}.`, action: "pages" }] : []);

function showRemarks(figure, remarks) {
  const elements = remarks.filter((remark) => remark && !dismissed.has(figure.id + remark.text)).map(({ text, kind, action }) => {
    const close = () => dismissed.add(figure.id + text) && element.remove();
    const element = notice(text, { kind, action: actions[action], close });
    return element;
  });
  if (elements.map((element) => element.textContent).join("") !== byId("remarks").textContent) byId("remarks").replaceChildren(...elements);
}
