// The queue of figures to solve. A figure that is read again keeps its edits.

import { counted } from "./dom.js";
import { on } from "./events.js";
import { listed, setThumbnail } from "./library.js";
import { notify } from "./notices.js";

const queue = [];
let running = null;
let editor;

export function setUpSolving(withEditor) {
  editor = withEditor;
  on("back", () => solve(listed().filter((figure) => figure.status?.status === 0), false));
}

/** If they are `urgent`, they go first, and the search that is under way stops. */
export function solve(figures, urgent = true) {
  if (urgent && running) cancel(running.figure);
  for (const figure of figures) {
    cancel(figure);
    figure.setStatus("waiting");
  }
  queue.splice(urgent ? 0 : queue.length, 0, ...figures);
  work();
}

export function cancel(figure) {
  if (queue.includes(figure)) queue.splice(queue.indexOf(figure), 1);
  if (running?.figure === figure) {
    running.abort();
    running = null;
    queueMicrotask(work);
  }
  figure.setStatus(null);
}

export const othersWaiting = (figure) => queue.filter((other) => other !== figure);

async function work() {
  if (running || !queue.length) return;
  const figure = queue.shift();
  const job = (running = Object.assign(new AbortController(), { figure }));
  const reading = figure.paper ? { strokes: figure.strokes } : { crop: figure.wantedCrop ?? null };
  let failure = null;
  figure.setStatus("solving");
  try {
    const upload = figure.upload(reading);
    const { picture } = await upload.read();
    reading.alternatives = await upload.solve(job.signal);
    if (running !== job) return;
    take(figure, reading);
    if (figure.paper || !figure.thumbnail) setThumbnail(figure, picture ?? (await figure.photo()).picture);
  } catch (error) {
    failure = error;
  }
  if (running !== job) return;
  running = null;
  figure.setStatus(failure);
  work();
}

function take(figure, reading) {
  const best = reading.alternatives[0].text;
  const merged = figure.isEdited ? editor.merged(figure.reading.found, best, figure.text) : { found: best, text: best };
  reading.found = merged?.found ?? figure.reading.found;
  if (!merged) notify("merged", "The program has a fault, so it was kept as it is. Mend it, and take the new parts from Alternatives.");
  const state = { reading, text: merged?.text ?? figure.text };
  if (figure.reading || figure.paper) return figure.change(state, "reading the picture");
  Object.assign(figure.history.state, state); // there is nothing before it to go back to
  figure.changed();
}

export function progressOf(figure) {
  const more = othersWaiting(figure).length;
  if (figure.status === "waiting") return `${figure.title} is waiting for its turn…`;
  return `Reading ${figure.title}…${more ? ` ${counted(more, "more picture")} will follow.` : ""}`;
}
