"""Takes the site's name out of titles, and tells apart those that repeat."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set

from sitemill.aggregator.plan import PlannedPage
from sitemill.aggregator.tree import Node, name_in
from sitemill_shared.paths import folder_of

BLAND_TITLE = re.compile(r"overview|introduction|index|home(?: ?page)?|welcome|readme|contents", re.IGNORECASE)
_SEPARATOR = re.compile(r"( (?:[-–—|·•»]|::) |｜)")


def name_in_title(title: str) -> str:
    """The site's name in its home page's title, as in "Home | Acme"."""
    parts = _SEPARATOR.split(title)[::2]
    named = [part for part in parts if not BLAND_TITLE.fullmatch(part)]
    return named[0] if len(named) == 1 else title


def drop_site_name(pages: Sequence[PlannedPage], names: Set[str]) -> None:
    """Cuts an end of a title that is one of the site's `names`, or that most of its titles have."""
    divided = pages
    for end in (-1, 0, -1):
        divided = [page for page in divided if _SEPARATOR.search(page.title)]
        ends = Counter(_SEPARATOR.split(page.title)[end] for page in divided)
        for page in divided:
            parts = _SEPARATOR.split(page.title)
            shared = ends[parts[end]] > max(1, len(pages) / 2) and (end == -1 or ends[parts[end]] == len(pages))
            rest = "".join(parts[:-2] if end else parts[2:]).strip()
            if rest and (shared or parts[end] in names):
                page.title = page.heading = rest


def tell_apart(nodes: Iterable[Node]) -> None:
    """Puts before each repeated title the first thing that differs: its section, its file's name, or its path."""
    first: dict[str, Node] = {}
    rivals: dict[str, list[Node]] = {}
    for node in nodes:
        if node.page and (other := first.setdefault(node.page.title, node)) is not node:
            rivals.setdefault(node.page.title, [other]).append(node)
    for title, same in rivals.items():
        for node in same:
            if node.children and node.label == title:
                node.label = _name(node) or title
    for title, same in rivals.items():
        for qualify in _QUALIFIERS:
            titles = [_qualified(title, qualify(node)) for node in same]
            if len(set(titles)) == len(titles) and not any(each in first for each in titles if each != title):
                break
        else:
            titles = [f"{title} ({node.path.removesuffix('.md')})" for node in same]
        for node, distinct in zip(same, titles, strict=True):
            node.retitle(distinct)
            first[distinct] = node


def _qualified(title: str, qualifier: str) -> str:
    return f"{qualifier}: {title}" if qualifier and qualifier.casefold() not in title.casefold() else title


def _section(node: Node) -> str:
    return node.parent.label if node.parent else ""


def _sections(node: Node) -> str:
    return ": ".join(filter(None, (_section(node.parent), node.parent.label))) if node.parent else ""


def _name(node: Node) -> str:
    return name_in(node.path)


_QUALIFIERS: tuple[Callable[[Node], str], ...] = (
    _section,
    lambda node: name_in(folder_of(node.path)),
    _name,
    _sections,
)
