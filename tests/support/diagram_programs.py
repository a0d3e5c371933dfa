"""Diagram programs for the writers' tests: two that a person might write, and random ones that nobody would."""

import string

import numpy as np

from unrender.languages.diagram.figure import Box, Node
from unrender.languages.diagram.grammar import GRAMMAR, ROUTES, SHAPES, STYLES
from unrender.program.parser import parse

FLOWCHART = parse(
    """
node(id=1, shape="ellipse", x1=140, y1=10, x2=270, y2=62, text="Start")
node(id=2, shape="parallelogram", x1=126, y1=110, x2=272, y2=160, text="read n")
node(id=3, shape="diamond", x1=125, y1=210, x2=290, y2=300, text="n < 100?")
node(id=4, shape="box", x1=130, y1=350, x2=268, y2=404, text="n = n + 2", rounded=True)
node(id=5, shape="document", x1=370, y1=228, x2=490, y2=292, text="print\\n50% & $5")
node(id=6, shape="cylinder", x1=392, y1=340, x2=474, y2=420, text="log")
node(id=7, shape="hexagon", x1=366, y1=108, x2=500, y2=158, text="set up")
node(id=8, shape="note", x1=405, y1=8, x2=455, y2=66, text="memo", text_box="460,25 520,50")
edge(source=1, target=2, points="204,66 200,104")
edge(source=2, target=3)
edge(source=3, target=4, text="yes", points="207,300 201,346", text_box="212,308 246,328")
edge(source=3, target=5, text="no", points="292,255 366,261", text_box="310,230 340,250")
edge(source=4, target=3, route="elbowed", points="128,378 60,376 62,256 122,254")
edge(source=5, target=6, two_way=True)
edge(source=7, target=2)
edge(source=8, target=7, arrow=False, solid=False)
""",
    GRAMMAR,
)
AUTOMATON = parse(
    """
node(id=1, shape="ellipse", x1=60, y1=100, x2=122, y2=158, text="q0")
node(id=2, shape="ellipse", x1=220, y1=106, x2=278, y2=168, text="q1", style="filled")
node(id=3, shape="ellipse", x1=380, y1=98, x2=444, y2=160, text="q2", style="double")
node(id=4, shape="plate", x1=195, y1=20, x2=470, y2=230, text="N", text_box="445,205 465,225")
node(id=5, shape="ellipse", x1=84, y1=254, x2=96, y2=266, style="filled", text="β", text_box="55,250 75,270")
edge(source=None, target=1, points="10,128 56,130")
edge(source=1, target=2, route="bent", text="a")
edge(source=2, target=1, route="bent", text="b")
edge(source=2, target=3, text="0")
edge(source=3, target=2, text="1")
edge(source=3, target=3, route="loop", text="ε")
edge(source=5, target=1)
edge(source=5, target=4, route="elbowed", points="98,260 330,262 332,232")
label(x1=150, y1=280, x2=330, y2=305, text="Figure #1")
""",
    GRAMMAR,
)
AWKWARD_TEXTS = [
    *string.punctuation,
    *["--", "!`", "\\\\", r"\par", r"\end{document}", "^^M", "]]>", "<b>", "&amp;", "%%"],
    *["\n", "\n\n[", "\n*", "\r", "\t", " ", "\0", "\x1b", "\x7f", "\x85", "\u2028", "\u200b", "\u202e", "\ufeff"],
    *["\ud800", "\uffff", "\u0301", "αβΩ", "中文", "😀", "Привет", "עברית", "éñßøÞðçąőệ", "x²", "≤→∞", "½"],
    *["end", "node", "current", "direction TB", "word", "two words", "W" * 300, "many words " * 400, "a\n" * 600],
]


def awkward_text(rng):
    pieces = [AWKWARD_TEXTS[index] for index in rng.integers(len(AWKWARD_TEXTS), size=rng.integers(5))]
    return "".join(pieces) + "".join(map(chr, rng.integers(0x2400, size=rng.integers(3))))


def random_program(seed):
    """A valid program with awkward text, and boxes and strokes of any size anywhere."""
    rng = np.random.default_rng(seed)
    reach = int(rng.choice([2, 40, 600, 600, 49_000]))

    def one_of(options):
        return options[rng.integers(len(options))]

    def points(count):
        return " ".join(f"{x},{y}" for x, y in rng.integers(-reach, reach, (count, 2)))

    def box():
        x, y = rng.integers(-reach, reach, 2).tolist() if rng.random() < 0.8 else (0, 0)
        width, height = (one_of([1e-9, 1, reach / 8, reach / 5, reach / 3, reach]) for _ in range(2))
        return {"x1": x, "y1": y, "x2": x + width, "y2": y + height}

    def text():
        return {"text": awkward_text(rng), "text_box": points(one_of([0, 2]))}

    ids = list(dict.fromkeys(one_of([number, -number, awkward_text(rng)]) for number in range(rng.integers(7))))
    rows = []
    for key in ids:
        appearance = {"shape": one_of(SHAPES), "style": one_of(STYLES), "rounded": one_of([None, False, True])}
        rows.append(("node", {"id": key, **appearance, **box(), **text()}))
    for _ in range(rng.integers(9) if ids else 0):
        ends = {"source": one_of([None, *ids, *ids]), "target": one_of(ids)}
        flags = {name: one_of([False, True]) for name in ("arrow", "solid", "two_way")}
        route = {"route": one_of(ROUTES), "points": one_of(["", "", "0,0 0,0", *map(points, (2, 3, 4, 9))])}
        rows.append(("edge", {**ends, **flags, **route, **text()}))
    rows += [("label", {**box(), "text": awkward_text(rng)}) for _ in range(rng.integers(3))]
    return tuple(GRAMMAR.functions[name].call(arguments) for name, arguments in rows)


def two_boxes(*edges, target=(300, 4, 400, 56)):
    """The boxes "a" and "b", nearly level and nearly of one size, with those edges."""
    nodes = [Node("a", "box", Box(0, 0, 100, 50)), Node("b", "box", Box(*target))]
    return tuple(part.call() for part in (*nodes, *edges))
