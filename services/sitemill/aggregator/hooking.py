"""Puts the pages to `on_done` and `on_content`, once they are in order and before the indexes are laid out."""

import copy
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sitemill.aggregator.plan import Plan, PlannedPage
from sitemill.aggregator.published import PublishedPage
from sitemill.aggregator.spool import Shelf
from sitemill.aggregator.tree import Node, name_in
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.hooks import DoneEvent
from sitemill_shared.results import Result


@dataclass(frozen=True)
class BlockingHooks:
    """The hooks as the publishing thread reaches them."""

    caller: HookCaller
    call: Callable[[str, object, str], None]
    """Blocks until `caller.call` has returned on the loop."""

    @property
    def edit(self) -> bool:
        return bool(self.caller.hooks.on_done or self.caller.hooks.on_content)


def ask_on_done(hooks: BlockingHooks, plan: Plan, pages: Sequence[PlannedPage], shelf: Shelf) -> list[PlannedPage]:
    """The pages that the hook leaves, in its order. It may keep its results, and read them later."""
    as_shown, now, read = copy.copy(plan), time.time(), shelf.lend()
    results = [PublishedPage(copy.copy(page), as_shown, read).result(now) for page in pages]
    by_url = {result.url: page for result, page in zip(results, pages, strict=True)}
    hooks.call("on_done", event := DoneEvent(results), "")
    for result in event.results:
        if not (isinstance(result, Result) and result.url in by_url):
            raise hooks.caller.fault("on_done", "", f"left {result!r:.80}, which is none of the results it was given.")
    return [by_url[url] for url in dict.fromkeys(result.url for result in event.results)]


def rearrange(root: Node, optional: list[Node], wanted: Sequence[PlannedPage]) -> tuple[Node, list[Node]]:
    """The tree with only these pages, in this order. If its sections cannot hold that order, it has none."""
    ranks = {page.url: rank for rank, page in enumerate(wanted)}
    firsts: dict[Node, int] = {}
    nodes: dict[str, Node] = {}
    for node in reversed([node for branch in (root, *optional) for node in branch.walk()]):
        node.children = sorted((child for child in node.children if child in firsts), key=firsts.__getitem__)
        if node.page and node.page.url not in ranks:
            node.page, node.label = None, name_in(node.path) or node.label
        if node.page:
            nodes[node.page.url], firsts[node] = node, ranks[node.page.url]
        elif node.children:
            firsts[node] = firsts[node.children[0]]
    optional = sorted((branch for branch in optional if branch in firsts), key=firsts.__getitem__)
    if [page.url for branch in (root, *optional) for page in branch.pages()] == list(ranks):
        return root, optional
    flat = Node()
    for url in ranks:
        nodes[url].children = ()
        flat.adopt(nodes[url])
    return flat, []
