// Starts the page, and joins its parts.

import { setUpAlternatives } from "./alternatives.js";
import { openCropper, setUpCropper } from "./cropper.js";
import { byId, html, say } from "./dom.js";
import { on } from "./events.js";
import { saveFigureFile } from "./figure_file.js";
import { setUpGallery } from "./gallery.js";
import { addIcons } from "./icons.js";
import { setUpIntake } from "./intake.js";
import { setUpLibrary, show, showFromAddress, shown } from "./library.js";
import { dismiss, notify } from "./notices.js";
import { setUpPad } from "./pad.js";
import { markText, setUpProgram } from "./program.js";
import { setUpProgress } from "./progress.js";
import { setUpResults } from "./results.js";
import { faultOf, readSetup } from "./server.js";
import { setUpSolving } from "./solving.js";
import { addPanel } from "./tabs.js";
import { setUpUndoing } from "./undoing.js";

/** See viewer.js. */
async function loadEditor(setup) {
  if (setup.editor) document.head.append(html("link", { rel: "stylesheet", href: "editor/style.css" }));
  const { createEditor } = await import(setup.editor ? "../editor/main.js" : "./viewer.js");
  return createEditor({
    setup: setup.editor,
    stage: byId("stage"),
    addPanel,
    text: () => (shown?.reading ? shown.text : null),
    found: () => shown?.reading?.found ?? null,
    change: (text, label, run) => shown.change({ text }, label, run),
    ask: async (question, fields = {}, text = "") => shown.upload().question(question, text, fields),
    faultOf,
    markText,
    notify: (text) => notify("editor", text, { brief: true }),
    explain: (text) => (text ? notify("explanation", text) : dismiss("explanation")),
  });
}

function showFrame(setup) {
  document.title = shown ? `${shown.title} – Unrender` : "Unrender";
  byId("start").hidden = Boolean(shown);
  byId("work").hidden = !shown;
  for (const element of document.querySelectorAll("[data-with-figure]")) element.hidden = !shown;
  byId("crop").hidden = !shown || !setup.part || Boolean(shown.paper);
  byId("crop-label").textContent = byId("progress-crop").textContent = shown?.pages > 1 ? "Page and crop" : "Crop";
  say("name", shown?.title);
}

function setUpFrame(setup) {
  const save = () => shown && saveFigureFile(shown, setup).catch((error) => notify("failure", error.message, { kind: "error" }));
  byId("accepted").textContent = `Reads the ${setup.language} language from ${setup.suffixes.join(" ")} of at most ${setup.max_upload_mib} MiB`;
  byId("home").addEventListener("click", () => show(null));
  byId("save").addEventListener("click", save);
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
    event.preventDefault();
    save();
  });
  for (const button of document.querySelectorAll("[data-close]")) button.addEventListener("click", () => button.closest("dialog").close());
  on("shown", () => showFrame(setup));
}

addIcons();
on("down", () => notify("down", "The server does not answer. Your edits are kept. Start unrender serve again, and the page will go on by itself.", { kind: "error" }));
on("back", () => dismiss("down"));

const setup = await readSetup().catch(() => new Promise((resolve) => on("back", () => resolve(readSetup()))));
const editor = await loadEditor(setup);
setUpFrame(setup);
setUpProgram(editor.caretAt);
setUpResults(setup, editor, { crop: ["Crop", openCropper], pages: ["Choose a page", openCropper], review: editor.review && ["Review", editor.review] });
setUpAlternatives(editor);
addPanel("program", "Program", { element: byId("program-pane") });
addPanel("export", "Export", { element: byId("export-pane") });
setUpSolving(editor);
setUpProgress();
setUpUndoing();
setUpCropper();
setUpPad(setup);
setUpGallery();
await setUpLibrary(setup.language);
setUpIntake(setup);
showFromAddress();
