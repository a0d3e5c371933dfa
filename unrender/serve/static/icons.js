// The page's icons, as paths in a square of 24.

import { icon } from "./dom.js";

export const ICONS = {
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "m15 5 5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  figures: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  open: "M3 18V6h6l2 2h8v3M3 18l3-7h16l-3 7z",
  pen: "m4 20 1-4L16 5l3 3L8 19zM14 7l3 3",
  eraser: "M9 19 4 14 14 4l6 6-9 9zM9 9l6 6M11 19h9",
  save: "M12 4v11m-4-4 4 4 4-4M5 16v4h14v-4",
  crop: "M7 2v15h15M2 7h15v15",
  close: "m6 6 12 12M18 6 6 18",
  bin: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  previous: "m14 6-6 6 6 6",
  next: "m10 6 6 6-6 6",
  picture: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.01",
};

/** Puts the icon that it names at the start of each element with data-icon. */
export function addIcons() {
  for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(ICONS[element.dataset.icon]));
}
