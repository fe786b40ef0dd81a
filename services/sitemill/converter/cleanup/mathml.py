"""Writes presentation MathML as TeX, for pages that hold no source of it."""

import re
import unicodedata

from turbohtml import Element

from sitemill.converter.cleanup.tree import child_elements

_NAMES = (
    "∑sum ∏prod ∫int ∬iint ∮oint ∞infty ∂partial ∇nabla ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ≤le ≥ge ≠ne ≈approx "
    "≡equiv ∼sim ≅cong ∝propto ≪ll ≫gg ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq ∪cup ∩cap ⋃bigcup ⋂bigcap "
    "∅emptyset ∖setminus ∀forall ∃exists ¬neg ∧land ∨lor ⊕oplus ⊗otimes ⊥perp ⊤top →to ←leftarrow ↔leftrightarrow "
    "⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle ⌊lfloor ⌋rfloor "
    "⌈lceil ⌉rceil ∣mid ‖Vert ℏhbar ℓell ′prime ϵepsilon εvarepsilon ϕphi φvarphi λlambda ΛLambda \\backslash"
)
_SYMBOLS = str.maketrans(
    {
        letter: f"\\{(str.lower if letter.islower() else str.title)(unicodedata.name(letter).split()[-1])} "
        for letter in "αβγδζηθικμνξπρστυχψωΓΔΘΞΠΣΥΦΨΩ"
    }
    | {name[0]: f"\\{name[1:]} " for name in _NAMES.split()}
    | {mark: f"\\{mark}" for mark in "{}#$%&_"}
    | {"−": "-", "∗": "*", "\xa0": "~"}
    | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
)
_FUNCTIONS = {"sin", "cos", "tan", "sinh", "cosh", "tanh", "log", "ln", "exp", "lim", "min", "max", "sup", "inf", "det"}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_ACCENTS = {
    "^": "hat", "ˆ": "hat", "~": "tilde", "˜": "tilde", "¯": "bar", "‾": "overline", "―": "overline", "→": "vec",
    "\u20d7": "vec", "˙": "dot", "¨": "ddot", "⏞": "overbrace",
}  # fmt: skip
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "mover": "^", "munderover": "_^"}
_DEEPEST = 100


def tex_of(math: Element) -> str:
    return re.sub(r" +(?![A-Za-z])", "", _tex(math, 0)).replace("\0", " ").strip()


def _tex(element: Element, depth: int) -> str:
    tag, children = element.tag, child_elements(element)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children or depth > _DEEPEST:
        return _token(element)
    parts = [_tex(child, depth + 1) for child in children]
    match tag, parts:
        case "mfrac", [above, below]:
            return (
                f"\\frac{{{above}}}{{{below}}}"
                if element.attr("linethickness") not in ("0", "0px")
                else (f"{{{above}\\atop {below}}}")
            )
        case "msqrt", _:
            return f"\\sqrt{{{''.join(parts)}}}"
        case "mroot", [base, index]:
            return f"\\sqrt[{index}]{{{base}}}"
        case "mover", [base, _] if accent := _ACCENTS.get(children[1].text.strip()):
            return f"\\{accent}{{{base}}}"
        case _, [base, *scripts] if tag in _SCRIPTS:
            marked = (mark + _group(script) for mark, script in zip(_SCRIPTS[tag], scripts, strict=False))
            return _group(base) + "".join(marked)
        case "mfenced", _:
            opening, closing = element.attr("open", "(") or "", element.attr("close", ")") or ""
            return opening.translate(_SYMBOLS) + ",".join(parts) + closing.translate(_SYMBOLS)
        case "mtable", _:
            return "\\begin{matrix}" + "\0\\\\\0".join(parts) + "\\end{matrix}"
        case "mtr", _:
            return "\0&\0".join(parts)
    return "".join(parts)


def _token(element: Element) -> str:
    """A space that TeX needs after a command is written as one, and a space to keep in any case as NUL."""
    text = element.text.strip()
    if element.tag == "mspace":
        return "\\,"
    if element.tag in ("mtext", "ms"):
        return "\\text{" + re.sub(r"\s+", "\0", re.sub(r"[{}#$%&_]", r"\\\g<0>", element.text)) + "}" if text else ""
    if text in _FUNCTIONS:
        return f"\\{text} "
    font = _FONTS.get(element.attr("mathvariant") or "", "mathrm" if len(text) > 1 and text.isalpha() else "")
    return f"\\{font}{{{text.translate(_SYMBOLS)}}}" if font else text.translate(_SYMBOLS)


def _group(tex: str) -> str:
    return tex if re.fullmatch(r".|\\[A-Za-z]+ ", tex) else f"{{{tex}}}"
