// The list of figures, on the first screen and in a dialog.

import { byId, html, icon, iconButton } from "./dom.js";
import { on } from "./events.js";
import { ICONS } from "./icons.js";
import { listed, refresh, remove, show, shown } from "./library.js";
import { cancel } from "./solving.js";

const dialog = byId("figures");
const TIME = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export function setUpGallery() {
  byId("show-figures").addEventListener("click", () => {
    dialog.showModal();
    list();
    refresh();
  });
  on("listed status shown", list);
}

function list() {
  const figures = listed();
  byId("figure-count").textContent = figures.length || "";
  byId("show-figures").classList.toggle("working", figures.some((figure) => typeof figure.status === "string"));
  byId("recent").hidden = !figures.length;
  byId("recent-list").replaceChildren(...(shown || dialog.open ? [] : figures.map(card)));
  byId("figure-list").replaceChildren(...(dialog.open ? figures.map(card) : []));
  byId("no-figures").hidden = figures.length > 0;
}

dialog.addEventListener("close", list);

function card(figure) {
  const open = () => {
    dialog.close();
    show(figure);
  };
  const drop = () => {
    cancel(figure);
    remove(figure);
  };
  const picture = figure.thumbnail ? html("img", { src: figure.thumbnail, alt: "" }) : icon(figure.paper ? ICONS.pen : ICONS.picture);
  const words = [html("strong", {}, figure.title), html("span", { class: "quiet small" }, stateOf(figure))];
  return html(
    "li",
    { "aria-current": figure === shown && "true" },
    html("button", { class: "card", onclick: open }, html("span", { class: "thumbnail" }, picture), words),
    iconButton(ICONS.bin, `Delete ${figure.title}`, drop),
  );
}

function stateOf({ status, reading, updated }) {
  if (typeof status === "string") return status === "waiting" ? "Waiting…" : "Reading…";
  if (!reading) return status ? "Could not be read" : "Not read yet";
  return TIME.format(updated);
}
