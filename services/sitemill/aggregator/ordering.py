"""Puts the children of a node in reading order."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sitemill.aggregator.tree import Node

_DIGITS = re.compile(r"\d+")
_RUN = 1 << 32
"""Runs of "next" links are numbered this far apart."""


def follow_chains(following: dict[Node, Node]) -> None:
    """Numbers the pages along their "next" links."""
    targets = set(following.values())
    run = 0
    for first in [*(node for node in following if node not in targets), *following]:
        node: Node | None = first
        position = run = run + _RUN
        while node and not node.chain:
            node.chain = position = position + 1
            node = following.get(node)


def is_ordered(children: Sequence[Node]) -> bool:
    """Whether they are pages that one menu or one run of "next" links has in order, so that nothing need be read."""
    if not all(child.page for child in children):
        return False
    runs = {child.chain // _RUN for child in children}
    return (len(runs) == 1 and 0 not in runs) or len({child.place for child in children} - {b""}) == len(children)


def sort_children(parent: Node, listed: Mapping[Node, int], front: Node | None) -> None:
    """By the signal that tells most of them apart (a menu, "next" links, the parent's own list), and then by path."""
    children = list(parent.children)
    if len({child.chain // _RUN for child in children}) > 1 or not children[0].chain:
        children.sort(key=_by_path)
    runs: dict[int, int] = {}
    for child in sorted((child for child in children if child.chain), key=lambda child: listed.get(child, _RUN)):
        runs.setdefault(child.chain // _RUN, len(runs))
    placed = {child.place for child in children if child.place}
    chained = sum(child.chain > 0 for child in children) - len(runs)
    signals: list[tuple[float, Callable[[Node], Any]]] = [
        (2.0 * (len(placed) - 1), lambda child: (not child.place, child.place)),
        (1.5 * chained, lambda child: (runs.get(child.chain // _RUN, _RUN), child.chain)),
        (len(listed) - 1.0, lambda child: listed.get(child, _RUN)),
    ]
    for weight, key in sorted(signals, key=lambda signal: signal[0]):
        if weight > 0:
            children.sort(key=key)
    branches = sum(bool(child.children) for child in children)
    in_sidebar = sum(place.startswith(b"\1") for place in placed) > 1
    if not (in_sidebar or chained >= max(1, branches / 2)):  # with no reading order to keep, single pages stay together
        children.sort(key=lambda child: bool(child.children))
    children.sort(key=lambda child: child is not front)
    parent.children = children


def _by_path(node: Node) -> tuple[bool, str, str]:
    """Start pages first, then as in a file tree, with numbers in their order."""
    while node.page is None:
        node = next(iter(node.children))
    path = node.path
    name = f"/{path}".removesuffix(".md").removesuffix("/index").replace("/", "\0").lower()
    return node.page.depth > 0, _DIGITS.sub(lambda digits: digits[0].zfill(12), name), path
