// What the stage says while its figure is being solved, or has not been.

import { byId, say } from "./dom.js";
import { on } from "./events.js";
import { shown } from "./library.js";
import { cancel, othersWaiting, progressOf, solve } from "./solving.js";

export function setUpProgress() {
  byId("cancel").addEventListener("click", () => cancel(shown));
  byId("cancel-all").addEventListener("click", () => [...othersWaiting(shown), shown].forEach(cancel));
  byId("retry").addEventListener("click", () => solve([shown]));
  on("shown status changed", () => shown && update(shown));
}

function update(figure) {
  const { status, reading } = figure;
  const isBusy = typeof status === "string";
  const stopped = status?.status === 0 ? "It will be read when the server is back." : (status?.message ?? "It has not been read yet.");
  byId("progress").hidden = Boolean(reading) && !status;
  byId("progress").className = `progress ${isBusy ? "busy" : status?.status ? "failed" : ""}`;
  say("progress-text", isBusy ? progressOf(figure) : stopped);
  say("cancel", isBusy ? "Cancel" : status && reading ? "Dismiss" : null);
  say("retry", isBusy || status?.status === 0 ? null : status ? "Try again" : "Read it");
  byId("retry").classList.toggle("primary", !status);
  byId("cancel-all").hidden = !isBusy || !othersWaiting(figure).length;
  byId("progress-crop").hidden = isBusy || byId("crop").hidden || status?.status === 0;
}
