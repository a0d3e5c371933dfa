"""How well the `ocr` extra reads hdBPMN's handwritten labels, given their true boxes."""

import argparse
import time
from pathlib import Path

from PIL import Image

from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading import hdbpmn, ocr
from unrender.languages.registry import load_language


def edit_distance(a: str, b: str) -> int:
    row = list(range(len(b) + 1))
    for i, ours in enumerate(a, 1):
        diagonal, row[0] = row[0], i
        for j, theirs in enumerate(b, 1):
            diagonal, row[j] = row[j], min(row[j] + 1, row[j - 1] + 1, diagonal + (ours != theirs))
    return row[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a clone of hdBPMN")
    parser.add_argument("--every", type=int, default=5, help="take one in this many of the val writers' pictures")
    options = parser.parse_args()
    pictures = list((hdbpmn.labels(options.data) or {}).items())[:: options.every]
    if not pictures:
        parser.error(f"{options.data} is not a clone of hdBPMN")
    language, errors, characters, started = load_language("diagram"), [], 0, time.process_time()
    for path, label in pictures:
        greys, figure = language.convert(Image.open(path)).target, Figure.of(label())
        texts = [(each.text, each.text_box) for parts in (figure.nodes.values(), figure.edges) for each in parts]
        for text, box in [*texts, *((each.text, each.box) for each in figure.labels)]:
            if box and text:
                true, found = (" ".join(each.split()) for each in (text, ocr.read(greys, box)))
                errors.append(edit_distance(true, found))
                characters += len(true)
    print(f"{len(pictures)} pictures, {len(errors)} labels, {characters} characters")
    print(f"character error rate {sum(errors) / characters:.1%}; {errors.count(0) / len(errors):.1%} of labels exact")
    print(f"{(time.process_time() - started) / len(errors):.2f} s of one core for a label")


if __name__ == "__main__":
    main()
