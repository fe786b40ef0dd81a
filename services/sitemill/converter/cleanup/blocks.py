"""Rules for the structure of blocks: lists, terms, admonitions and headings."""

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import Tree, embolden, is_blank
from sitemill.converter.render import VERBATIM
from sitemill.converter.title import HEADINGS

_KNOWN_AS = {
    **dict.fromkeys(("center", "fieldset", "form", "hgroup", "legend", "search"), "div"),
    "dir": "ul",
    "listing": "pre",
    "xmp": "pre",
    "tt": "code",
}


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


def list_contents(tree: Tree) -> None:
    """A table of contents made of terms is a nested list."""
    for contents in tree.select(tree.generator.contents):
        for part in contents.select("dl, dt"):
            part.tag = "ul" if part.tag == "dl" else "li"
        contents.strip_tags("dd")


def quote_admonitions(tree: Tree) -> None:
    """A quote shows where a warning ends. Its label is bold, and not a heading of the page."""
    for box in tree.select(tree.generator.admonitions):
        if box.closest("pre") or box.select_one("h1") or is_blank(box):
            continue
        tree.rename(box, "blockquote")
        label = box.select_one("*")
        if label and (
            label.tag in HEADINGS or any(word in (label.attr("class") or "") for word in ("title", "Heading"))
        ):
            label.tag = "p"
            embolden(label)


def embolden_terms(tree: Tree) -> None:
    """Markdown has no definition lists. A term in code or a link already stands out."""
    for term in tree.tagged("dt", "summary"):
        if term.tag == "li":
            continue
        if len(term) == 1 and isinstance(term[0], Text):
            term.wrap_children(Element("strong"))
        elif term.select_one("code, a, p, div, pre, h1, h2, h3, h4, h5, h6") is None:
            embolden(term)


def separate_blocks_in_items(tree: Tree) -> None:
    """In a list item, a table or quote would run into the list or quote just before it. A comment parts them."""
    for block in tree.tagged("table", "blockquote"):
        if block.tag == "div" or (item := block.closest("li")) is None:
            continue
        before = next((node for node in block.preceding if not is_blank(node)), None)
        holder = before and before.closest("ul, ol, blockquote" if block.tag == "table" else "blockquote")
        if holder and item in holder.ancestors and all(holder != outer for outer in block.ancestors):
            block.insert_before(Element("p", children=[Element(VERBATIM, children=[Text("<!-- -->")])]))


def tidy_headings(tree: Tree) -> None:
    """Empty headings go, and no-break spaces in the others, which would be written as entities."""
    for heading in tree.tagged(*HEADINGS):
        text = heading.text
        if not text.strip():
            heading.tag = "div"
        elif "\xa0" in text:
            for node in heading.descendants:
                if isinstance(node, Text):
                    node.data = node.data.replace("\xa0", " ")
