// The ways in which a picture comes in: chosen, dropped, pasted or drawn.

import { byId } from "./dom.js";
import { closePad, openPad, setUpPad } from "./pad.js";

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

export function setUpIntake(suffixes, onFile) {
  const chooser = byId("file");
  const take = (files) => {
    if (!files.length) return;
    closePad();
    onFile(files[0]);
  };

  chooser.accept = suffixes.join(",");
  chooser.addEventListener("change", () => {
    take(chooser.files);
    chooser.value = ""; // so that the same file can be chosen again
  });
  for (const button of document.querySelectorAll("[data-choose]")) button.addEventListener("click", () => chooser.click());

  setUpPad(onFile);
  for (const button of document.querySelectorAll("[data-draw]")) {
    button.hidden = !suffixes.includes(".png");
    button.addEventListener("click", openPad);
  }

  document.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    if (!files.length || (event.target === byId("program") && types.includes("text/plain"))) return;
    event.preventDefault();
    take(files);
  });

  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    take(event.dataTransfer.files);
  });
}
