"""The `tikzpicture` of a layout: its styles, then its named nodes, the plates around them, and the edges."""

from textwrap import indent

from unrender.languages.common.beamer import frame_proof
from unrender.languages.diagram.figure import HEADINGS
from unrender.languages.diagram.writing.formats.tikz import looks
from unrender.languages.diagram.writing.formats.tikz.latex_text import definitions, latex, packages
from unrender.languages.diagram.writing.formats.tikz.paths import draw_commands
from unrender.languages.diagram.writing.formats.tikz.pens import Pens
from unrender.languages.diagram.writing.formats.tikz.styles import NodeStyles
from unrender.languages.diagram.writing.formats.tikz.syntax import (
    TEXT_HINT,
    anchor_name,
    anchor_options,
    bracketed,
    coordinate,
    doubt_remark,
    font_command,
    placement,
    shift_options,
    source_remark,
)
from unrender.languages.diagram.writing.layout.captions import Caption
from unrender.languages.diagram.writing.layout.records import FigureLayout, PlacedNode

_LABEL_HINT = " % type its label between the first empty braces"
_ICON_HINT = r"% For a picture, delete `placeholder` and put \includegraphics[width=...]{...} in its last braces."
_PART_NAMES = (
    *("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen"),
    *("fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)


def snippet(layout: FigureLayout) -> str:
    preamble, picture = _picture(layout)
    return f"% Needs {' and '.join(preamble)}\n{source_remark(layout.source)}{frame_proof(picture)}"


def document(layout: FigureLayout) -> str:
    preamble, picture = _picture(layout)
    lines = [r"\documentclass[tikz, border=2mm]{standalone}", *preamble, r"\begin{document}"]
    lines.append(source_remark(layout.source) + picture)
    return "\n".join(line for line in lines if line != r"\usepackage{tikz}") + "\\end{document}\n"


def _picture(layout: FigureLayout) -> tuple[list[str], str]:
    """Returns the commands that the preamble needs, and the picture."""
    pens = Pens()
    styles = NodeStyles(layout, pens)
    plates = [placed for placed in layout.nodes.values() if placed.node.shape == "plate"]
    others = [placed for placed in layout.nodes.values() if placed.node.shape != "plate"]
    blocks = [
        [_ICON_HINT] * ("placeholder" in styles.looks) + [_node_command(placed, styles, pens) for placed in others],
        _behind([_node_command(placed, styles, pens) for placed in plates]),
        draw_commands(layout, pens),
        [
            _masked_command(placed, pens)
            for placed in layout.nodes.values()
            if placed.caption and placed.caption.is_masked
        ],
        [_label_command(label, pens) for label in layout.labels],
    ]
    body = "\n".join("".join(f"{line}\n" for line in block) for block in blocks if block)
    options = [f"{looks.EVERY_DIAGRAM}, node font={font_command(layout.font_size)}"]
    options += looks.declarations(styles.sizes, "style")
    preamble = [
        f"\\usepackage{{{', '.join([*packages(body), looks.STYLE_PACKAGE if layout.shared_styles else 'tikz'])}}}"
    ]
    if not layout.shared_styles:
        names = [looks.EVERY_DIAGRAM] + ["masked"] * any(caption.is_masked for caption in layout.captions)
        used = {name: looks.OTHER_LOOKS[name] for name in names} | styles.looks | pens.looks
        options = [*pens.tip_declarations, *looks.declarations(used), *options]
        libraries = [*looks.LIBRARIES, *styles.libraries, *["backgrounds"] * bool(plates), *["fit"] * bool(styles.fits)]
        preamble.append(looks.load_libraries(libraries))
    head = "".join(f"    {option},\n" for option in options)
    body = indent("".join(f"{line}\n" for line in definitions(body)) + body, "  ")
    return preamble, f"\\begin{{tikzpicture}}[\n{head}  ]\n{body}\\end{{tikzpicture}}\n"


def _behind(commands: list[str]) -> list[str]:
    scope = f"\\begin{{scope}}[on background layer={looks.EVERY_DIAGRAM}]"
    return [scope, *(f"  {command}" for command in commands), r"\end{scope}"] if commands else []


def _node_command(placed: PlacedNode, styles: NodeStyles, pens: Pens) -> str:
    node, caption, options = placed.node, placed.caption, styles.options_for(placed)
    if caption and not caption.is_masked:
        options.append(f"label={{{_caption_place(caption, pens)}:{{{latex(caption.lines)}}}}}")
    point = node.box.centre
    if node.shape == "triangle":  # its style anchors it at the middle of its base
        heading = HEADINGS[node.pointing]
        point -= complex(heading.real * node.box.width, heading.imag * node.box.height) / 2
    place = f" at {coordinate(point)}" * (node.id not in styles.fits)
    hint = TEXT_HINT if not caption else "" if caption.is_masked else _LABEL_HINT
    remarks = hint * placed.has_empty_slot + doubt_remark("node", node.doubtful, node.text_doubtful)
    return f"\\node{bracketed(options)} ({node.id}){place} {{{_content(placed)}}};{remarks}"


def _masked_command(placed: PlacedNode, pens: Pens) -> str:
    """A node's caption that hides a line, and so must come after the edges."""
    assert placed.caption
    caption, anchor = placed.caption, f"{placed.node.id}.{anchor_name(placed.caption.anchor)}"
    options = bracketed(["masked", *shift_options(caption.shift), *anchor_options(caption), *pens.text(caption.paint)])
    return f"\\node{options} at ({anchor}) {{{latex(caption.lines)}}};{TEXT_HINT * (not caption.lines)}"


def _content(placed: PlacedNode) -> str:
    if not placed.node.dividers:
        return latex(placed.lines)
    title, *others = map(latex, placed.compartments)
    return title + "".join(f"%\n  \\nodepart{{{name}}}{text}" for name, text in zip(_PART_NAMES, others, strict=False))


def _caption_place(caption: Caption, pens: Pens) -> str:
    """One word, such as "above", if the caption is simply outside one side of its node. Else options and an anchor."""
    colour = pens.text(caption.paint)
    is_plainly_outside = caption.side == caption.anchor != 0 and not caption.rotated and not caption.shift
    if is_plainly_outside and not caption.side.real * caption.side.imag:
        return bracketed(colour) + placement(caption.side)
    return bracketed(shift_options(caption.shift) + anchor_options(caption) + colour) + anchor_name(caption.anchor)


def _label_command(label: Caption, pens: Pens) -> str:
    options = bracketed(["masked"] * label.is_masked + ["rotate=90"] * label.rotated + pens.text(label.paint))
    remarks = TEXT_HINT * (not label.lines) + doubt_remark("label", False, label.is_doubtful)
    return f"\\node{options} at {coordinate(label.box.centre)} {{{latex(label.lines)}}};{remarks}"
