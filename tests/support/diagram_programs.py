"""Diagram programs for the writers' tests: some that a person might write, and random ones that nobody would."""

import itertools
import string

import numpy as np

from unrender.languages.diagram.figure import Box, Edge, Node
from unrender.languages.diagram.grammar import COLOURS, DIRECTIONS, GRAMMAR, HEADS, ROUTES, SHAPES, STYLES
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
CLASSES = parse(
    """
node(id=1, shape="box", x1=205, y1=10, x2=345, y2=130, text="Animal\\n\\n+ age\\n+ name\\n\\n+ eat()", dividers="42 96")
node(id=2, shape="box", x1=10, y1=230, x2=140, y2=322, text="Duck\\n\\n\\n\\n+ go()", dividers="262 285", fill="yellow")
node(id=3, shape="box", x1=212, y1=234, x2=342, y2=326, text="Fish\\n\\n- size\\n\\n- dive()", dividers="265 295")
node(id=4, shape="box", x1=410, y1=228, x2=545, y2=320, text="Horse\\n\\n+ wild\\n\\n+ run()", dividers="260 290")
node(id=5, shape="box", x1=490, y1=45, x2=590, y2=95, text="Zoo", fill="blue", text_colour="white")
node(id=6, shape="box", x1=0, y1=48, x2=90, y2=98, text="Meal", solid=False, colour="red", text_colour="red")
edge(source=2, target=1, route="elbowed", head="triangle", points="75,230 74,183 273,181 274,131")
edge(source=3, target=1, head="triangle", points="277,234 275,131")
edge(source=4, target=1, route="elbowed", head="triangle", points="478,228 477,185 278,184")
edge(source=5, target=1, arrow=False, tail="diamond", tail_text="1", head_text="0..*", points="490,70 345,71")
edge(source=1, target=6, arrow=False, head="crow", text="eats", points="205,72 90,73", colour="green")
edge(source=5, target=4, head="open", solid=False, dotted=True, route="elbowed", points="570,95 572,275 545,274")
""",
    GRAMMAR,
)
BLOCKS = parse(
    """
node(id=1, shape="text", x1=0, y1=88, x2=34, y2=112, text="r(t)")
node(id=2, shape="circled_plus", x1=90, y1=84, x2=122, y2=117)
node(id=3, shape="triangle", x1=170, y1=68, x2=240, y2=134, text="K", pointing="right", fill="orange")
node(id=4, shape="box", x1=290, y1=74, x2=380, y2=128, text="plant", thick=True)
node(id=5, shape="ellipse", x1=436, y1=97, x2=444, y2=105, style="filled")
node(id=6, shape="trapezium", x1=280, y1=175, x2=370, y2=245, text="filter", pointing="left", fill="teal")
node(id=7, shape="circled_times", x1=190, y1=194, x2=222, y2=226)
node(id=8, shape="icon", x1=180, y1=300, x2=232, y2=348, text="clock", text_box="182,352 230,370")
node(id=9, shape="plate", x1=150, y1=20, x2=405, y2=268, text="loop", solid=False, fill="red", text_box="158,25 200,45")
node(id=10, shape="plate", x1=300, y1=290, x2=520, y2=410, text="spares", oval=True, fill="green", colour="green")
node(id=11, shape="triangle", x1=345, y1=335, x2=395, y2=380, pointing="down")
node(id=12, shape="trapezium", x1=410, y1=340, x2=480, y2=375)
edge(source=1, target=2, points="38,100 90,100")
edge(source=2, target=3, points="122,100 170,101")
edge(source=3, target=4, points="240,101 290,101", thick=True, colour="red")
edge(source=4, target=5, arrow=False, points="380,101 436,101")
edge(source=5, target=None, text="y", points="444,101 520,102")
edge(source=5, target=6, route="elbowed", points="440,105 441,210 370,211")
edge(source=6, target=7)
edge(source=7, target=2, route="elbowed", head_text="-", points="190,210 105,211 106,117")
edge(source=8, target=7, solid=False)
edge(source=10, target=8, head="filled_diamond", arrow=False, points="304,330 232,328")
edge(source=4, target=None, route="elbowed", points="335,74 336,0 480,1")
label(x1=0, y1=330, x2=110, y2=352, text="open loop", text_colour="purple")
""",
    GRAMMAR,
)
SQUARE = parse(
    """
node(id=1, shape="text", x1=0, y1=0, x2=64, y2=24, text="A \N{MULTIPLICATION SIGN} B")
node(id=2, shape="text", x1=200, y1=5, x2=222, y2=29, text="B")
node(id=3, shape="text", x1=18, y1=150, x2=52, y2=176, text="A₁₂")
node(id=4, shape="text", x1=180, y1=146, x2=250, y2=170, text="Hom(C)")
edge(source=1, target=2, text="π", points="72,13 192,16", text_box="120,-12 136,6")
edge(source=1, target=3, text="f,g", points="32,32 34,142", text_box="0,75 26,95")
edge(source=2, target=4, text="id", points="211,36 214,140", text_box="220,75 240,95")
edge(source=3, target=4, text="k'", solid=False, points="60,162 172,160", text_box="110,168 126,188")
edge(source=1, target=4, colour="red")
""",
    GRAMMAR,
)
TREE = parse(
    """
node(id=1, shape="text", x1=118, y1=0, x2=132, y2=18, text="S")
node(id=2, shape="text", x1=40, y1=62, x2=68, y2=80, text="NP")
node(id=3, shape="text", x1=180, y1=58, x2=208, y2=76, text="VP")
node(id=4, shape="text", x1=0, y1=120, x2=32, y2=138, text="the")
node(id=5, shape="text", x1=66, y1=125, x2=122, y2=143, text="puppy")
node(id=6, shape="text", x1=175, y1=125, x2=209, y2=137, text="ran")
edge(source=1, target=2, arrow=False, points="124,22 58,58")
edge(source=3, target=1, arrow=False)
edge(source=2, target=4, arrow=False)
edge(source=2, target=5, arrow=False)
edge(source=3, target=6, arrow=False, points="194,80 192,120")
""",
    GRAMMAR,
)
FORKS = parse(
    """
node(id="a", shape="box", x1=100, y1=0, x2=180, y2=40, text="a")
node(id="b", shape="box", x1=0, y1=170, x2=80, y2=210, text="b")
node(id="c", shape="box", x1=200, y1=173, x2=280, y2=213, text="c")
node(id="d", shape="ellipse", x1=380, y1=0, x2=430, y2=50, text="d")
node(id="e", shape="ellipse", x1=384, y1=170, x2=434, y2=220, text="e")
node(id="f", shape="ellipse", x1=280, y1=60, x2=330, y2=110, text="f")
node(id="g", shape="box", x1=100, y1=300, x2=180, y2=340, text="g")
edge(source="a", target="b", route="bent", points="140,40 140,100 55,170")
edge(source="a", target="c", route="bent", points="141,40 141,101 225,173")
edge(source="d", target="e", points="405,50 408,170")
edge(source="f", target="e", route="bent", points="330,85 370,90 395,105 407,130 408,170")
edge(source="b", target="g", route="elbowed", solid=False, points="40,210 41,252 139,251 140,300")
edge(source="c", target="g", route="elbowed", solid=False, text="x", points="240,213 241,254 141,253 141,300")
edge(source="g", target=None, points="180,320 420,321")
edge(source="g", target="e", points="340,320 341,260 408,260 409,220", route="elbowed")
""",
    GRAMMAR,
)
EXAMPLES = {"classes": CLASSES, "blocks": BLOCKS, "square": SQUARE, "tree": TREE, "forks": FORKS}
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

    def pen():
        flags = {name: one_of([False, False, True]) for name in ("dotted", "thick")}
        return {**flags, "colour": colour(), "text_colour": colour()}

    def colour():
        return one_of([None, "white", one_of(COLOURS)])

    def end(name):
        texts = {f"{name}_{key}": value for key, value in text().items()} if rng.random() < 0.3 else {}
        return {name: one_of([None, one_of(HEADS)]), **texts}

    ids = list(dict.fromkeys(one_of([number, -number, awkward_text(rng)]) for number in range(rng.integers(7))))
    rows = []
    for key in ids:
        appearance = {"shape": one_of(SHAPES), "style": one_of(STYLES), "rounded": one_of([None, False, True])}
        appearance |= {"pointing": one_of(DIRECTIONS), "fill": colour(), **pen()}
        appearance |= {name: one_of([False, True]) for name in ("oval", "solid")}
        if rng.random() < 0.3:
            dividers = " ".join(map(str, rng.integers(-reach, reach, one_of([1, 2, 3, 64]))))
            appearance |= {"shape": one_of(["box", appearance["shape"]]), "dividers": dividers}
        rows.append(("node", {"id": key, **appearance, **box(), **text()}))
    for _ in range(rng.integers(9) if ids else 0):
        source = one_of([None, *ids, *ids])
        ends = {"source": source, "target": one_of(ids if source is None else [None, *ids, *ids])}
        flags = {name: one_of([False, True]) for name in ("arrow", "solid", "two_way")}
        route = {"route": one_of(ROUTES), "points": one_of(["", "", "0,0 0,0", *map(points, (2, 3, 4, 9))])}
        rows.append(("edge", {**ends, **flags, **route, **text(), **pen(), **end("head"), **end("tail")}))
        if route["points"] and rng.random() < 0.5:  # a branch, which shares all but the last point
            branch = {"target": one_of(ids), "points": f"{route['points'].rpartition(' ')[0]} {points(1)}"}
            rows.append(("edge", rows[-1][1] | branch))
    rows += [("label", {**box(), "text": awkward_text(rng), "text_colour": colour()}) for _ in range(rng.integers(3))]
    return tuple(GRAMMAR.functions[name].call(arguments) for name, arguments in rows)


def random_grid(seed):
    """Bare texts in rows and columns, with awkward text and every kind of edge that tikz-cd has."""
    rng = np.random.default_rng(seed)

    def one_of(options):
        return options[rng.integers(len(options))]

    def text():
        return "".join(one_of([awkward_text(rng)[:8], *"x'₁²[ "]) for _ in range(rng.integers(4)))

    def colour():
        return one_of([None, one_of(COLOURS)])

    cells = [complex(cell % 3, cell // 3) for cell in rng.choice(6, 4, replace=False)]
    nodes = [
        Node(key, "text", Box.at(200 * cell, 40, 20), text=text(), fill=colour()) for key, cell in enumerate(cells)
    ]
    edges = [
        Edge(
            *rng.integers(4, size=2).tolist(),
            **{name: one_of([False, True]) for name in ("arrow", "solid", "two_way", "dotted", "thick")},
            **{name: text() for name in ("text", "head_text", "tail_text")},
            **{name: one_of([None, one_of(HEADS)]) for name in ("head", "tail")},
            **{name: colour() for name in ("colour", "text_colour")},
            route=one_of(["straight", "straight", "bent"]),
        )
        for _ in range(4)
    ]
    return tuple(part.call() for part in (*nodes, *edges))


def dense_layers(*counts, shape="ellipse", arrow=True):
    """Fully connected columns of so many nodes, drawn with an unsteady hand."""
    rng = np.random.default_rng(0)

    def near(point):
        return point + complex(*rng.uniform(-3, 3, 2))

    layers = [
        [Node(f"v{x}_{y}", shape, Box.at(near(complex(220 * x, 60 * y - 30 * count)), 40, 40)) for y in range(count)]
        for x, count in enumerate(counts)
    ]
    edges = [
        Edge(a.id, b.id, arrow, points=(near(a.box.centre + 20), near(b.box.centre - 20)))
        for left, right in itertools.pairwise(layers)
        for a, b in itertools.product(left, right)
    ]
    return tuple(part.call() for part in (*itertools.chain(*layers), *edges))


def two_boxes(*edges, target=(300, 4, 400, 56)):
    """The boxes "a" and "b", nearly level and nearly of one size, with those edges."""
    nodes = [Node("a", "box", Box(0, 0, 100, 50)), Node("b", "box", Box(*target))]
    return tuple(part.call() for part in (*nodes, *edges))
