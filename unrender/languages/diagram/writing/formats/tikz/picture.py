"""The `tikzpicture` of a layout: its styles, then its named nodes, then the edges between them."""

from textwrap import indent

from unrender.languages.diagram.figure import HEADINGS
from unrender.languages.diagram.writing.formats.tikz.latex_text import FOREIGN_MACRO, latex
from unrender.languages.diagram.writing.formats.tikz.paths import draw_commands
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.styles import NodeStyles
from unrender.languages.diagram.writing.formats.tikz.syntax import (
    TEXT_HINT,
    anchor_name,
    anchor_options,
    bracketed,
    coordinate,
    placement,
    shift_options,
)
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.compartments import compartments_of
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode

_FONT_COMMANDS = {9: r"\small", 8: r"\footnotesize", 7: r"\scriptsize", 6: r"\fontsize{6}{7}\selectfont", 5: r"\tiny"}
_LABEL_HINT = " % type its label between the first empty braces"
_ICON_HINT = r"% For a picture, delete `placeholder` and put \includegraphics[width=...]{...} in its last braces."
_PART_NAMES = (
    *("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen"),
    *("fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)


def snippet(layout: FigureLayout) -> str:
    libraries, picture = _picture(layout)
    return f"% Needs \\usepackage{{tikz}}{f' and {libraries}' if libraries else ''}\n{picture}"


def document(layout: FigureLayout) -> str:
    libraries, picture = _picture(layout)
    preamble = [r"\documentclass[tikz, border=2mm]{standalone}", libraries, r"\begin{document}"]
    return "\n".join([*filter(None, preamble), f"{picture}\\end{{document}}\n"])


def _picture(layout: FigureLayout) -> tuple[str, str]:
    """Returns the command that loads the picture's libraries, or "" if it needs none, and the picture."""
    pens = Pens()
    styles = NodeStyles(layout, pens)
    libraries, edges = set(styles.libraries), [routed.edge for routed in layout.edges]
    icon_hint = [_ICON_HINT] * ("placeholder" in styles.declared)
    blocks = [
        icon_hint + [_node_command(placed, styles, pens) for placed in layout.nodes.values()],
        draw_commands(layout, pens),
        [_label_command(label, pens) for label in layout.labels],
    ]
    general = f"font={_FONT_COMMANDS[layout.font_size]}, align=center, inner sep=2pt"
    general += ", semithick" * (layout.font_size > 6)
    if pens.has_tips:
        general += ", >=Stealth"
        libraries.add("arrows.meta")
    options = [general] + ["every loop/.style={}"] * any(edge.source == edge.target for edge in edges)
    options += [f"{name}/.style={{{style}}}" for name, style in styles.declared.items()] + pens.declarations
    body = "\n".join("".join(f"{line}\n" for line in block) for block in blocks if block)
    if r"\foreign{" in body:
        warning = "% pdflatex has no font for some of this text; XeLaTeX and LuaLaTeX can set it."
        body = f"{warning}\n{FOREIGN_MACRO}\n{body}"
    head = "".join(f"    {option},\n" for option in options)
    load_libraries = f"\\usetikzlibrary{{{', '.join(sorted(libraries))}}}" if libraries else ""
    return load_libraries, f"\\begin{{tikzpicture}}[\n{head}  ]\n{indent(body, '  ')}\\end{{tikzpicture}}\n"


def _node_command(placed: PlacedNode, styles: NodeStyles, pens: Pens) -> str:
    node, options = placed.node, styles.options_for(placed)
    if caption := placed.caption:
        options.append(f"label={{{_caption_place(caption, pens)}:{{{latex(caption.lines)}}}}}")
    place = node.box.centre
    if node.shape == "triangle":  # its style anchors it at the middle of its base
        heading = HEADINGS[node.pointing]
        place -= complex(heading.real * node.box.width, heading.imag * node.box.height) / 2
    command = f"\\node{bracketed(options)} ({node.id}) at {coordinate(place)} {{{_content(placed)}}};"
    return command + (_LABEL_HINT if caption else TEXT_HINT) * placed.has_empty_slot


def _content(placed: PlacedNode) -> str:
    if not placed.node.dividers:
        return latex(placed.lines)
    title, *others = map(latex, compartments_of(placed.node))
    return title + "".join(f"%\n  \\nodepart{{{name}}}{text}" for name, text in zip(_PART_NAMES, others, strict=False))


def _caption_place(caption: Caption, pens: Pens) -> str:
    """One word, such as "above", if the caption is simply outside one side of its node. Else options and an anchor."""
    colour = pens.text(caption.paint)
    is_plainly_outside = caption.side == caption.anchor != 0 and not caption.rotated and not caption.shift
    if is_plainly_outside and not caption.side.real * caption.side.imag:
        return bracketed(colour) + placement(caption.side)
    return bracketed(shift_options(caption.shift) + anchor_options(caption) + colour) + anchor_name(caption.anchor)


def _label_command(label: Caption, pens: Pens) -> str:
    options = bracketed(["rotate=90"] * label.rotated + pens.text(label.paint))
    return f"\\node{options} at {coordinate(label.box.centre)} {{{latex(label.lines)}}};{TEXT_HINT * (not label.lines)}"
