"""The tree of a site's contents."""

import functools
import re
from collections.abc import Iterator

from sitemill.aggregator.plan import PlannedPage
from sitemill.aggregator.prose import one_line
from sitemill_shared.tokens import estimate_tokens

_ACRONYMS = frozenset({"api", "cli", "faq", "sdk", "css", "html", "http", "sql", "ui", "ssl"})


class Node:
    """A page, a page with others under it, or a group that is no page."""

    __slots__ = ("chain", "children", "label", "page", "parent", "path", "place", "tokens")

    def __init__(self, label: str = "", page: PlannedPage | None = None, parent: "Node | None" = None) -> None:
        self.label = label
        """What to call a section that it heads."""
        self.page = page
        self.path = page.path if page else ""
        """Where it lies among the folders."""
        self.parent = parent
        self.children: list[Node] | tuple[()] = ()
        self.place = b""
        """Sorts it within a menu."""
        self.chain = 0
        """Its position along "next" links. A gap lies between two runs of them."""
        self.tokens = 0
        """What its lines take in an index, with all that is under it once the tree is laid out."""

    def adopt(self, child: "Node") -> None:
        child.parent = self
        if self.children:
            self.children.append(child)
        else:
            self.children = [child]

    def retitle(self, title: str) -> None:
        assert self.page
        self.tokens += estimate_tokens(title) - estimate_tokens(self.page.title)
        self.page.title = title

    def walk(self) -> Iterator["Node"]:
        """Itself and all under it, in reading order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if node.children:
                waiting += reversed(node.children)

    def pages(self) -> list[PlannedPage]:
        return [node.page for node in self.walk() if node.page]


def group(label: str, children: list[Node]) -> Node:
    node = Node(label)
    node.children = children
    node.tokens = sum(child.tokens for child in children)
    return node


def name_in(path: str) -> str:
    """What the last name in a path says, in words. An `index` goes by its folder."""
    return worded(f"/{path}".removesuffix(".md").removesuffix("/index").rstrip("/").rpartition("/")[2])


@functools.lru_cache(maxsize=1024)
def worded(name: str) -> str:
    if "." in name:  # a host, a version or a package
        return name
    words = " ".join(word.upper() if word in _ACRONYMS else word for word in re.split("[-_]", name))
    words = one_line(words) or name
    return words[:1].upper() + words[1:]
