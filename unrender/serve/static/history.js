// A state and the steps that led to it, to undo and redo. A state is an object whose fields are never changed in place.

const MAX_STEPS = 1000;
const PAUSE_MS = 1500;

export class History {
  #run = null; // the changes that are being joined into the last step

  constructor({ state, done = [], undone = [] }) {
    Object.assign(this, { state, done, undone });
  }

  /** Changes of one `run`, such as the letters of a word, become one step until there is a pause. */
  change(fields, label, run = null, now = Date.now()) {
    const after = { ...this.state, ...fields };
    if (!Object.keys(changesBetween(this.state, after)).length) return false;
    const joins = run !== null && this.#run?.name === run && now - this.#run.time < PAUSE_MS;
    const before = joins ? applied(this.state, this.done.pop(), 0) : this.state;
    const changes = changesBetween(before, after);
    const isStep = Object.keys(changes).length > 0;
    if (isStep) this.done.push({ label, changes });
    if (this.done.length > MAX_STEPS) this.done.shift();
    this.#run = isStep ? { name: run, time: now } : null;
    this.state = after;
    this.undone = [];
    return true;
  }

  /** These two give the step that they took, if there was one. */
  undo() {
    return this.#move(this.done, this.undone, 0);
  }

  redo() {
    return this.#move(this.undone, this.done, 1);
  }

  #move(from, to, side) {
    const step = from.pop();
    if (!step) return null;
    to.push(step);
    this.state = applied(this.state, step, side);
    this.#run = null;
    return step;
  }
}

/** For each field that differs, its two `sides`. Of a string, they hold only the stretch that differs, from `at`. */
function changesBetween(before, after) {
  const changes = {};
  for (const [name, value] of Object.entries(after)) {
    const old = before[name];
    if (old === value) continue;
    changes[name] = typeof old === "string" && typeof value === "string" ? splice(old, value) : { sides: [old, value] };
  }
  return changes;
}

export function splice(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [at, tail] = [0, 0];
  while (at < shorter && before[at] === after[at]) at++;
  while (tail < shorter - at && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { at, sides: [before, after].map((text) => text.slice(at, text.length - tail)) };
}

function applied(state, step, side) {
  const result = { ...state };
  for (const [name, { at, sides }] of Object.entries(step.changes)) {
    const value = state[name];
    result[name] = at === undefined ? sides[side] : value.slice(0, at) + sides[side] + value.slice(at + sides[1 - side].length);
  }
  return result;
}
