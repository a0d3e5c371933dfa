// Small helpers for the document. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

/** Shows the message in an element, or hides the element if there is none. */
export function say(id, message) {
  const element = byId(id);
  if (element.textContent !== (message ?? "")) element.textContent = message ?? "";
  element.hidden = !message;
}

export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1);
