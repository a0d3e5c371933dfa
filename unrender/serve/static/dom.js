// Small helpers for the document. Text always goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

/** Makes an element. An attribute named onclick, oninput and so on is a listener, and false or null leaves one out. */
export const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A line drawn in a square of 24. */
export const icon = (path) => svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: path }));

export function iconButton(path, label, onclick, key) {
  return html("button", { class: "plain", "aria-label": label, title: key ? `${label} (${key})` : label, onclick }, icon(path));
}

/** Shows the message in an element, or hides the element if there is none. */
export function say(id, message) {
  const element = byId(id);
  if (element.textContent !== (message ?? "")) element.textContent = message ?? "";
  element.hidden = !message;
}

export const sentence = (text) => text && text[0].toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Whether the keys that are pressed there are text, and not commands. */
export const takesText = (element) => element.matches?.("textarea, select, input:not([type=checkbox], [type=range])");

export function download(content, name) {
  // With a type of text/plain, some browsers add .txt to the name.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function dataUrl(blob) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsDataURL(blob);
  });
}

export async function loadedImage(src) {
  const image = html("img", { src });
  await image.decode();
  return image;
}
