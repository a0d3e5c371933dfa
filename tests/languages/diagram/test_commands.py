"""How the commands tell that a file is a diagram, and write one."""

import json

import numpy as np
from PIL import Image

from tests.support.diagram_programs import FLOWCHART
from tests.support.diagrams import diagram
from tests.support.helpers import ROOT, unrender
from unrender.api.checksums import without_checksum
from unrender.api.formats import choose_format
from unrender.languages.detection import language_of_data_set, language_of_input, language_of_program, language_of_value
from unrender.languages.diagram.figure import Box, Node
from unrender.languages.program_files import calls_to_json
from unrender.program.printer import to_text


def written(form, program):
    return diagram.writers[form](program, None)


def test_render_aligns_unless_told_not_to(tmp_path):
    (tmp_path / "a.txt").write_text(to_text(FLOWCHART, diagram.grammar))
    unrender("render", "a.txt", "-o", "aligned.tikz", cwd=tmp_path)
    unrender("render", "a.txt", "-o", "drawn.tikz", "--no-align", cwd=tmp_path)
    files = (tmp_path / name for name in ("aligned.tikz", "drawn.tikz"))
    aligned, drawn = (without_checksum(file.read_bytes()).decode() for file in files)
    assert (
        written("tikz", FLOWCHART)
        == aligned
        != drawn
        == diagram.with_options(align=False).writers["tikz"](FLOWCHART, None)
    )
    assert choose_format(diagram, "mermaid", tmp_path / "a.mmd") == "mmd"


def test_a_picture_is_a_diagram_unless_its_label_says_otherwise(tmp_path):
    picture = Image.new("L", (9, 9))
    picture.save(tmp_path / "a.png")
    assert {language_of_input(tmp_path), language_of_value(picture), language_of_value(np.eye(9))} == {"diagram"}
    assert language_of_data_set(tmp_path) == "diagram"
    (tmp_path / "a.json").write_text(json.dumps({"calls": calls_to_json(FLOWCHART, diagram.grammar)}))
    assert language_of_data_set(tmp_path) == "diagram"
    (tmp_path / "a.json").write_text((ROOT / "examples" / "sketch.json").read_text())
    assert language_of_data_set(tmp_path) == "drawing"
    assert language_of_data_set(ROOT / "examples" / "grids") == "grid"


def test_text_does_not_decide_the_language_of_a_program_that_names_none(tmp_path):
    program = (Node(1, "box", Box(0, 0, 90, 50), text="draw a circle (or a line)").call(),)
    (tmp_path / "a.txt").write_text(to_text(program, diagram.grammar))
    (tmp_path / "a.json").write_text(json.dumps({"calls": calls_to_json(program, diagram.grammar)}))
    assert [language_of_program(path, None).name for path in tmp_path.iterdir()] == ["diagram"] * 2
