"""A layout as TikZ: styles, then named nodes, then the edges between them."""

from textwrap import indent

from unrender.languages.diagram.writing.formats.tikz import paths
from unrender.languages.diagram.writing.formats.tikz.latex_text import FOREIGN, latex
from unrender.languages.diagram.writing.formats.tikz.paths import bracketed, compass, hanging, point, position, shifts
from unrender.languages.diagram.writing.formats.tikz.styles import Styles
from unrender.languages.diagram.writing.layout.builder import Layout, Part
from unrender.languages.diagram.writing.layout.captions import Caption

_FONTS = {9: r"\small", 8: r"\footnotesize", 7: r"\scriptsize", 6: r"\fontsize{6}{7}\selectfont", 5: r"\tiny"}
_SLOT = " % type its text between the empty braces"


def snippet(layout: Layout) -> str:
    libraries, picture = _picture(layout)
    return f"% Needs \\usepackage{{tikz}}{f' and {libraries}' if libraries else ''}\n{picture}"


def document(layout: Layout) -> str:
    libraries, picture = _picture(layout)
    preamble = [r"\documentclass[tikz, border=2mm]{standalone}", libraries, r"\begin{document}"]
    return "\n".join([*filter(None, preamble), f"{picture}\\end{{document}}\n"])


def _picture(layout: Layout) -> tuple[str, str]:
    """The command that loads its libraries, if it needs any, and the picture."""
    styles = Styles(layout)
    options = [f"font={_FONTS[layout.font]}, align=center, inner sep=2pt" + ", semithick" * (layout.font > 6)]
    if any(link.edge.arrow or link.edge.two_way for link in layout.links):
        options[0] += ", >=Stealth"
        styles.libraries.add("arrows.meta")
    if any(link.edge.source == link.edge.target for link in layout.links):
        options.append("every loop/.style={}")
    options += [f"{name}/.style={{{style}}}" for name, style in styles.declared.items()]
    blocks = [
        [_node(part, styles) for part in layout.parts.values()],
        [paths.draw(link, layout) + _remark(link.label) for link in layout.links],
        [_free(label) for label in layout.labels],
    ]
    body = "\n".join("".join(f"{line}\n" for line in block) for block in blocks if block)
    if r"\foreign{" in body:
        body = f"% pdflatex has no font for some of this text; XeLaTeX and LuaLaTeX can set it.\n{FOREIGN}\n{body}"
    head = "".join(f"    {option},\n" for option in options)
    libraries = f"\\usetikzlibrary{{{', '.join(sorted(styles.libraries))}}}" if styles.libraries else ""
    return libraries, f"\\begin{{tikzpicture}}[\n{head}  ]\n{indent(body, '  ')}\\end{{tikzpicture}}\n"


def _node(part: Part, styles: Styles) -> str:
    node, options = part.node, styles.options(part)
    if label := part.label:
        is_usual = label.side == label.anchor != 0 and not label.turned and not label.shift
        if is_usual and not label.side.real * label.side.imag:
            place = position(label.side)
        else:
            place = bracketed(shifts(label.shift) + hanging(label)) + compass(label.anchor)
        options.append(f"label={{{place}:{{{latex(label.lines)}}}}}")
    command = f"\\node{bracketed(options)} ({node.id}) at {point(node.box.centre)} {{{latex(part.lines)}}};"
    return command + (" % type its label between the first empty braces" if label else _SLOT) * part.is_slot


def _free(label: Caption) -> str:
    options = bracketed(["rotate=90"] * label.turned)
    return f"\\node{options} at {point(label.box.centre)} {{{latex(label.lines)}}};{_remark(label)}"


def _remark(label: Caption | None) -> str:
    return _SLOT if label and not label.lines else ""
