// Joins the parts of the editor, and gives the page what serve/static/viewer.js describes.

import { commandsFor } from "./commands.js";
import { merged } from "./comparing.js";
import { listedDifferences } from "./differences.js";
import { Editor } from "./editor.js";
import { setUpFetching } from "./fetching.js";
import { setUpInspector } from "./inspector.js";
import { setUpKeys } from "./keys.js";
import { setLanguage } from "./language.js";
import { setUpPointing } from "./pointing.js";
import { setUpProposals } from "./proposals.js";
import { setUpReview } from "./review.js";
import { Scene } from "./scene.js";
import { setUpToolbar } from "./toolbar.js";
import { setUpTyping } from "./typing.js";

export function createEditor(host) {
  setLanguage(host.setup);
  Object.assign(host.stage, { tabIndex: 0, role: "application", ariaLabel: "The figure. The keys [ and ] select its parts." });
  const editor = new Editor(host);
  const scene = new Scene(editor);
  const typing = setUpTyping(editor, scene);
  const commands = commandsFor(editor, scene, typing);
  const proposals = setUpProposals(editor, scene, commands);
  const review = setUpReview(editor, setUpInspector(editor, commands));
  const fetchMissing = setUpFetching(editor);
  setUpToolbar(editor, scene);
  setUpPointing(editor, scene, { typing, proposals, commands });
  setUpKeys(editor, scene, { commands, review, proposals });

  return {
    open: () => editor.open(),
    showPicture(photo) {
      editor.photo = photo;
      editor.emit("photo");
    },
    update: () => editor.update(),
    reviewed: () => Promise.all([proposals.refresh(), fetchMissing()]),
    caretAt(start, end) {
      const calls = editor.isLocked ? [] : [...editor.figure.calls];
      const within = calls.filter(([, call]) => (start < end ? call.start < end && start < call.end : call.start <= start && start <= call.end));
      const chosen = within.length ? within : calls.filter(([, call]) => call.lineStart <= start && start <= call.lineEnd);
      editor.select(chosen.map(([key]) => editor.figure.parts.get(key)), { reveal: true });
    },
    review: () => review.step(1),
    differences: (found, alternatives) => listedDifferences(editor, scene, found, alternatives),
    merged(...texts) {
      const figures = texts.map((text) => editor.read(text));
      return figures.includes(null) ? null : merged(...figures);
    },
  };
}
