"""The content that the rules work on."""

from collections import defaultdict

from turbohtml import Element, Node, Text

from sitemill.converter.generators import Generator
from sitemill.converter.links import Links

_NO_GENERATOR = Generator("", "", "")


class Tree:
    """Most rules concern tags that most pages lack, so one pass finds all of those for all of the rules."""

    RARE_TAGS = {
        "audio", "button", "canvas", "center", "datalist", "dir", "dt", "fieldset", "form", "hgroup",
        "iframe", "img", "legend", "listing", "math", "noscript", "pre", "script", "search", "select",
        "style", "summary", "svg", "table", "template", "textarea", "tt", "video", "xmp", "h1", "h2", "h3",
        "h4", "h5", "h6", "blockquote",
    }  # fmt: skip

    def __init__(self, root: Element, generator: Generator | None, links: Links) -> None:
        self.root = root
        self.generator = generator or _NO_GENERATOR
        self.links = links
        self._by_tag: defaultdict[str, list[Element]] = defaultdict(list)
        for element in root.iter_elements(self.RARE_TAGS):
            self._by_tag[element.tag].append(element)

    def tagged(self, *tags: str) -> list[Element]:
        """The elements that had one of these `RARE_TAGS` at the start. A rule may since have removed some."""
        return [element for tag in tags if tag in self._by_tag for element in self._by_tag[tag]]

    def rename(self, element: Element, tag: str) -> None:
        """Changes a tag so that later rules find the element under it."""
        element.tag = tag
        self._by_tag[tag].append(element)

    def select(self, selector: str) -> list[Element]:
        return self.root.select(selector) if selector else []


def is_blank(node: Node) -> bool:
    """Whether a node shows neither text nor an image."""
    if isinstance(node, Element):
        return next(node.stripped_strings, None) is None and node.tag != "img" and node.select_one("img") is None
    return not isinstance(node, Text) or not node.data.strip()


def embolden(element: Element) -> None:
    if not is_blank(element):
        element.strip_tags("b, strong").wrap_children(Element("strong"))
