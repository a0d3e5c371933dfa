"""Backslashes and dollars in program text and in program files."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.diagrams import diagram
from tests.support.helpers import ROOT
from unrender.errors import UnrenderError
from unrender.files import NewerFormatError
from unrender.languages.diagram.figure import Box, Figure, Label
from unrender.languages.diagram.grammar import GRAMMAR
from unrender.languages.diagram.mathematics.commands import NAMES
from unrender.languages.diagram.mathematics.spans import Span, split
from unrender.languages.program_files import calls_to_json, header, parse_text, read_program
from unrender.program.literals import quoted
from unrender.program.parser import parse
from unrender.program.printer import to_text

LABEL = "label(x1=0, y1=0, x2=9, y2=9, text={})"
FIRST_HEADER = "# unrender diagram program, format 1\n"
PIECES = [*"\\\\$$\n\n'\"#{}_ (uei\x01\xad\ufeff\ud800é", "abla", "theta", "x41", "N{", r"\nu", r"\xi", "'''"]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


def typed(source, first_line=""):
    return Figure.of(parse_text(first_line + LABEL.format(source), diagram)).labels[0].text


def read(path):
    return read_program(path, lambda _: diagram)[1]


@pytest.mark.parametrize(
    ("source", "label"),
    [
        (r"'\theta'", r"$\theta$"),
        (r"'\nu'", r"$\nu$"),
        (r"'\xi'", r"$\xi$"),
        (r"'angle \alpha_1, p_\theta and \frac{a}{b}'", r"angle $\alpha_1$, $p_\theta$ and $\frac{a}{b}$"),
        (r"'$5 \times 3'", r"\$5 $\times$ 3"),
        (r"'$\nabla$\n$\\beta\,\upsilon$'", "$\\nabla$\n$\\beta\\,\\upsilon$"),
        (r"'$\textcolor{red}{x}$'", r"$\textcolor{red}{x}$"),
        (r"'a\nb'", "a\nb"),
        (r"'File\nexists?'", "File\nexists?"),
        (r"'\nexists x'", r"$\nexists$ x"),
        (r"'d\ne\ni\nu\nnext\tone'", "d\ne\ni\nu\nnext\tone"),
        (r"'$5\nor $6'", "$5\nor $6"),
        (r"'\\theta C:\users\files'", r"\theta C:\users\files"),
        (r"'\u00e9\x41\N{DEGREE SIGN}\''", "éA°'"),
        (r"r'$\nu$\n'", r"$\nu$\n"),
        ("'é\\xi' # it's \\u\n '''\n\\rho'''", "é$\\xi$\n$\\rho$"),
    ],
)
def test_quotes_hold_what_the_typist_meant(source, label):
    assert typed(source) == label


def test_every_allowed_command_can_be_typed_with_one_backslash():
    assert [name for name in sorted(NAMES) if typed(f"'$x{name} $'") != f"$x{name} $"] == []


def test_errors_after_a_backslash_are_at_their_column():
    with pytest.raises(UnrenderError, match="line 1, column 22: y1 must be"):
        parse(r"label(text='é\xi\nu',y1='a', x1=0, x2=9, y2=9)", GRAMMAR)
    with pytest.raises(UnrenderError, match=r"line 1, column 36: .*unknown Unicode character name"):
        typed(r"'\N{no such}'")
    with pytest.raises(UnrenderError, match="unterminated string"):
        typed(r"'\xi")


@settings(max_examples=250)
@given(texts)
def test_any_label_is_printed_so_that_the_parser_and_python_read_it_back(text):
    program = (Label(Box(0, 0, 9, 9), text).call(),)
    assert parse(to_text(program, GRAMMAR), GRAMMAR) == program
    assert ast.literal_eval(quoted(text, GRAMMAR)) == text


@given(texts)
def test_format_1_shows_what_it_did_also_after_it_is_written_again(text):
    program = parse_text(FIRST_HEADER + LABEL.format(repr(text)), diagram)
    assert split(Figure.of(program).labels[0].text) == (Span(text),) * bool(text)
    assert parse_text(f"{header(diagram)}\n{to_text(program, GRAMMAR)}", diagram) == program


def test_format_1_keeps_pythons_quotes():
    assert typed(r"'\nu \theta \pi'", FIRST_HEADER) == "\nu \theta \\pi"
    with pytest.raises(UnrenderError, match="backslash doubled"):
        typed(r"'$\beta$'", FIRST_HEADER)


@pytest.mark.parametrize("in_result", [False, True])
@pytest.mark.parametrize(("version", "label"), [(1, r"\$q_0\$"), (2, "$q_0$"), (None, "$q_0$")])
def test_json_has_mathematics_unless_it_says_version_1(tmp_path, in_result, version, label):
    node = {"function": "node", "id": "$a$", "shape": "box", "x1": 0, "y1": 0, "x2": 9, "y2": 9, "text": "$q_0$"}
    edge = {"function": "edge", "source": None, "target": "$a$", "head_text": "$q_0$", "tail_text": "$5"}
    calls = {"programs": [{"calls": [node, edge]}]} if in_result else {"calls": [node, edge]}
    (tmp_path / "a.json").write_text(json.dumps(calls | ({"format_version": version} if version else {})))
    figure = Figure.of(read(tmp_path / "a.json"))
    assert (figure.nodes["$a$"].text, figure.edges[0].head_text, figure.edges[0].tail_text) == (label, label, "$5")


def test_a_later_format_asks_for_an_upgrade():
    with pytest.raises(NewerFormatError, match=r"format 3 is newer than this release reads \(2\)"):
        parse_text(FIRST_HEADER.replace("1", "3"), diagram)


@pytest.mark.parametrize("name", ["diagram-program.txt", "diagram-program.json"])
def test_a_stored_program_of_version_2_opens(name):
    figure = Figure.of(read(ROOT / "tests" / "stored" / "v2" / name))
    assert [node.text for node in figure.nodes.values()] == ["$q_0$", "loss $\\nabla\\ell(\\theta)$\nor \\$x\\$"]
    assert (figure.nodes[1].name, figure.edges[0].text, figure.labels[0].text) == ("start", r"$\xi$", "\nu, $3 or $40")
    assert [part.text_doubtful for part in figure.nodes_and_edges] == [False, False, True]


def test_json_reads_back(tmp_path):
    program = read(ROOT / "tests" / "stored" / "v2" / "diagram-program.txt")
    document = {"format_version": GRAMMAR.format_version, "calls": calls_to_json(program, GRAMMAR)}
    (tmp_path / "a.json").write_text(json.dumps(document))
    assert read(tmp_path / "a.json") == program
