"""Rules for what stands inside a line: links, images, code spans, math and spaces."""

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import Tree, is_blank
from sitemill.converter.draft import one_line
from sitemill.converter.render import VERBATIM

_PERMALINK_MARKS = frozenset(("", "¶", "#", "§", "🔗", "\u200b", "⚓", "⚓︎", "\uf0c1"))
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_HEADINGS = "h1, h2, h3, h4, h5, h6"


def write_math_as_tex(tree: Tree) -> None:
    """Typeset math holds its source, or else its text several times over."""
    for script in tree.tagged("script"):
        if (script.attr("type") or "").startswith("math/tex"):
            script.insert_before(_tex(script.text, "display" in (script.attr("type") or "")))
    for math in tree.tagged("math"):
        annotation = math.select_one("annotation[encoding='application/x-tex']")
        if source := annotation.text if annotation else math.attr("alttext"):
            typeset = math.closest(".katex, mjx-container, .mwe-math-element") or math
            if typeset.parent:
                typeset.replace_with(_tex(source, math.attr("display") == "block"))


def _tex(source: str, display: bool) -> Element:
    mark = "$$" if display else "$"
    tex = Element(VERBATIM, children=[Text(mark + one_line(source).replace("<", "< ").replace("<  ", "< ") + mark)])
    return Element("p", children=[tex]) if display else tex


def resolve_images(tree: Tree) -> None:
    """Takes a lazy image's real source. One that has no address to show leaves its description."""
    for image in tree.tagged("img"):
        sources = [image.attr(name) for name in _LAZY_SOURCES] + (image.attr("srcset") or "").split()[:1]
        address = next(filter(None, (tree.links.written(source.rstrip(",")) for source in sources if source)), None)
        description = one_line(image.attr("alt") or "")
        if not image.parent:
            continue
        if address:
            image.replace_with(Element("img", {"src": address, "alt": description}))
        else:
            image.replace_with(Text(f"(image: {description})" if description else ""))


def resolve_links(tree: Tree) -> None:
    """Makes links absolute. Permalinks and empty links go, and one that leads nowhere leaves its text."""
    written = tree.links.written
    for link in tree.root.select("a"):
        reference = link.attr("href")
        if reference is None:
            continue
        text = link.text
        if text.strip() in _PERMALINK_MARKS and ("#" in reference or not text.strip()) and not link.select_one("img"):
            link.replace_with(Text(" " if text.isspace() else ""))
        elif (address := written(reference)) is None or (reference[:1] == "#" and link.closest(_HEADINGS)):
            link.tag = "span"
        else:
            attributes = link.attrs
            attributes["href"] = address
            if "title" in attributes:
                del attributes["title"]
    for heading in tree.tagged("h1", "h2", "h3", "h4", "h5", "h6"):
        if card := heading.closest("a"):
            _move_link_into(heading, card)


def _move_link_into(heading: Element, card: Element) -> None:
    """A link cannot hold blocks in Markdown, so a card's link goes on its heading."""
    if (address := card.attr("href")) and not is_blank(heading):
        heading.wrap_children(Element("a", {"href": address}))
    card.tag = "div"


def lift_links_out_of_code(tree: Tree) -> None:
    """A code span cannot hold a link, but a link can hold a code span."""
    for link in tree.select("code > a[href]:first-child"):
        code = link.parent
        if link.previous_sibling or not isinstance(code, Element):
            continue
        if link.next_sibling is None or code.text.startswith(link.text + "("):  # the whole span, or a signature's name
            link.unwrap()
            code.wrap(link)


def join_adjacent_code(tree: Tree) -> None:
    """Two code spans with nothing between them would read as one with backticks inside."""
    for code in tree.select("code + code"):
        before = code.previous_sibling
        if isinstance(before, Element):
            before.append(code)
