"""What pdflatex and LuaLaTeX make of labels."""
# ruff: noqa: RUF001

import re
import subprocess
import unicodedata

import pytest

from tests.support.diagrams import diagram
from tests.support.formulas import EVERY_SYMBOL, USUAL, boxes_with, random_formulas
from tests.support.latex import compiled as log_of
from tools.font_metrics import measured
from unrender.languages.diagram.mathematics.commands import NAMES, PACKAGES
from unrender.languages.diagram.mathematics.formula import parse_formula
from unrender.languages.diagram.mathematics.measuring import extent_of, metrics
from unrender.languages.diagram.writing.formats.tikz.latex_text import (
    definitions,
    latex,
    mathematics,
    packages,
    unset_characters,
)
from unrender.languages.diagram.writing.layout.text import PADDING, POINT, cleaned, text_size

pytestmark = pytest.mark.needs("pdflatex", "pdftotext")

PDFLATEX = pytest.param("pdflatex", "", id="pdflatex")
OTHERS = [
    pytest.param(engine, preamble, id=name, marks=[pytest.mark.slow, pytest.mark.needs(engine)])
    for name, engine, preamble in [
        ("pdflatex-T1", "pdflatex", r"\usepackage[T1]{fontenc}"),
        ("lualatex", "lualatex", ""),
        ("lualatex-OT1", "lualatex", r"\usepackage[OT1]{fontenc}\renewcommand{\rmdefault}{cmr}"),
    ]
]


def compiled(body, folder, engine="pdflatex", preamble=""):
    """The log of an article with only the packages and definitions that the body asks for."""
    preamble += "".join(rf"\usepackage{{{name}}}" for name in packages(body))
    lines = [rf"\documentclass{{article}}{preamble}\begin{{document}}", *definitions(body), body, r"\end{document}"]
    return log_of("\n".join(lines), folder, engine)


def text_of(folder):
    read = subprocess.check_output(["pdftotext", "figure.pdf", "-"], cwd=folder, text=True)
    return unicodedata.normalize("NFC", read).replace(" ", "")


def paragraphs(labels):
    return "\n\n".join(latex(cleaned(label).splitlines()) for label in labels)


@pytest.mark.parametrize(("engine", "preamble"), [PDFLATEX, *OTHERS])
def test_every_formula_that_passes_compiles(tmp_path, engine, preamble):
    sources = USUAL + EVERY_SYMBOL + random_formulas(1, 1000 if preamble or engine != "pdflatex" else 200)
    cells = "\n\n".join(f"${mathematics([f'${source}$', f'a ${source}$'])}$" for source in sources[::5])
    log = compiled(paragraphs(f"${source} {{}}$" for source in sources) + "\n\n" + cells, tmp_path, engine, preamble)
    assert re.findall("Missing character: There is no [^中].*", log) == []
    assert "invalid in math mode" not in log


@pytest.mark.slow
def test_a_command_needs_a_package_only_if_latex_lacks_it(tmp_path):
    for package in ("", "amsmath", "amssymb"):
        body = "\n".join(
            rf"\ifcsname {name[1:]}\endcsname\typeout{{={name[1:]}}}\fi" for name in NAMES if name[1:].isalpha()
        )
        log = compiled(body, tmp_path, preamble=rf"\usepackage{{{package}}}" * bool(package))
        known = {f"\\{name}" for name in re.findall("^=(.*)", log, re.MULTILINE)}
        missing = {name for name in NAMES if name[1:].isalpha() and PACKAGES.get(name, "") == package} - known
        assert missing <= {r"\bm", r"\mathscr"}  # these are written as other commands
    assert packages(latex([r"$\frac{\theta}{2}$ ½"])) == []
    assert packages(latex([r"$\boldsymbol{x}$ ℝ"])) == ["amsmath", "amssymb"]


@pytest.mark.parametrize(("engine", "preamble"), [PDFLATEX, *OTHERS])
def test_every_character_is_set_or_boxed_and_plain_text_reads_back(tmp_path, engine, preamble):
    blocks = (0, 0x500), (0x1D00, 0x2500), (0x27E0, 0x27F0), (0xFB00, 0xFB08), (0xFF00, 0xFF60), (0x1D400, 0x1D410)
    characters = [chr(code) for block in blocks for code in range(*block)]
    usual = [character for character in characters if not unset_characters(character)]
    plain = "a<b|c> 50% & #1 {x} --y [z]* ,,"
    rows = ["".join(usual[start : start + 16]) for start in range(0, len(usual), 16)]
    cells = "\n\n".join(f"${{{mathematics([cleaned(row)])}}}$" for row in rows)
    log = compiled(paragraphs([plain, *rows]) + "\n\n" + cells, tmp_path, engine, preamble)
    assert len(usual) > 1000
    assert re.findall("Missing character.*", log) == []
    assert text_of(tmp_path).splitlines()[0] == plain.replace(" ", "")
    others = [character for character in characters if unset_characters(character)][::7]
    compiled(paragraphs(others), tmp_path, engine, preamble)


@pytest.mark.parametrize(("engine", "preamble"), [PDFLATEX, *OTHERS])
def test_european_text_is_set_and_what_the_font_lacks_is_boxed_with_a_warning(tmp_path, engine, preamble):
    log = compiled(paragraphs(["Błąd «a» ½ © þ € Șő ệ", "a中文b дом c"]), tmp_path, engine, preamble)
    first, last = text_of(tmp_path).split("a?b")
    assert "?" not in first and last.startswith("?c")
    assert log.count("No font for") == 2
    assert "½©" in first or engine == "pdflatex" or preamble  # a bitmap font gives pdftotext no text
    assert unset_characters("Błąd «a» ½ © a中文 д中") == "中文д"


def test_text_is_escaped_and_holds_nothing_that_a_frame_or_babel_would_refuse():
    assert latex(["β 中文", "[é]"]) == r"$\beta$ \foreign{中文}\\{}[\'{e}]"
    assert latex(['"a" f("b") 5"']) == "``a'' f(``b'') 5''"
    assert latex([r"$\input{x}$"]) == r"$\$$\textbackslash{}input\{x\}$\$$"
    assert mathematics([r"$\mathcal{C}^{op}$", "Hom(A₁₂)"]) == r"\mathcal{C}^{op} \text{Hom}(A_{12})"
    assert not set('#=<>:!"') & set("".join(definitions(latex(["ą « 中"]))))


@pytest.mark.parametrize("font_size", [8, *(pytest.param(size, marks=pytest.mark.slow) for size in (5, 12))])
def test_formulas_are_measured_as_tex_sets_them(tmp_path, font_size):
    boxes = (rf"\sbox0{{{latex([f'${source}$'])}}}\typeout{{=\the\wd0 \the\ht0 \the\dp0}}" for source in USUAL)
    log = compiled(rf"\fontsize{{{font_size}}}{{14}}\selectfont " + "\n".join(boxes), tmp_path)
    for source, sides in zip(USUAL, re.findall("^=(.*)pt(.*)pt(.*)pt$", log, re.MULTILINE), strict=True):
        (width, height, depth), ours = map(float, sides), extent_of(parse_formula(source), font_size)
        assert 0.95 * width < ours.width < 1.1 * width + 0.2 * font_size, source
        assert all(-0.2 < side / font_size < 0.7 for side in (ours.height - height, ours.depth - depth)), source
        room = (text_size((f"${source}$",), font_size) - 2 * PADDING * (1 + 1j)) / POINT
        assert room.real == pytest.approx(ours.width) and room.imag >= ours.height + ours.depth - 1e-9


@pytest.mark.slow
def test_the_stored_metrics_are_up_to_date():
    assert measured() == metrics()


@pytest.mark.slow
@pytest.mark.parametrize(("language", "option"), [("spanish", ""), ("turkish", "[fragile]")])
def test_formulas_and_foreign_text_compile_in_a_beamer_frame_with_babel(tmp_path, language, option):
    labels = ["Błąd «a» ½ © 中 ö", *(f"${source} {{}}$" for source in USUAL + EVERY_SYMBOL + random_formulas(6, 30))]
    snippet = diagram.writers["tikz"](boxes_with(labels), None)
    needs = "".join(re.findall(r"\\use\w+\{.*?\}", snippet.partition("\n")[0]))
    body = f"\\begin{{frame}}{option}\n{snippet}\\end{{frame}}\n"
    source = rf"\documentclass{{beamer}}\usepackage[{language}]{{babel}}{needs}\begin{{document}}{body}\end{{document}}"
    assert "No font for 中" in log_of(source, tmp_path, "pdflatex")
