// What the server said of the grammar and its colours. See description.py.

export const language = {};

export function setLanguage(description) {
  const defaults = Object.entries(description.functions).map(([kind, fields]) => [
    kind,
    Object.fromEntries(fields.filter((field) => "default" in field).map((field) => [field.name, field.default])),
  ]);
  Object.assign(language, description, { defaults: Object.fromEntries(defaults) });
}

export const fieldsOf = (kind) => language.functions[kind];
export const fieldOf = (kind, name) => fieldsOf(kind).find((field) => field.name === name);

export const TEXTS = ["text", "tail_text", "head_text"];
export const isDoubt = (name) => name.includes("doubt");

/** The kinds of head at an edge's source and at its target, as the exports draw them. */
export function headsOf({ head, tail, arrow, two_way }) {
  const drawn = (kind, hasArrowhead) => (kind && !language.arrowheads.includes(kind) ? kind : hasArrowhead ? (kind ?? "filled") : null);
  return [drawn(tail, two_way), drawn(head, arrow || two_way)];
}
