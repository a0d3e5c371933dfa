// Starts the page, and takes each new picture to the server.

import { byId, say } from "./dom.js";
import { setUpIntake } from "./intake.js";
import { setUpResults, showSolved } from "./results.js";
import { Upload, readSetup } from "./server.js";

let setup;
let solving = null;

/** If it fails, what the page showed before stays. */
async function solve(file) {
  solving?.abort();
  const { signal } = (solving = new AbortController());
  say("failure", null);
  showProgress(`Solving ${file.name}…`);
  try {
    if (file.size > setup.max_upload_mib * 2 ** 20) {
      const limit = `the limit of ${setup.max_upload_mib} MiB`;
      throw new Error(`${file.name} is larger than ${limit}. Shrink it, or start the server with a higher --max-upload.`);
    }
    const upload = new Upload(file);
    const reading = await upload.read(signal);
    showSolved(upload, reading, await upload.solve(signal));
    const wasFirst = byId("work").hidden;
    byId("start").hidden = true;
    byId("work").hidden = byId("again").hidden = false;
    if (wasFirst) byId("name").focus();
  } catch (error) {
    if (signal.aborted) return;
    say("failure", error.message);
    scrollTo(0, 0);
  }
  showProgress(null);
}

function showProgress(message) {
  say("progress", message);
  document.body.classList.toggle("solving", Boolean(message));
}

try {
  setup = await readSetup();
  byId("language").textContent = setup.language;
  byId("accepted").textContent = `${setup.suffixes.join(" ")}, up to ${setup.max_upload_mib} MiB`;
  setUpResults(setup);
  setUpIntake(setup.suffixes, solve);
  byId("start").hidden = false;
} catch (error) {
  say("failure", error.message);
}
