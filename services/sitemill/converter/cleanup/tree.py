"""The content that the rules work on."""

from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import compress, filterfalse

from turbohtml import Element, Node, Text

from sitemill.converter.generators import Generator
from sitemill.converter.links import Links
from sitemill.converter.written import VERBATIM
from sitemill_shared.messages import ContentSettings

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
ANY_HEADING = ", ".join(HEADINGS)
BLOCKS = frozenset((
    *HEADINGS, "p", "div", "ul", "ol", "li", "dl", "dt", "dd", "pre", "blockquote", "section", "figure", "figcaption",
    "details", "summary", "hr", "table", "article", "aside", "header", "footer", "nav", "main", "address",
))  # fmt: skip

_NO_GENERATOR = Generator("", "", "")
_BOXES = ("div", "aside", "section", "table", "ul", "dl", "blockquote")
_INDEXED = ":not(span, a, p, td, li, tr, dd, th)"
"""All but the commonest tags, which a page has too many of to handle one by one."""
_SHOWN = ("img", VERBATIM)


class Tree:
    """Most rules concern tags and classes that most pages lack, so one pass finds them for all of the rules."""

    def __init__(
        self, root: Element, generator: Generator | None, links: Links, settings: ContentSettings, source: bytes
    ) -> None:
        self.root = root
        self.generator = generator or _NO_GENERATOR
        self.links = links
        self.settings = settings
        self.source = source
        by_tag: defaultdict[str, list[Element]] = defaultdict(list)
        for element in root.select(_INDEXED):
            by_tag[element.tag].append(element)
        self._by_tag = by_tag
        self._boxes = self.tagged(*_BOXES)
        self._box_classes = [box.attr("class") or "" for box in self._boxes]
        self._distinct_classes = set(self._box_classes)
        self.classes = set(" ".join(self._distinct_classes).split())
        """Those that any of the `_BOXES` has."""
        self.marked = root.select("[role], [style*=white-space i]")
        """The elements with an ARIA role, or a style that says how spaces are shown."""

    def tagged(self, *tags: str) -> list[Element]:
        """The elements that had one of these `_INDEXED` tags at the start. A rule may since have changed some."""
        found: list[Element] = []
        by_tag = self._by_tag
        for tag in tags:
            if tag in by_tag:
                found += by_tag[tag]
        return found

    def classed(self, names: Set[str]) -> list[Element]:
        """Those of the `_BOXES` that had one of these classes at the start."""
        if self.classes.isdisjoint(names):
            return []
        wanted = {classes for classes in self._distinct_classes if not names.isdisjoint(classes.split())}
        return list(compress(self._boxes, map(wanted.__contains__, self._box_classes)))

    def rename(self, element: Element, tag: str) -> None:
        """Changes a tag so that later rules find the element under it."""
        element.tag = tag
        self._by_tag[tag].append(element)

    def select(self, selector: str) -> list[Element]:
        return self.root.select(selector) if selector else []

    def by_id(self) -> dict[str | None, Element]:
        return {element.attr("id"): element for element in reversed(self.root.select("[id]"))}


def is_blank(node: Node) -> bool:
    """Whether a node shows neither text nor an image."""
    if isinstance(node, Element):
        if next(node.stripped_strings, None) or node.tag in _SHOWN:
            return False
        return not (len(node) and next(node.iter_elements(_SHOWN), None))
    return not isinstance(node, Text) or not node.data.strip()


def first_shown(nodes: Iterable[Node]) -> Node | None:
    return next(filterfalse(is_blank, nodes), None)


def child_elements(parent: Element) -> list[Element]:
    return [child for child in parent.children if isinstance(child, Element)]


def embolden(element: Element) -> None:
    if not is_blank(element):
        element.strip_tags("b, strong").wrap_children(Element("strong"))


def bold_line(text: str) -> Element:
    return Element("div", children=[Element("strong", children=[Text(text)])])


def verbatim(markdown: str, text: str = "") -> Element:
    """Markdown to be written as it is. `text` is what stands for it in titles and descriptions."""
    return Element(VERBATIM, {"markdown": markdown}, [Text(text)])


def verbatim_block(markdown: str, text: str = "\u200b") -> Element:
    """It has some text, since a list item parts only such blocks by blank lines."""
    return Element("div", children=[verbatim(markdown, text)])
