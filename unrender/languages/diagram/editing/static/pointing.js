// Turns presses, taps and hovering on the stage into selections and drags, for a mouse, a pen or a finger.

import { Drags } from "./drags.js";
import { distance, grown, holds, least } from "./geometry.js";
import { PORT_GAP } from "./handles.js";
import { pick } from "./picking.js";

const REACH = { mouse: 7, pen: 9, touch: 14 }; // screen pixels

export function setUpPointing(editor, scene, { typing, proposals, commands }) {
  const { camera, pane, photoPane } = scene;
  const { stage } = editor.host;
  const reachOf = (event) => (REACH[event.pointerType] ?? REACH.mouse) / camera.scale;

  /** A port lies on the edges that leave its node, so it answers only to a drag. */
  function targetAt(event, within = pane) {
    const [spot, reach] = [camera.pointAt(event, within), reachOf(event)];
    const hit = editor.isLocked ? null : pick(editor.figure, spot, reach);
    const near = within === pane ? scene.handles.filter((handle) => distance(handle.spot, spot) <= 1.15 * reach) : [];
    const handle = least(near.filter(({ kind }) => kind !== "port" || hit?.part.kind !== "node"), (found) => distance(found.spot, spot));
    return { spot, reach, hit, handle };
  }

  function dragFor(event) {
    const { spot, reach, hit, handle } = targetAt(event);
    const drags = new Drags(editor, spot, reach);
    if (editor.tool === "edge") return drags.connecting(hit && hit.part.kind !== "edge" ? hit.part : null);
    if (editor.tool !== "select") return drags.framing(editor.tool);
    if (handle) return drags[handle.kind](handle);
    const isSelected = hit && editor.selection.includes(hit.part.key);
    if (event.pointerType === "touch" && !isSelected) return null; // a finger pans, unless it is on what it has selected
    if (hit?.caption && hit.part.kind !== "label") return drags.movingCaption(hit.part, hit.caption.field);
    if (!hit || hit.part.kind === "edge") return drags.selecting(event.shiftKey ? editor.selected : []);
    return drags.moving(hit.part, isSelected ? editor.selected : [hit.part]);
  }

  function press(event) {
    typing.close();
    proposals.close();
    stage.focus({ preventScroll: true });
    const drag = editor.isLocked || editor.tool === "pan" || stage.classList.contains("panning") ? null : dragFor(event);
    if (!drag) return null;
    const [figure, held] = [editor.figure, targetAt(event)];
    const cancel = () => {
      scene.setExtras([]);
      editor.preview(null);
    };
    return {
      move(moved) {
        if (editor.figure !== figure) return camera.cancelGesture(); // by an undo, or a reading that has come
        const { edit, extras = [], selection } = drag(camera.pointAt(moved), moved);
        const isHeld = !held.handle && editor.tool === "select" && held.hit && !editor.selection.includes(held.hit.part.key);
        if (selection ? selection.length !== editor.selection.length : isHeld) editor.select(selection ?? [held.hit.part]);
        editor.preview(edit ?? null);
        scene.setExtras(extras);
      },
      end(lifted) {
        const { edit, label, types } = editor.figure === figure ? drag(camera.pointAt(lifted), lifted) : {};
        scene.setExtras([]);
        if (!edit) return editor.preview(null);
        commands.add(edit, label, types);
      },
      cancel,
    };
  }

  function tap(event, isDouble, within = pane) {
    if (editor.isLocked || editor.tool === "pan") return;
    const { spot, reach, hit } = targetAt(event, within);
    if (editor.tool === "node" || editor.tool === "label") return commands.addAt(editor.tool, spot);
    if (isDouble) return hit ? typing.open(hit.part, hit.caption?.field) : commands.addAt("node", spot);
    if (hit && (event.shiftKey || event.ctrlKey || event.metaKey)) {
      const others = editor.selected.filter((part) => part !== hit.part);
      return editor.select(others.length < editor.selection.length ? others : [...others, hit.part]);
    }
    editor.select(hit ? [hit.part] : []);
    if (!hit && proposals.isOnInk(spot, reach / 2)) proposals.open(spot);
  }

  camera.attach(pane, press, tap);
  camera.attach(photoPane, () => void (typing.close(), proposals.close(), stage.focus()), (event, isDouble) => tap(event, isDouble, photoPane));
  pane.addEventListener("pointerleave", () => scene.setHovered(null));
  pane.addEventListener("pointermove", (event) => {
    if (camera.isBusy || event.pointerType === "touch") return;
    const { spot, reach, hit, handle } = targetAt(event);
    const last = editor.figure.parts.get(scene.hovered);
    const isAtPorts = last?.kind === "node" && (last.shape !== "plate" || handle) && holds(grown(last, PORT_GAP / camera.scale + reach), spot) && hit?.part.kind !== "node";
    scene.setHovered(isAtPorts ? last : hit?.part);
    const isMovable = hit && (hit.caption || hit.part.kind !== "edge");
    const selecting = handle?.cursor ?? (isMovable ? "move" : hit ? "pointer" : proposals.isOnInk(spot, reach / 2) ? "copy" : "default");
    pane.style.cursor = { select: selecting, pan: "grab" }[editor.tool] ?? "crosshair";
  });
}
