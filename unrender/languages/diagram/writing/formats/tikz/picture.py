"""The `tikzpicture` of a layout: its styles, then its named nodes, then the edges between them."""

from textwrap import indent

from unrender.languages.diagram.writing.formats.tikz.latex_text import FOREIGN_MACRO, latex
from unrender.languages.diagram.writing.formats.tikz.paths import draw_command
from unrender.languages.diagram.writing.formats.tikz.styles import NodeStyles
from unrender.languages.diagram.writing.formats.tikz.syntax import (
    anchor_name,
    anchor_options,
    bracketed,
    coordinate,
    placement,
    shift_options,
)
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode

_FONT_COMMANDS = {9: r"\small", 8: r"\footnotesize", 7: r"\scriptsize", 6: r"\fontsize{6}{7}\selectfont", 5: r"\tiny"}
_TEXT_HINT = " % type its text between the empty braces"
_LABEL_HINT = " % type its label between the first empty braces"


def snippet(layout: FigureLayout) -> str:
    libraries, picture = _picture(layout)
    return f"% Needs \\usepackage{{tikz}}{f' and {libraries}' if libraries else ''}\n{picture}"


def document(layout: FigureLayout) -> str:
    libraries, picture = _picture(layout)
    preamble = [r"\documentclass[tikz, border=2mm]{standalone}", libraries, r"\begin{document}"]
    return "\n".join([*filter(None, preamble), f"{picture}\\end{{document}}\n"])


def _picture(layout: FigureLayout) -> tuple[str, str]:
    """Returns the command that loads the picture's libraries, or "" if it needs none, and the picture."""
    styles = NodeStyles(layout)
    libraries, edges = set(styles.libraries), [routed.edge for routed in layout.edges]
    general = f"font={_FONT_COMMANDS[layout.font_size]}, align=center, inner sep=2pt"
    general += ", semithick" * (layout.font_size > 6)
    if any(edge.arrow or edge.two_way for edge in edges):
        general += ", >=Stealth"
        libraries.add("arrows.meta")
    options = [general] + ["every loop/.style={}"] * any(edge.source == edge.target for edge in edges)
    options += [f"{name}/.style={{{style}}}" for name, style in styles.declared.items()]
    blocks = [
        [_node_command(placed, styles) for placed in layout.nodes.values()],
        [draw_command(routed, layout) + _hint(routed.caption) for routed in layout.edges],
        [_label_command(label) for label in layout.labels],
    ]
    body = "\n".join("".join(f"{line}\n" for line in block) for block in blocks if block)
    if r"\foreign{" in body:
        warning = "% pdflatex has no font for some of this text; XeLaTeX and LuaLaTeX can set it."
        body = f"{warning}\n{FOREIGN_MACRO}\n{body}"
    head = "".join(f"    {option},\n" for option in options)
    load_libraries = f"\\usetikzlibrary{{{', '.join(sorted(libraries))}}}" if libraries else ""
    return load_libraries, f"\\begin{{tikzpicture}}[\n{head}  ]\n{indent(body, '  ')}\\end{{tikzpicture}}\n"


def _node_command(placed: PlacedNode, styles: NodeStyles) -> str:
    node, options = placed.node, styles.options_for(placed)
    if caption := placed.caption:
        options.append(f"label={{{_caption_place(caption)}:{{{latex(caption.lines)}}}}}")
    command = f"\\node{bracketed(options)} ({node.id}) at {coordinate(node.box.centre)} {{{latex(placed.lines)}}};"
    return command + (_LABEL_HINT if caption else _TEXT_HINT) * placed.has_empty_slot


def _caption_place(caption: Caption) -> str:
    """One word, such as "above", if the caption is simply outside one side of its node. Else options and an anchor."""
    is_plainly_outside = caption.side == caption.anchor != 0 and not caption.rotated and not caption.shift
    if is_plainly_outside and not caption.side.real * caption.side.imag:
        return placement(caption.side)
    return bracketed(shift_options(caption.shift) + anchor_options(caption)) + anchor_name(caption.anchor)


def _label_command(label: Caption) -> str:
    options = bracketed(["rotate=90"] * label.rotated)
    return f"\\node{options} at {coordinate(label.box.centre)} {{{latex(label.lines)}}};{_hint(label)}"


def _hint(caption: Caption | None) -> str:
    """The comment that follows an empty slot."""
    return _TEXT_HINT if caption and not caption.lines else ""
