// The other readings, as a list of single differences with a name and a picture each.

import { html } from "../static/dom.js";
import { boundsOf, captionsOf } from "./captions.js";
import { differencesOf } from "./comparing.js";
import { Figure } from "./figure.js";
import { boxAround, centreOf, cornersOf } from "./geometry.js";
import { headsOf } from "./language.js";
import { figureLoupe, ghostsOf, photoLoupe, regionAround } from "./loupes.js";
import { nameOf, nodeName, quoted, words } from "./naming.js";
import { rewritten } from "./rewriting.js";

const MAX_DIFFERENCES = 40;

export function listedDifferences(editor, scene, found, alternatives) {
  const { figure } = editor;
  const base = editor.isLocked ? null : Figure.of(found);
  const others = base ? alternatives.filter((text) => text !== found).map((text) => Figure.of(text)).filter(Boolean) : [];
  const seen = new Map();
  for (const difference of others.flatMap((other) => differencesOf(base, other, figure))) {
    const after = figure.with(difference.edit);
    const label = labelOf(difference, figure, after);
    const bounds = boxAround([[difference.before, figure], [difference.after, after]].flatMap(([part, within]) => (part ? cornersOf(regionOf(part, within, difference.group)) : [])));
    const place = Object.values(centreOf(bounds)).map((value) => Math.round(value / figure.unit));
    const identity = [label.replace(/ \d+/g, ""), difference.before?.key ?? place].join(); // a new node's id differs between readings
    if (seen.has(identity)) continue;
    seen.set(identity, {
      label,
      applied: () => rewritten(figure, difference.edit),
      point: (isOn) => scene.pointed.replaceChildren(...(isOn ? ghostsOf(figure, difference.edit) : [])),
      get element() {
        const region = regionAround(bounds, 0.35 * figure.unit, 1.35);
        const changed = [...after.parts.values()].filter((part) => figure.parts.get(part.key) !== part);
        const now = figureLoupe("Now", region, figure, difference.before ? [difference.before] : []);
        return html("div", { class: "loupes" }, photoLoupe(region), now, figureLoupe("Then", region, after, changed));
      },
    });
  }
  return [...seen.values()].slice(0, MAX_DIFFERENCES);
}

const regionOf = (part, figure, group) => captionsOf(part, figure).find(({ field }) => field === group)?.box ?? boundsOf(part, figure);

function labelOf({ before, after, group }, figure, changed) {
  if (!before) return `Add ${nameOf(after, changed)}`;
  const name = nameOf(before, figure);
  if (!after) return `Remove ${name}`;
  if (group === "box") return `Resize ${name}`;
  if (group.endsWith("text")) return after[group] ? `Read ${before[group] ? quoted(before[group]) : `the text of ${name}`} as ${quoted(after[group])}` : `Remove the text ${quoted(before[group])}`;
  if (group === "ends") return endsLabel(before, after, name, changed);
  if (typeof after[group] === "boolean") return `Make ${name} ${after[group] ? "" : "not "}${words(group)}`;
  return group === "dividers" ? `Change the dividers of ${name}` : `Give ${name} the ${words(group)} ${words(after[group])}`;
}

function endsLabel(before, after, name, figure) {
  const isSwapped = before.source !== before.target && before.source === after.target && before.target === after.source;
  if (!isSwapped && (before.source !== after.source || before.target !== after.target)) return `Lead ${name} from ${figure.endsOf(after).map(nodeName).join(" to ")}`;
  const [old, now] = [headsOf(before), isSwapped ? headsOf(after).reverse() : headsOf(after)];
  const [oldCount, count] = [old, now].map((heads) => heads.filter(Boolean).length);
  if (count !== oldCount) return count > oldCount ? `Add a head to ${name}` : `Take a head off ${name}`;
  if (Boolean(old[0]) !== Boolean(now[0])) return `Reverse ${name}`;
  return old.join() === now.join() ? `Make ${name} ${after.route}` : `Give ${name} the head ${words(now.find((head, end) => head !== old[end]))}`;
}
