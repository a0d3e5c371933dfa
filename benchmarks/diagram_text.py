"""How well labels are read: hdBPMN's handwritten ones in their true boxes, its words alone, and clean print."""

import argparse
import re
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.languages.diagram.figure import Figure
from unrender.languages.diagram.reading import hdbpmn, ocr
from unrender.languages.diagram.reading.ocr.line_reader import read_line
from unrender.languages.diagram.reading.ocr.recogniser import stock_path
from unrender.languages.registry import load_language
from unrender.models.diagram.reader.lines import real_words

_LICENCE = Path(__file__).parents[1] / "LICENSE"
_PRINTED = """
    Größe prüfen; Año válido; Zażółć gęślą; déjà vu; São Paulo; Příliš žluťoučký; yes; no; 0; 1; a; B; 42; 0.25; 1..*;
    HTTP 404; getUser(); item_id; ReLU; Conv 3x3; x > 0?; i = i + 1; $300; 12:30; API Gateway; PostgreSQL; +name: str
"""


def edit_distance(first: str, second: str) -> int:
    """The Levenshtein distance, computed with one row of its table at a time."""
    row = list(range(len(second) + 1))
    for i, in_first in enumerate(first, 1):
        diagonal, row[0] = row[0], i
        for j, in_second in enumerate(second, 1):
            diagonal, row[j] = row[j], min(row[j] + 1, row[j - 1] + 1, diagonal + (in_first != in_second))
    return row[-1]


def report(name: str, pairs: list[tuple[str, str]]) -> None:
    """Each pair is a true text and its reading."""
    errors = [edit_distance(" ".join(true.split()), " ".join(read.split())) for true, read in pairs]
    rate = sum(errors) / sum(len(true) for true, _ in pairs)
    print(f"{name}: {len(pairs)} texts, {rate:.1%} character errors, {errors.count(0) / len(errors):.1%} exact")


def score_labels(data: Path, every: int, recogniser: Path | None) -> None:
    pictures = list((hdbpmn.ground_truth_readers(data) or {}).items())[::every]
    if not pictures:
        raise SystemExit(f"{data} is not a clone of hdBPMN")
    language, pairs = load_language("diagram"), []
    for path, read_ground_truth in pictures:
        problem = language.convert(Image.open(path))
        true = Figure.of(language.to_target(problem, read_ground_truth()))
        boxes = true.text_boxes
        texts = [(part.text, part.text_box) for part in true.nodes_and_edges]
        for text, box in [*texts, *((label.text, label.box) for label in true.labels)]:
            if box and text:
                place = ocr.Place(box, others=[other for other in boxes if other != box])
                pairs.append((text, " ".join(line.text for line in ocr.read_lines(problem.target, place, recogniser))))
    report(f"labels of {len(pictures)} pictures", pairs)


def score_words(folder: Path, every: int, recogniser: Path | None) -> None:
    """All of the words that are not in train are read, since they are few."""
    with zipfile.ZipFile(folder / "hdbpmn-train.zip") as train:
        known = {row.split("\t")[1].lower() for row in train.read("texts.tsv").decode().splitlines()}
    words = real_words(folder / "hdbpmn-val.zip")
    for name, chosen in (("val", words[::every]), ("not in train", [w for w in words if w[1].lower() not in known])):
        report(name, [(text, read_line(picture, recogniser).text) for picture, text in chosen])


def printed_lines(fonts: list[Path]) -> Iterator[tuple[Array, str]]:
    """Typical labels, and phrases of the licence, from 12 to 32 pixels."""
    rng, words = Random(0), re.findall(r"[A-Za-z]+,?", _LICENCE.read_text())
    for path in fonts:
        starts = rng.sample(range(len(words) - 3), 30)
        for text in [
            *map(str.strip, _PRINTED.split(";")),
            *(" ".join(words[at : at + rng.randint(1, 3)]) for at in starts),
        ]:
            font = ImageFont.truetype(path, size := rng.randint(12, 32))
            left, top, right, bottom = map(int, font.getbbox(text))
            margin = round(0.13 * size)
            picture = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin), 255)
            ImageDraw.Draw(picture).text((margin - left, margin - top), text, 0, font)
            yield np.asarray(picture), text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="a clone of hdBPMN, for its val writers' labels")
    parser.add_argument("--words", type=Path, help="a folder with hdbpmn-train.zip and hdbpmn-val.zip")
    parser.add_argument("--fonts", type=Path, nargs="+", help="font files for clean print")
    parser.add_argument("--every", type=int, default=5, help="take one in this many pictures or words")
    parser.add_argument("--stock", action="store_true", help="read with RapidOCR's recogniser alone")
    options = parser.parse_args()
    if not (options.data or options.words or options.fonts):
        parser.error("give a clone of hdBPMN, --words or --fonts")
    recogniser = stock_path() if options.stock else None
    if options.data:
        score_labels(options.data, options.every, recogniser)
    if options.words:
        score_words(options.words, options.every, recogniser)
    if options.fonts:
        report("print", [(text, read_line(picture, recogniser).text) for picture, text in printed_lines(options.fonts)])
    print(f"{time.process_time():.0f} s of one core")


if __name__ == "__main__":
    main()
