// The ways in which files come in: chosen, dropped or pasted.

import { byId, counted, takesText } from "./dom.js";
import { openFigureFile } from "./figure_file.js";
import { add, newFigure, setThumbnail, show } from "./library.js";
import { dismiss, notify } from "./notices.js";
import { solve } from "./solving.js";

const MAX_FILES = 50;
const MAX_FAILURES_SHOWN = 3;

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
let setup;
let latest = 0;

export function setUpIntake(withSetup) {
  setup = withSetup;
  const chooser = byId("file");
  chooser.accept = [...setup.suffixes, setup.saved.suffix].join(",");
  chooser.addEventListener("change", () => {
    take([...chooser.files]);
    chooser.value = ""; // so that the same file can be chosen again
  });
  for (const button of document.querySelectorAll("[data-choose]")) button.addEventListener("click", () => chooser.click());

  document.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    if (!files.length || (takesText(event.target) && types.includes("text/plain"))) return;
    event.preventDefault();
    take([...files]);
  });

  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const dropped = items.map((item) => (item.webkitGetAsEntry()?.isDirectory ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
    take((await Promise.all(dropped)).flat());
  });
}

/** Those of a folder that can be read, with a note of the rest. */
async function filesIn(folder) {
  const [reader, entries] = [folder.createReader(), []];
  const more = () => new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
  for (let batch = await more(); batch.length; batch = await more()) entries.push(...batch.filter(({ name }) => name[0] !== "."));
  const suffixes = [...setup.suffixes, setup.saved.suffix];
  const wanted = entries.filter((entry) => entry.isFile && suffixes.some((suffix) => entry.name.toLowerCase().endsWith(suffix)));
  const rest = counted(entries.length - wanted.length, "other item");
  if (!wanted.length) notify("folder", `The folder ${folder.name} holds no file that can be read. Subfolders are not opened, so drop the files themselves.`);
  else if (wanted.length < entries.length) notify("folder", `Of the folder ${folder.name}, ${rest} could not be read: subfolders, or files of other kinds.`);
  wanted.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  return (await Promise.all(wanted.map((entry) => new Promise((resolve) => entry.file(resolve, () => resolve([])))))).flat();
}

/** The first good file is shown. If there is none, what the page showed before stays. */
async function take(files) {
  if (!files.length) return;
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  for (const name of ["failure", "batch"]) dismiss(name);
  const [turn, failures, taken] = [++latest, [], []];
  document.body.classList.add("opening");
  for (const file of files.slice(0, MAX_FILES)) {
    try {
      const figure = add(await figureOf(file));
      const isFirst = taken.push(figure) === 1 && turn === latest;
      if (isFirst) show(figure);
      if (!figure.reading) solve([figure], isFirst);
    } catch (error) {
      failures.push(error.message.startsWith(file.name) ? error.message : `${file.name}: ${error.message}`);
    }
    if (turn === latest && taken.length) document.body.classList.remove("opening");
  }
  if (turn === latest) document.body.classList.remove("opening");
  const unlisted = failures.splice(MAX_FAILURES_SHOWN).length;
  if (unlisted) failures.push(`${counted(unlisted, "more file")} could not be opened.`);
  if (files.length > MAX_FILES) failures.push(`Only the first ${MAX_FILES} of ${files.length} files were opened. Give the rest afterwards.`);
  if (failures.length) notify("failure", failures.join("\n"), { kind: "error" });
  const list = () => byId("show-figures").click();
  if (taken.length > 1) notify("batch", `${taken.length} files were opened, and are read in turn.`, { action: ["Show them", list] });
}

async function figureOf(file) {
  const isSaved = file.name.toLowerCase().endsWith(setup.saved.suffix);
  if (!isSaved && file.size > setup.max_upload_mib * 2 ** 20) {
    throw new Error(`${file.name} is larger than the limit of ${setup.max_upload_mib} MiB. Shrink it, or start the server with a higher --max-upload.`);
  }
  // A copy, since a browser refuses to read a file again once it has changed.
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("it is a folder, or the browser cannot read it. Give the files themselves.");
  });
  if (isSaved) return openFigureFile(file.name, new Blob([bytes]), setup);
  const figure = newFigure({ name: file.name, page: setup.part && (setup.part.page ?? 1) }, new Blob([bytes]));
  figure.wantedCrop = setup.part?.crop;
  try {
    const { picture, pages = 1 } = await (setup.part ? figure.photo() : figure.upload({}).read());
    figure.pages = pages;
    await setThumbnail(figure, picture);
  } catch (refusal) {
    if (refusal.status !== 0) throw refusal; // without a server it is kept, and read later
  }
  return figure;
}
