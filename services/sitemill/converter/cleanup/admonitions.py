"""The rule that makes a note or a warning a quote, which shows where it ends, under a bold label."""

import re

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import HEADINGS, Tree, bold_line, embolden, first_shown, is_blank
from sitemill.converter.draft import one_line

_BOXES = {
    "admonition", "admonitionblock", "theme-admonition", "custom-block", "starlight-aside", "markdown-alert", "callout",
    "alert", "notecard", "notice", "hint", "note", "tip", "warning", "caution", "important", "danger", "nextra-callout",
}  # fmt: skip
_KINDS = "note|tip|hint|info|important|warning|caution|danger|attention|error|success|seealso|deprecated|bug|todo"
_KIND = re.compile(rf"(?:^|[\s_-])({_KINDS})(?!\S)")
_LABEL = re.compile(rf"\W*(?:{_KINDS}|see also)\b", re.IGNORECASE)
_TITLE_CLASS = re.compile(r"(?i)title|heading|header|label")
_LONGEST_TITLE = 120


def quote_admonitions(tree: Tree) -> None:
    boxes = [box for box in tree.classed(_BOXES) if box.tag in ("div", "aside", "section", "blockquote")]
    boxes += [box for box in tree.marked if box.tag == "div" and box.attr("role") == "note"]
    boxes += [aside for aside in tree.tagged("aside") if aside.tag == "aside" and _is_prose(aside)]
    for box in dict.fromkeys(boxes):
        if box.closest("pre") or box.select_one("h1") or is_blank(box) or _fills_quote(box):
            continue
        if box.has_class("admonitionblock") and (layout := box.select_one("table")):
            layout.attrs["role"] = "presentation"
        said = " ".join(box.attr(name) or "" for name in ("class", "data-callout-type", "data-type", "data-callout"))
        kinds = _KIND.findall(said.lower())
        # GitBook calls every box a hint.
        _label(box, next((kind for kind in kinds if kind != "hint"), "hint" if kinds else ""))
        tree.rename(box, "blockquote")


def _is_prose(aside: Element) -> bool:
    linked = sum(len(link.text) for link in aside.select("a"))
    return linked * 2 < len(one_line(aside.text)) and not aside.matches("[class*=footnote], :has(h2, aside)")


def _fills_quote(box: Element) -> bool:
    quote = box.parent.closest("blockquote") if isinstance(box.parent, Element) else None
    return quote is not None and len(one_line(quote.text)) - len(one_line(box.text)) < len("Deprecated ")


def _label(box: Element, kind: str) -> None:
    """The label names the kind once. A page in another language has its own word for it."""
    declared = box.closest("[lang]")
    is_english = declared is None or (declared.attr("lang") or "en").lower().startswith("en")
    name = "See also" if kind == "seealso" else kind.title()
    title = _title_of(box)
    if title is None:
        if name and is_english and not _LABEL.match(box.text.lstrip()):
            box.insert(0, bold_line(name))
        return
    text = one_line(title.text)
    if _LABEL.fullmatch(text):
        title.text = text.capitalize()
    elif name and is_english and not _LABEL.match(text) and name.lower() not in text.lower():
        title.insert(0, Text(f"{name}: "))
    title.tag = "div"
    embolden(title)


def _title_of(box: Element) -> Element | None:
    """What opens the box and is marked as a title, or says nothing but a kind."""
    first, whole = first_shown(box.children), len(box.text.strip())
    while isinstance(first, Element):
        text = first.text.strip()
        is_marked = first.tag in HEADINGS or _TITLE_CLASS.search(first.attr("class") or "")
        is_line = first.tag in ("p", "div", "header") and _LABEL.fullmatch(text)
        if (is_marked or is_line) and len(text) <= _LONGEST_TITLE and len(text) < whole:
            for inner in first.select("p, div, h2, h3, h4, h5, h6"):
                inner.tag = "span"
            return first
        first = first_shown(first.children)
    return None
