"""Rules for the structure of blocks: lists, terms, admonitions and headings."""

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import Tree, embolden, is_blank
from sitemill.converter.title import HEADINGS

_KNOWN_AS = {
    **dict.fromkeys(("center", "fieldset", "form", "hgroup", "legend", "search"), "div"),
    "dir": "ul",
    "listing": "pre",
    "xmp": "pre",
    "tt": "code",
}
_ADMONITION_CLASSES = ("admonition", "note", "tip", "warning", "caution", "important", "theme-admonition", "callout")
_ADMONITIONS = f"div:is({', '.join(f'.{name}' for name in _ADMONITION_CLASSES)}), aside.starlight-aside"


def rename_unknown_tags(tree: Tree) -> None:
    """Renderers run these into the text around them."""
    for tag, known in _KNOWN_AS.items():
        for element in tree.tagged(tag):
            tree.rename(element, known)


def unwrap_layout(tree: Tree) -> None:
    for holder in tree.select(tree.generator.layout):
        holder.tag = "div"
        for item in holder.children:
            if isinstance(item, Element):
                item.tag = "div"


def quote_admonitions(tree: Tree) -> None:
    """A quote shows where a warning ends. Its label is bold, and not a heading of the page."""
    for box in tree.select(_ADMONITIONS):
        if box.closest("pre") or box.select_one("h1") or is_blank(box):
            continue
        box.tag = "blockquote"
        label = box.select_one("*")
        if label and (
            label.tag in HEADINGS or any(word in (label.attr("class") or "") for word in ("title", "Heading"))
        ):
            label.tag = "p"
            embolden(label)


def embolden_terms(tree: Tree) -> None:
    """Markdown has no definition lists. A term in code or a link already stands out."""
    for term in tree.tagged("dt", "summary"):
        if len(term) == 1 and isinstance(term[0], Text):
            term.wrap_children(Element("strong"))
        elif term.select_one("code, a, p, div, pre, h1, h2, h3, h4, h5, h6") is None:
            embolden(term)


def drop_empty_blocks(tree: Tree) -> None:
    for block in tree.tagged(*HEADINGS, "pre"):
        if is_blank(block):
            block.extract()
    for item in tree.select("li:empty"):
        if not item.closest("ol"):
            item.extract()
