"""Divides a site's pages into the sections of llms.txt, and what goes under Optional."""

import re
from collections.abc import Sequence

from sitemill.aggregator.directory import Directory
from sitemill.aggregator.editions import Edition
from sitemill.aggregator.outline import Outline
from sitemill.aggregator.spool import Shelf
from sitemill.aggregator.titles import tell_apart
from sitemill.aggregator.tree import Node, group

_OPTIONAL_TITLE = re.compile(
    r"(?:\S+ ){,2}(?:change ?logs?|release (?:notes|history)|version history)(?: \S*\d\S*)?|releases|what.s new\b.*",
    re.IGNORECASE,
)
_OPTIONAL_PATH = re.compile(
    r"(?:^|/)(?:(?:change-?logs?|release[-_]?notes|whats-?new|_modules|index-files)(?:/|\.md)|genindex|py-modindex"
    r"|page/\d+(?:/index)?\.md)",
    re.IGNORECASE,
)
_MOST = 0.7


def arrange(
    nodes: Sequence[Node], main: Sequence[int], editions: list[Edition], directory: Directory, shelf: Shelf
) -> tuple[Node, list[Node]]:
    """The tree of the start page's edition, whose pages are `main`, and the optional parts."""
    members = [nodes[position] for position in main]
    root = Outline(members, nodes, directory, shelf).build()
    tell_apart(members)
    optional = _take_optional(root, len(members))
    _open_wrappers(root)
    for edition in editions:
        members = [nodes[position] for position in edition.pages]
        tree = Outline(members, nodes, directory, shelf).build()
        tell_apart(members)
        for node in members:
            assert node.page
            node.retitle(f"{node.page.title} ({edition.name})")
        _open_wrappers(tree)
        tree.label = edition.name
        optional.append(tree)
    return root, optional


def _take_optional(node: Node, total: int) -> list[Node]:
    """Moves out changelogs and generated indexes, unless they are what was asked for."""
    kept, taken = [], []
    for child in node.children:
        page = child.page
        named = _OPTIONAL_TITLE.fullmatch(child.label) or (page and _OPTIONAL_PATH.search(page.path))
        if named and len(pages := child.pages()) < _MOST * total and all(page.depth for page in pages):
            taken.append(child)
            continue
        if child.children:
            taken += _take_optional(child, total)
        if page or child.children:
            kept.append(child)
    node.children = kept
    return taken


def _open_wrappers(root: Node) -> None:
    """A branch that holds most of the site, or a manual with captions of its own, gives way to its sections."""
    while True:
        sizes = [sum(1 for _ in child.walk()) for child in root.children]
        total = sum(sizes)
        wrappers = [
            child for child, size in zip(root.children, sizes, strict=True) if _is_wrapper(child, size / total, root)
        ]
        if not wrappers:
            return
        loose: list[Node] = []
        rest: list[Node] = []
        for child in root.children:
            if child in wrappers[:1]:
                rest += _opened(child, loose)
            else:
                (rest if rest or child.children else loose).append(child)
        root.children = loose + rest


def _is_wrapper(node: Node, share: float, root: Node) -> bool:
    branches = [child for child in node.children if child.children]
    if len(branches) < 2:
        return False
    if (node.place.startswith(b"\1") and node.page) or (node.chain and node.page):  # a chapter of the book
        return share > 0.9
    captioned = sum(child.page is None and child.place.startswith(b"\1") for child in branches) > 1
    return share > _MOST or (captioned and share > 0.3 and node.parent is root)


def _opened(node: Node, loose: list[Node]) -> list[Node]:
    children, node.children = list(node.children), ()
    first_branch = next(position for position, child in enumerate(children) if child.children)
    opening = [node] if node.page else []
    if not first_branch:
        loose += opening
        return children
    return [group(node.label, opening + children[:first_branch]), *children[first_branch:]]
