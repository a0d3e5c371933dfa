"""The allow-list: every character and command that a formula may hold. LaTeX, KaTeX and MathJax all know these."""
# ruff: noqa: RUF001

import string
from collections.abc import Mapping
from typing import NamedTuple


class Symbol(NamedTuple):
    """`text` is its Unicode. `kind` is TeX's class of it, which decides the space on either side."""

    latex: str
    text: str
    kind: str


_AS_TYPED = {
    "ordinary": string.ascii_letters + string.digits + "./|@",
    "binary": "+-*",
    "relation": "=<>:",
    "opening": "([",
    "closing": ")]!?",
    "punctuation": ",;",
}
_NAMED = {
    "ordinary": """
        αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu νnu ξxi
        πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega
        ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
        ∞infty ∂partial ∇nabla ∀forall ∃exists ∄nexists ¬neg ¬lnot ∅emptyset ∅varnothing ℓell ℏhbar ℵaleph ℜRe ℑIm ℘wp
        ıimath ȷjmath ′prime ⊤top ⊥bot ∠angle △triangle □square □Box ■blacksquare ◊lozenge ✓checkmark √surd
        ♯sharp ♭flat ♮natural ♣clubsuit ♢diamondsuit ♡heartsuit ♠spadesuit …ldots …dots ⋯cdots ⋮vdots ⋱ddots
        ‖| ‖Vert |vert \\backslash $$ %% && ## __
    """,
    "binary": """
        ±pm ∓mp ×times ÷div ⋅cdot ∗ast ⋆star ∘circ ∙bullet ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot ∪cup ∩cap ⊎uplus
        ⊔sqcup ⊓sqcap ∧wedge ∧land ∨vee ∨lor ∖setminus ⋄diamond †dagger ‡ddagger ⨿amalg ≀wr ⋉ltimes ⋊rtimes
        ◁triangleleft ▷triangleright ⊞boxplus ⊠boxtimes ⊺intercal
    """,
    "relation": """
        ≤leq ≤le ≥geq ≥ge ⩽leqslant ⩾geqslant ≠neq ≠ne ≪ll ≫gg ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≐doteq
        ≜triangleq ≍asymp ≲lesssim ≳gtrsim ≺prec ≻succ ⪯preceq ⪰succeq ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq
        ⊇supseteq ⊊subsetneq ⊑sqsubseteq ⊒sqsupseteq ⊢vdash ⊣dashv ⊨models ⊨vDash ⟂perp ∣mid ∤nmid ∥parallel ⋈bowtie
        ∴therefore ∵because →rightarrow →to ←leftarrow ←gets ↔leftrightarrow ↑uparrow ↓downarrow ↕updownarrow
        ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⇑Uparrow ⇓Downarrow ⟶longrightarrow ⟵longleftarrow ⟷longleftrightarrow
        ⟹Longrightarrow ⟹implies ⟸Longleftarrow ⟺Longleftrightarrow ⟺iff ↦mapsto ⟼longmapsto ↪hookrightarrow
        ↩hookleftarrow ↠twoheadrightarrow ↣rightarrowtail ⇝rightsquigarrow ⇝leadsto ⇀rightharpoonup ⇌rightleftharpoons
        ⇄rightleftarrows ⇉rightrightarrows ↗nearrow ↘searrow ↙swarrow ↖nwarrow
    """,
    "opening": "{{ {lbrace ⟨langle ⌊lfloor ⌈lceil |lvert ‖lVert",
    "closing": "}} }rbrace ⟩rangle ⌋rfloor ⌉rceil |rvert ‖rVert",
    "punctuation": ":colon",
    "large": "∑sum ∏prod ∐coprod ∫int ∬iint ∮oint ⋃bigcup ⋂bigcap ⨆bigsqcup ⋁bigvee ⋀bigwedge ⨁bigoplus ⨂bigotimes",
}
"""Each entry is a character, followed by the name of its command. A character's first command is its usual one."""
_FUNCTIONS = """
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max min
    Pr sec sin sinh sup tan tanh
"""
SPACES = {r"\!": -3 / 18, r"\,": 3 / 18, r"\:": 4 / 18, r"\;": 5 / 18, "\\ ": 1 / 3, r"\quad": 1.0, r"\qquad": 2.0}
"""The width of each, in ems."""
BLANK = Symbol(" ", "", "blank")
"""A typed space, which takes no room in mathematics."""

_SYMBOLS = [
    *(Symbol(typed, {"-": "−", "*": "∗"}.get(typed, typed), kind) for kind in _AS_TYPED for typed in _AS_TYPED[kind]),
    *(Symbol(f"\\{entry[1:]}", entry[0], kind) for kind in _NAMED for entry in _NAMED[kind].split()),
    *(Symbol(f"\\{name}", name, "function") for name in _FUNCTIONS.split()),
    *(Symbol(name, " " * (width > 0), "space") for name, width in SPACES.items()),
    Symbol(r"\bmod", "mod", "binary"),
]
_BY_NAME = {symbol.latex: symbol for symbol in _SYMBOLS}
_LOOKALIKES = {"·": r"\cdot", "•": r"\bullet", "\N{MICRO SIGN}": r"\mu", "∆": r"\Delta", "ο": "o", "–": "-", "~": "\\ "}
SYMBOLS: Mapping[str, Symbol] = {
    **{symbol.text: symbol for symbol in reversed(_SYMBOLS) if not symbol.text.isascii()},
    **{character: _BY_NAME[name] for character, name in _LOOKALIKES.items()},
    **_BY_NAME,
}
"""By what is typed: a command or a character."""
_BRACKETS = r"( ) [ ] | . / \{ \} \| \lbrace \rbrace \langle \rangle \lfloor \rfloor \lceil \rceil"
_BARS = r"\vert \Vert \lvert \rvert \lVert \rVert"
DELIMITERS = frozenset(_BRACKETS.split() + _BARS.split())
"""What may follow `\\left`, `\\right` and `SIZES`."""
SIZES = frozenset(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r"))

ACCENTS = {
    r"\hat": "\u0302",
    r"\widehat": "\u0302",
    r"\tilde": "\u0303",
    r"\widetilde": "\u0303",
    r"\bar": "\u0304",
    r"\overline": "\u0305",
    r"\underline": "\u0332",
    r"\vec": "\u20d7",
    r"\overrightarrow": "\u20d7",
    r"\dot": "\u0307",
    r"\ddot": "\u0308",
    r"\check": "\u030c",
    r"\breve": "\u0306",
    r"\acute": "\u0301",
    r"\grave": "\u0300",
}
"""The combining character of each."""
FONTS = {
    r"\mathrm": "normal",
    r"\mathit": "italic",
    r"\mathbf": "bold",
    r"\boldsymbol": "bold-italic",
    r"\mathsf": "sans-serif",
    r"\mathtt": "monospace",
    r"\mathcal": "script",
    r"\mathbb": "double-struck",
    r"\mathfrak": "fraktur",
}
"""MathML's name for each."""
_UPRIGHT_GREEK = [symbol.latex for symbol in _SYMBOLS if "Γ" <= symbol.text <= "Ω"]
NOT_IN_FONT = {
    **dict.fromkeys((r"\mathbb", r"\mathcal"), (*string.ascii_lowercase, *string.digits, *_UPRIGHT_GREEK, *ACCENTS)),
    r"\mathfrak": (*_UPRIGHT_GREEK, *ACCENTS),
}
"""For these, TeX would silently set another sign or none."""
WORDS = {
    **dict.fromkeys((r"\text", r"\textrm", r"\operatorname"), "normal"),
    **{r"\textit": "italic", r"\textbf": "bold", r"\textsf": "sans-serif", r"\texttt": "monospace"},
}
"""The commands whose argument is plain text, with MathML's name for the font."""
FRACTIONS = (r"\frac", r"\tfrac", r"\dfrac")
ARGUMENT_COUNTS: Mapping[str, int] = {
    **dict.fromkeys((*ACCENTS, *FONTS, r"\sqrt"), 1),
    **dict.fromkeys((*FRACTIONS, r"\binom", r"\overset", r"\underset"), 2),
}
"""The commands whose arguments are mathematics."""
SYNONYMS = {r"\bm": r"\boldsymbol", r"\mbox": r"\text", r"\stackrel": r"\overset", r"\mathscr": r"\mathcal"}
"""These are read as another command, since they need a rarer package, or not every format knows them."""
NAMES = frozenset(
    name
    for name in (*SYMBOLS, *SIZES, *WORDS, *ARGUMENT_COUNTS, *SYNONYMS, r"\left", r"\right", r"\not")
    if name.startswith("\\")
)
"""Every command that is allowed."""

_PACKAGES = {
    "amsmath": "boldsymbol text operatorname tfrac dfrac binom overset underset implies iint lvert rvert lVert rVert",
    "amssymb": """
        mathbb mathfrak nexists varnothing square Box blacksquare lozenge checkmark ltimes rtimes boxplus boxtimes
        intercal leqslant geqslant triangleq lesssim gtrsim subsetneq vDash nmid therefore because twoheadrightarrow
        rightarrowtail rightsquigarrow leadsto rightleftarrows rightrightarrows
    """,
}
PACKAGES = {f"\\{name}": package for package, names in _PACKAGES.items() for name in names.split()}
"""The package that a command needs, if LaTeX itself lacks it."""
