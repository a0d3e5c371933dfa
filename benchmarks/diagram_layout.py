"""Checks the TikZ of a folder of diagram programs with pdflatex: its size, its labels, and what an edit changes.

    unrender solve ../shared/data/wild/pictures -o programs/
    python -m benchmarks.diagram_layout programs/ [--width 8cm] [--font-size 8pt] [--edits] [--pictures FOLDER]

Labels are judged on what TeX draws, and not on the layout's estimates. Each figure is drawn three times: its lines
alone, its text alone, and whole. It fails if a figure is too large with no warning.
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pypdfium2

from unrender.arrays import Array
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.language import Diagram
from unrender.languages.diagram.writing.options import points
from unrender.languages.program_files import read_program
from unrender.program.statements import Program

_PIXELS_PER_POINT = 3
_VIEWS = {
    "whole": "",
    "lines": "every node/.append style={text opacity=0, fill opacity=0}, masked/.append style={fill opacity=1}",
    "text": "opacity=0, every node/.append style={text opacity=1, text=black}",
}
"""What each view adds to the style `every diagram`."""
_PLACE = re.compile(r"\((\w+)\) at (\(.*?\))")


class Measured(NamedTuple):
    width: float
    """In points."""
    crossings: int
    """The words that a line touches. Text that leaves its node is touched by the outline."""
    picture: Array


def measured(snippets: Sequence[str]) -> list[Measured]:
    needs = dict.fromkeys(re.findall(r"\\use\w+{.*?}", "".join(snippet.partition("\n")[0] for snippet in snippets)))
    pages = [
        rf"{{\tikzset{{every diagram/.style={{{view}}}}}\sbox0{{{snippet.strip()}}}\typeout{{width \the\wd0}}"
        r"\pdfpagewidth\wd0 \pdfpageheight\dimexpr\ht0+\dp0\relax\shipout\box0}"
        for snippet in snippets
        for view in _VIEWS.values()
    ]
    preamble = rf"\documentclass{{article}}{''.join(needs)}\hoffset-1in\voffset-1in"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.tex").write_text("\n".join([preamble, r"\begin{document}", *pages, r"\end{document}"]))
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"]
        done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise SystemExit(f"pdflatex failed:\n{done.stdout[-1500:]}")
        document = pypdfium2.PdfDocument(Path(folder, "all.pdf").read_bytes())
    widths, results = re.findall(r"width ([\d.]+)pt", done.stdout), []
    for first in range(0, len(pages), len(_VIEWS)):
        whole, lines, text = (document[first + view].render(_PIXELS_PER_POINT).to_numpy().copy() for view in range(3))
        results.append(Measured(float(widths[first]), _crossings(lines.min(2) < 160, text.min(2) < 160), whole))
    return results


def _crossings(lines: Array, text: Array) -> int:
    words = cv2.connectedComponents(cv2.dilate(text.view(np.uint8), np.ones((3, 5 * _PIXELS_PER_POINT))))[1]
    return len(np.unique(words[lines & (cv2.dilate(text.view(np.uint8), np.ones((2, 2))) > 0)]))


def _edits(figure: Figure) -> Iterator[tuple[str, Figure]]:
    """Each edge deleted, and the last letter of each text replaced by two, as when it was misread."""

    def corrected(text: str) -> str:
        return f"{text}n" if text.endswith("$") else f"{text[:-1]}an"

    for index, edge in enumerate(figure.edges):
        before, after = figure.edges[:index], figure.edges[index + 1 :]
        yield "an edge is deleted", figure._replace(edges=[*before, *after])
        if edge.text:
            edges = [*before, edge._replace(text=corrected(edge.text)), *after]
            yield "an edge's text is corrected", figure._replace(edges=edges)
    for key, node in figure.nodes.items():
        if node.text:
            nodes = figure.nodes | {key: node._replace(text=corrected(node.text))}
            yield "a node's text is corrected", figure._replace(nodes=nodes)


def _print_stability(diagram: Diagram, programs: Sequence[Program]) -> None:
    counts = Counter[tuple[str, str]]()
    for program in programs:
        first = str(diagram.writers["tikz"](program, None))
        for kind, figure in _edits(Figure.of(program)):
            edited = str(diagram.writers["tikz"](figure.calls(), None))
            old, new = ([place for _, place in _PLACE.findall(source)] for source in (first, edited))
            counts[kind, "all"] += 1
            counts[kind, "still"] += old == new
            counts[kind, "local"] += len(set(first.splitlines()) - set(edited.splitlines())) <= 1
    for kind in dict.fromkeys(kind for kind, _ in counts):
        total, still, local = (counts[kind, what] for what in ("all", "still", "local"))
        print(
            f"{kind}: {total} times; no node moves in {still / total:.0%}, and one line changes in {local / total:.0%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="A folder of program text.")
    parser.add_argument("--width", default="345pt")
    parser.add_argument("--font-size", default="8pt")
    parser.add_argument("--edits", action="store_true", help="Also measure what single edits change.")
    parser.add_argument("--pictures", type=Path, help="A folder for a PNG of each compiled figure.")
    flags = parser.parse_args()
    diagram = Diagram().with_options(width=flags.width, font_size=flags.font_size)
    programs = {path.stem: read_program(path, lambda _: diagram)[1] for path in sorted(flags.programs.glob("*.txt"))}
    snippets, warnings, seconds = [], [], []
    for program in programs.values():
        start = time.process_time()
        snippets.append(str(diagram.writers["tikz"](program, None)))
        seconds.append(time.process_time() - start)
        warnings.append(diagram.export_warnings(program, "tikz"))
    totals = Counter[str]()
    for name, snippet, found, result in zip(programs, snippets, warnings, measured(snippets), strict=True):
        fits, is_warned = result.width <= points(flags.width), any("cm wide" in warning for warning in found)
        counts = {
            "fit": fits,
            "too wide, with a warning": not fits and is_warned,
            "too wide, with no warning": not fits and not is_warned,
            "warned, but fit": fits and is_warned,
            "words that a line touches": result.crossings,
            "labels on a white mask": snippet.count(r"\node[masked"),
            "warned of a collision": any("lies on" in warning for warning in found),
        }
        totals.update(counts)
        if faults := [f"{kind}: {int(count)}" for kind, count in counts.items() if count and kind != "fit"]:
            print(f"{name}: {result.width / points('1cm'):.1f} cm; {'; '.join(faults)}")
        if flags.pictures:
            flags.pictures.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(flags.pictures / f"{name}.png"), result.picture)
    print(f"{len(programs)} compile; " + "; ".join(f"{kind}: {int(count)}" for kind, count in totals.items()))
    print(f"an export takes {1000 * np.median(seconds):.0f} ms as a median, and at most {1000 * max(seconds):.0f} ms")
    if flags.edits:
        _print_stability(diagram, list(programs.values()))
    if totals["too wide, with no warning"]:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
