"""The recipe of the recogniser that reads labels."""

from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from unrender.languages.diagram import writing
from unrender.languages.diagram.reading.ocr.glyphs import HAT, UNKNOWN, Glyph
from unrender.languages.diagram.reading.ocr.line_reader import read_line
from unrender.languages.diagram.reading.ocr.pixels import at_full_contrast
from unrender.languages.diagram.reading.ocr.recogniser import stock_path
from unrender.models.diagram.reader import export, train
from unrender.models.diagram.reader.alphabet import MAIN, RAISED, targets
from unrender.models.diagram.reader.fonts import Font
from unrender.models.diagram.reader.lines import Line
from unrender.models.diagram.reader.module import from_stock
from unrender.models.diagram.reader.typesetting import Typesetter
from unrender.models.diagram.reader.wear import Wear
from unrender.models.diagram.reader.wording import Wording

FONT = Font(Path(writing.__file__).with_name("fonts") / "DejaVuSans.ttf")


def printed(glyphs, rng):
    ink, shown = Typesetter([FONT], rng).set(glyphs)
    return Line(at_full_contrast(Wear(rng).of_synthetic(ink, is_written=False)), shown)


def test_scripts_and_marks_go_to_their_rows():
    main, raised = targets([Glyph("x", accent=HAT), Glyph("i", "sub"), Glyph("2", "super"), Glyph("\u0436")])
    assert [(2 * MAIN)[index - 1] for index in main] == ["x", "i", UNKNOWN]
    assert [index > len(MAIN) for index in main] == [False, True, False]
    assert [RAISED[index - 1] for index in raised] == [HAT, "2"]


def test_every_made_up_latin_text_has_classes_and_ink():
    wording = Wording(["cat", "window"], rng := Random(0))
    for _ in range(60):
        for glyphs in (wording.formula(), wording.prose(accented_share=0.5)):
            line = printed(glyphs, rng)
            main, _ = targets(line.glyphs)
            assert main and 1 + MAIN.index(UNKNOWN) not in main
            assert np.ptp(line.greys) > 100


@pytest.mark.slow
def test_a_short_resumed_run_learns_subscripts_and_its_export_reads_them(tmp_path):
    rng, checkpoint, output = Random(0), tmp_path / "run.pt", tmp_path / "reader.onnx"

    def sample():
        return printed([Glyph(rng.choice("xah")), Glyph(rng.choice("234"), rng.choice(("base", "sub")))], rng)

    def read_by(module, level):
        output.write_bytes(export.exported(module, ["cat"]))
        return read_line(printed([Glyph("a"), Glyph("3", level)], Random(3)).greys, output).text

    assert read_by(from_stock(stock_path()), "sub") == "a3"
    for steps in (50, 100):
        train.train(from_stock(stock_path()), SimpleNamespace(sample=sample), rng, steps, checkpoint)
    trained = export.trained(checkpoint)
    assert (read_by(trained, "sub"), read_by(trained, "base")) == ("$a_3$", "a3")
