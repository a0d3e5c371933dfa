// A figure as one file. The page writes it itself, so that saving needs no server. See languages/figure_files.py.

import { dataUrl, download } from "./dom.js";
import { newFigure, setThumbnail } from "./library.js";
import { readSavedFigure } from "./server.js";

/** The text as it was typed, under the line that names its language and format. */
export const programFile = (text, setup) => (/^\s*# unrender \S+ program, format/m.test(text) ? text : `${setup.header}\n${text}`);

export async function saveFigureFile(figure, setup) {
  const { name, page, paper, strokes, text, reading } = figure;
  const saved = {
    format: setup.saved.format,
    format_version: setup.saved.version,
    language: setup.language,
    text: programFile(text, setup),
    alternatives: reading?.alternatives.slice(0, setup.saved.max_alternatives) ?? [],
    pad: paper && { size: paper, strokes, read_strokes: reading?.strokes === strokes ? undefined : reading?.strokes },
    input: { name, page, crop: reading?.crop ?? null, content: (await dataUrl(await figure.content())).split(",")[1] },
  };
  download(`${JSON.stringify(saved)}\n`, figure.stem + setup.saved.suffix);
}

export async function openFigureFile(fileName, file, setup) {
  const { input, pad, alternatives, ...saved } = await readSavedFigure(fileName, file);
  const text = saved.text.startsWith(`${setup.header}\n`) ? saved.text.slice(setup.header.length + 1) : saved.text;
  const binary = atob(input.content.replaceAll("-", "+").replaceAll("_", "/"));
  const content = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const strokes = pad?.strokes ?? [];
  const reading = text || alternatives.length ? { ...(pad ? { strokes: pad.read_strokes ?? strokes } : { crop: input.crop }), alternatives, found: alternatives[0]?.text ?? text } : null;
  const record = { name: input.name, page: setup.part && (input.page ?? 1), paper: pad?.size ?? null };
  const figure = newFigure({ ...record, history: { state: { text, strokes, reading } } }, pad ? null : new Blob([content]));
  try {
    const { picture, pages = 1 } = await (setup.part ? figure.photo() : figure.upload(reading ?? {}).read());
    figure.pages = pages;
    await setThumbnail(figure, picture);
  } catch {
    // Its program is worth having even so, and the stage will name the fault.
  }
  return figure;
}
