// How the parts of the page hear of each other.
//
// shown     another figure is shown, or none
// changed   a figure's state has changed: its text, its strokes or its reading
// status    a figure waits, is being solved, or has stopped
// listed    the list of figures has changed
// down, back  the server has gone, or has come back

const listeners = {};

export function on(names, listener) {
  for (const name of names.split(" ")) (listeners[name] ??= []).push(listener);
}

export function emit(name, ...details) {
  for (const listener of listeners[name] ?? []) listener(...details);
}
