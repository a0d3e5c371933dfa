"""How well the `ocr` extra reads hdBPMN's handwritten labels, given their true boxes."""

import argparse
import time
from pathlib import Path

from PIL import Image

from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading import hdbpmn, ocr
from unrender.languages.registry import load_language


def edit_distance(first: str, second: str) -> int:
    """The Levenshtein distance, computed with one row of its table at a time."""
    row = list(range(len(second) + 1))
    for i, in_first in enumerate(first, 1):
        diagonal, row[0] = row[0], i
        for j, in_second in enumerate(second, 1):
            diagonal, row[j] = row[j], min(row[j] + 1, row[j - 1] + 1, diagonal + (in_first != in_second))
    return row[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a clone of hdBPMN")
    parser.add_argument("--every", type=int, default=5, help="take one in this many of the val writers' pictures")
    options = parser.parse_args()
    pictures = list((hdbpmn.ground_truth_readers(options.data) or {}).items())[:: options.every]
    if not pictures:
        parser.error(f"{options.data} is not a clone of hdBPMN")
    language, errors, characters, started = load_language("diagram"), [], 0, time.process_time()
    for path, read_ground_truth in pictures:
        greys, figure = language.convert(Image.open(path)).target, Figure.of(read_ground_truth())
        texts = [(part.text, part.text_box) for parts in (figure.nodes.values(), figure.edges) for part in parts]
        for text, box in [*texts, *((label.text, label.box) for label in figure.labels)]:
            if box and text:
                true_text, read_text = " ".join(text.split()), " ".join(ocr.read(greys, box).split())
                errors.append(edit_distance(true_text, read_text))
                characters += len(true_text)
    print(f"{len(pictures)} pictures, {len(errors)} labels, {characters} characters")
    print(f"character error rate {sum(errors) / characters:.1%}; {errors.count(0) / len(errors):.1%} of labels exact")
    print(f"{(time.process_time() - started) / len(errors):.2f} s of one core for a label")


if __name__ == "__main__":
    main()
