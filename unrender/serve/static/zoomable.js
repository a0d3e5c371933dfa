// A picture that can be enlarged and panned.

import { html, loadedImage, svg } from "./dom.js";
import { Camera } from "./camera.js";

/** Fills the parent. Gives a function that shows a picture, and keeps the view if it is told to. */
export function zoomablePicture(parent, label) {
  const image = svg("image");
  const pane = html("div", { class: "pane" }, svg("svg", { role: "img", "aria-label": label }, image));
  const camera = new Camera(undefined, [16, 16, 56]);
  let latest;
  camera.attach(pane);
  parent.append(pane, camera.controls());

  return async (src, keepView = false) => {
    latest = src;
    if (!src) return image.removeAttribute("href");
    const { naturalWidth: width, naturalHeight: height } = await loadedImage(src);
    if (latest !== src) return;
    const isSameSize = image.getAttribute("width") === `${width}` && image.getAttribute("height") === `${height}`;
    for (const [name, value] of Object.entries({ href: src, width, height })) image.setAttribute(name, value);
    if (!keepView || !isSameSize) camera.fit(() => ({ x1: 0, y1: 0, x2: width, y2: height }));
  };
}
