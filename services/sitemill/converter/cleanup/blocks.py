"""Rules for the structure of blocks: lists, terms, folds, breaks and headings."""

from turbohtml import Element, Node, Text

from sitemill.converter.cleanup.tree import (
    ANY_HEADING,
    BLOCKS,
    HEADINGS,
    Tree,
    embolden,
    first_shown,
    is_blank,
    verbatim_block,
)
from sitemill.converter.draft import one_line
from sitemill.converter.written import FOOTNOTE, VERBATIM

_KNOWN_AS = {
    **dict.fromkeys(("center", "dialog", "fieldset", "form", "hgroup", "legend", "search"), "div"),
    **dict.fromkeys((VERBATIM, FOOTNOTE), "span"),  # only the rules may write these
    "dir": "ul",
    "menu": "ul",
    "listing": "pre",
    "xmp": "pre",
    "tt": "code",
    "var": "em",
    "strike": "del",
}
_LINE_HOLDERS = BLOCKS | {"td", "th", "body"}


def rename_unknown_tags(tree: Tree) -> None:
    """Renderers run these into the text around them."""
    for element in tree.tagged(*_KNOWN_AS):
        tree.rename(element, _KNOWN_AS[element.tag])


def embolden_terms(tree: Tree) -> None:
    """Markdown has no definition lists. A term in code or a link already stands out."""
    for term in tree.tagged("dt"):
        if term.tag != "dt":
            continue
        if len(term) == 1 and isinstance(term[0], Text):
            term.wrap_children(Element("strong"))
        elif term.select_one(f"code, a, p, div, pre, {ANY_HEADING}") is None:
            embolden(term)


def fold_details(tree: Tree) -> None:
    """Markdown's readers know `<details>`. One whose summary is more than a line of text is written open."""
    for details in tree.tagged("details"):
        summary = details.select_one("summary")
        if details.tag != "details" or summary is None or summary.closest("details") != details:
            continue
        if summary.select_one(f"a[href], img, pre, {VERBATIM}, {ANY_HEADING}") or is_blank(summary):
            continue
        if details.text.strip() == summary.text.strip() and not details.select_one("img"):
            continue
        label = one_line(summary.extract().text)
        details.insert(0, verbatim_block(f"<details>\n<summary>{Text(label).html}</summary>", label))
        details.append(verbatim_block("</details>"))


def mend_lists(tree: Tree) -> None:
    """Whatever stands between items belongs to the one before it. A bullet with nothing after it goes."""
    for items in tree.tagged("ul", "ol"):
        if items.tag not in ("ul", "ol"):
            continue
        last = None
        for child in list(items.children):
            if isinstance(child, Text):
                last = _place_stray(child, last) if child.data.strip() else last
            elif isinstance(child, Element) and child.tag == "li":
                if not child.text.strip() and items.tag == "ul" and is_blank(child):
                    child.extract()
                else:
                    last = child
            elif not is_blank(child):
                last = _place_stray(child, last)
    for rule in tree.tagged("hr"):
        if rule.closest("li"):  # it would underline the item's text, which makes a heading
            rule.tag = "div"


def _place_stray(stray: Node, last: Element | None) -> Element | None:
    if isinstance(stray, Element) and stray.tag not in ("ul", "ol"):
        wrapped = [item for item in stray.select("li") if item.closest("ul, ol") == stray.parent]
        if wrapped:
            stray.insert_before(*wrapped)
            last = wrapped[-1]
        if is_blank(stray):
            stray.extract()
            return last
    if last is None:
        return stray.wrap(Element("li"))
    last.append(stray)
    return last


def tidy_breaks(tree: Tree) -> None:
    """A break at either end of a line goes, and two in a row part paragraphs."""
    for line_break in tree.tagged("br"):
        if not isinstance(parent := line_break.parent, Element):
            continue
        blanks: list[Text] = []
        before, after = _neighbour(line_break, blanks, forwards=False), _neighbour(line_break, blanks, forwards=True)
        if line_break.closest("sup, sub, code"):
            line_break.replace_with(Text(" "))
        elif before is None or after is None:
            line_break.extract()
        elif isinstance(after, Element) and after.tag == "br":
            if parent.tag in BLOCKS and after.parent == parent and parent.tag not in HEADINGS:
                after.tag = "div"
            line_break.extract()
        else:
            for blank in blanks:
                blank.data = ""
            if isinstance(before, Text):
                before.data = before.data.rstrip()
            if isinstance(after, Text):
                after.data = after.data.lstrip()


def _neighbour(node: Node, blanks: list[Text], *, forwards: bool) -> Node | None:
    """The text, image or break that comes next on the same line. The spaces on the way join `blanks`."""
    while True:
        sibling = node.next_sibling if forwards else node.previous_sibling
        if sibling is None:
            if not isinstance(node.parent, Element) or node.parent.tag in _LINE_HOLDERS:
                return None
            node = node.parent
            continue
        node = sibling
        while isinstance(node, Element):
            if node.tag in BLOCKS:
                return None
            if node.tag in ("br", "img", VERBATIM):
                return node
            if not len(node):
                break
            node = node[0 if forwards else len(node) - 1]
        if isinstance(node, Text):
            if node.data.strip():
                return node
            blanks.append(node)


def close_gaps(tree: Tree) -> None:
    """An inline element that shows nothing is written as a blank line, which ends a list item that it opens."""
    for item in tree.select("li:has(> :not(a:only-child, p:only-child))") if tree.tagged("ul", "ol") else ():
        holder: Node = item
        while isinstance(holder, Element) and holder.tag not in ("pre", "table", VERBATIM) and not is_blank(holder):
            while len(holder) and is_blank(holder[0]):
                holder[0].extract()
            if not len(holder):
                break
            holder = holder[0]
    for quote in tree.tagged("blockquote"):
        for empty in quote.select(":is(span, a, i, link, meta, input, label):empty"):
            while isinstance(parent := empty.parent, Element) and parent.tag not in _LINE_HOLDERS and len(parent) == 1:
                empty = parent
            empty.extract()


def separate_blocks_in_items(tree: Tree) -> None:
    """In a list item, a table or quote would run into the list or quote just before it. A comment parts them."""
    for block in tree.tagged("table", "blockquote"):
        if block.tag not in ("table", "blockquote") or (item := block.closest("li")) is None:
            continue
        before = first_shown(block.preceding)
        holder = before and before.closest("ul, ol, blockquote" if block.tag == "table" else "blockquote")
        if holder and item in holder.ancestors and all(holder != outer for outer in block.ancestors):
            block.insert_before(verbatim_block("<!-- -->"))


def tidy_headings(tree: Tree) -> None:
    """Empty headings go, and no-break spaces in the others, which would be written as entities."""
    for heading in tree.tagged(*HEADINGS):
        text = heading.text
        if heading.tag not in HEADINGS:
            continue
        if not text.strip():
            heading.tag = "div"
        elif "\xa0" in text:
            for node in heading.descendants:
                if isinstance(node, Text):
                    node.data = node.data.replace("\xa0", " ")
