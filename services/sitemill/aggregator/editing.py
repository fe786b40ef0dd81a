"""Makes what `on_content` leaves of each page the only text that is published or kept."""

import hashlib
from collections.abc import Iterator, Sequence, Set
from urllib.parse import quote

from msgspec.structs import replace

from sitemill.aggregator.descriptions import Describer
from sitemill.aggregator.hooking import BlockingHooks
from sitemill.aggregator.names import assign_paths, fold
from sitemill.aggregator.plan import Plan, PlannedPage
from sitemill.aggregator.prose import letters, plain
from sitemill.aggregator.removals import Removal, compare, without, words
from sitemill.aggregator.rendering import finish_page
from sitemill.aggregator.spool import Shelf
from sitemill.aggregator.tree import Node, name_in
from sitemill_shared.hooks import ContentEvent
from sitemill_shared.packing import pack_links, unpack_links
from sitemill_shared.pages import Navigation, Page, encode_page, pack_text
from sitemill_shared.tokens import estimate_tokens
from sitemill_shared.urls import FOLDER_ORIGIN

_OPENING = 8000


class Editor:
    """Gives every page a new record, with its finished text and nothing that the hook has removed.

    The hook is shown the content alone. Titles, descriptions, section names and the rest follow what it did there.
    """

    def __init__(self, hooks: BlockingHooks, plan: Plan, shelf: Shelf) -> None:
        self._hooks, self._plan, self._shelf = hooks, plan, shelf
        self.gone: set[str] = set()
        """The words that were struck from some page, and are left on none."""
        self.changed: set[str] = set()
        """The pages whose line in the index may have grown."""
        self._renamed: dict[str, str] = {}
        self._describer = Describer(frozenset(), frozenset())

    def edit(self, nodes: Sequence[Node], home: Page, keep_name: bool, keep_description: bool) -> None:
        """`nodes` is the whole tree, in reading order."""
        plan, pages = self._plan, [node.page for node in nodes if node.page]
        paths = {}
        for planned in pages:
            path = self._ask(planned, introduces=planned.url == home.url and not keep_description)
            if path != planned.path:
                paths[planned.url] = path
        plan.repeats = frozenset()
        _move(pages, paths)
        self.changed.update(paths)
        for planned in pages:
            if self.gone:
                self.gone -= words(self._shelf.page(planned.digest).markdown)
        self._shelf.add(plan.job, self._final_records(pages))
        for node in nodes:
            if node.label:
                node.label = self._name(node.label) or name_in(node.path) or "Section"
        if not keep_name:
            plan.site_name = self._name(plan.site_name) or "Site"
        if not keep_description and not (plan.description and self.gone.isdisjoint(words(plan.description))):
            plan.description = f"The pages of {plan.site_name}."

    def _ask(self, planned: PlannedPage, introduces: bool) -> str:
        """Shelves the page as the hook leaves it, and gives the path that the hook wants."""
        page = self._shelf.page(planned.digest)
        finished = finish_page(page, planned, self._plan.repeats, self._plan.origin)
        before = finished.text.decode()
        event = ContentEvent(finished.url, finished.title, before, planned.path)
        self._hooks.call("on_content", event, event.url)
        after, removal, changed = event.content, Removal(), event.content != before
        if changed:
            after = after.encode(errors="replace").decode().removesuffix("\n") + "\n"
            removal = compare(before, after)
            # An earlier run's copy, standing in for a failed page, already has what the hook adds.
            if (page.finished or planned.salvaged) and not removal.lost:
                after, removal, changed = before, Removal(), False
        tokens = estimate_tokens(after) if changed else finished.tokens
        record = replace(page, body=pack_text(after), tokens=tokens, description=finished.description, lead="")
        if changed:
            planned.salvaged = False
            self.changed.add(planned.url)
            self.gone |= removal.struck
            if removal.heading:
                old, new = removal.heading
                self._renamed[old] = new
                planned.title, record = _follow(planned.title, old, new), replace(record, title=new)
            planned.title = without(planned.title, removal.struck)
            if _is_stale(finished.description, removal, before, after):
                record = replace(record, description=self._from_text(record))
            if introduces and _is_stale(self._plan.description, removal, before, after):
                self._plan.description = record.description
            record = _scrubbed(record, removal.struck)
        planned.digest = self._shelf.hold(record)
        planned.heading, planned.description, planned.shared_description = "", None, False
        return event.path

    def _from_text(self, page: Page) -> str:
        return next(self._describer.from_text(page), "")

    def _name(self, name: str) -> str:
        return without(self._renamed.get(name, name), self.gone)

    def _final_records(self, pages: Sequence[PlannedPage]) -> Iterator[tuple[bytes, bytes]]:
        for planned in pages:
            page = replace(self._shelf.page(planned.digest), exact=True, finished=True)
            planned.title = without(planned.title, self.gone) or name_in(planned.path) or "Home"
            if self.gone:
                if not self.gone.isdisjoint(words(page.description)):
                    page = replace(page, description=self._from_text(page))
                    self.changed.add(planned.url)
                page = _scrubbed(page, self.gone)
            planned.digest, record = encode_page(page)
            yield planned.digest, record


def _is_stale(description: str, removal: Removal, before: str, after: str) -> bool:
    """Whether it has a word that the page has lost, or quotes a passage that has changed."""
    if not description or not removal.lost.isdisjoint(words(description)):
        return True
    quoted = letters(description)
    return quoted in letters(plain(before[:_OPENING])) and quoted not in letters(plain(after[: 2 * _OPENING]))


def _follow(title: str, old: str, new: str) -> str:
    """A title may have more than its H1: the section, or the version."""
    head, found, tail = title.rpartition(old) if old else ("", "", "")
    return (head + new + tail).strip(" :") if found else new


def _scrubbed(page: Page, struck: Set[str]) -> Page:
    """The record without these words in what it holds beside its text."""
    if not struck:
        return page
    return replace(
        page,
        title=without(page.title, struck),
        site_name=without(page.site_name, struck),
        author=without(page.author, struck),
        keywords=tuple(keyword for keyword in page.keywords if struck.isdisjoint(words(keyword))),
        links=links_without(page.links, struck),
        navigation=page.navigation if page.navigation and struck.isdisjoint(_words_in(page.navigation)) else None,
    )


def links_without(packed: bytes, gone: Set[str], known: Set[str] = frozenset()) -> bytes:
    """Packed links less those that spell one of the words, unless they are `known` anyway."""
    if not gone:
        return packed
    return pack_links(link for link in unpack_links(packed) if link in known or gone.isdisjoint(words(link)))


def _words_in(navigation: Navigation) -> set[str]:
    steps = (step for trail in (navigation.trail, navigation.crumbs, *navigation.menu) for step in trail)
    return words(" ".join([navigation.scope, navigation.next, *(f"{step.label} {step.url}" for step in steps)]))


def _move(pages: Sequence[PlannedPage], wanted: dict[str, str]) -> None:
    """Gives pages the paths that the hook wants, made safe. Where one is taken, a hash of the URL goes behind it."""
    taken = {fold(page.path) for page in pages if page.url not in wanted}
    for page in sorted((page for page in pages if page.url in wanted), key=lambda page: (len(page.url), page.url)):
        *folders, name = wanted[page.url].replace("\\", "/").split("/")
        names = [*(folder for folder in folders if folder.strip(".")), name if name.strip(".") else ""]
        path = assign_paths([f"{FOLDER_ORIGIN}/{quote('/'.join(names), errors='replace')}"])[0]
        stem, mark = path.removesuffix(".md"), page.url
        while fold(path) in taken:
            mark = hashlib.sha256(mark.encode()).hexdigest()[:8]
            path = f"{stem}-{mark}.md"
        taken.add(fold(path))
        page.path = path
