"""Lays a site's tree out in index files, none of which is over the token limit."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from sitemill.aggregator import index
from sitemill.aggregator.names import INDEX, fold, index_folder
from sitemill.aggregator.plan import IndexFile, IndexLink, IndexSection, Plan, PlannedPage
from sitemill.aggregator.prose import shortened
from sitemill.aggregator.tree import Node, group
from sitemill_shared.paths import shared_folder
from sitemill_shared.tokens import SAFE_SHARE, estimate_tokens

_OWN_SECTIONS = 3
"""Up to so many single pages between two sections are each a section, as short chapters are."""
_OWN_FOLDER = 0.75
_NAME_LENGTH = 60
_LINK_TOKENS = 90
"""The most that a link to another index takes, unless its title alone is longer."""


class _Link(Node):
    """A file other than a page."""

    __slots__ = ("link",)

    def __init__(self, link: IndexLink, tokens: int) -> None:
        super().__init__(link.title)
        self.link, self.tokens = link, tokens


class Layout:
    """Fills `plan.indexes`, each file after those that it links to. Pages are numbered in the tree's order."""

    def __init__(self, plan: Plan, limit: int, describe: Callable[[PlannedPage], str]) -> None:
        self._plan, self._describe = plan, describe
        self._limit = limit * SAFE_SHARE
        self._taken = {fold(INDEX)}
        self._position = 0
        self._paths: list[str] = []
        self.oversized = 0
        """How many files are over the limit although they cannot be divided."""

    def lay_out(self, root: Node, optional: list[Node], parts: list[IndexLink]) -> None:
        tail = [
            group(index.PARTS, [_Link(part, self._tokens(part)) for part in parts]),
            group(index.OPTIONAL, optional),
        ]
        for branch in (root, *optional):
            self._weigh(branch)
        self._paths = sorted(page.path for branch in (root, *optional) for page in branch.pages())
        tail[1].tokens = sum(node.tokens for node in optional)
        file = IndexFile(INDEX, self._plan.site_name, self._plan.description, [])
        self._fill(file, root, [section for section in tail if section.children])

    def _weigh(self, branch: Node) -> None:
        for node in reversed(list(branch.walk())):
            if node.children:
                node.tokens = (node.tokens if node.page else 0) + sum(child.tokens for child in node.children)

    def _tokens(self, link: IndexLink) -> int:
        return estimate_tokens(index.item(link.title, index.file_link(self._plan, link.path, INDEX), link.description))

    def _fill(self, file: IndexFile, node: Node, tail: Sequence[Node] = ()) -> None:
        sections = _sections(node)
        room = self._limit - estimate_tokens(
            index.head(file.title, file.description, index.INTRODUCTION + index.NESTING)
        )
        room -= sum(map(_heading_tokens, tail))
        own = sum(section.tokens + _heading_tokens(section) for section in sections)
        tail_items: list[list[Node] | None] = [None] * len(tail)
        for position in reversed(range(len(tail))):  # what may be skipped leaves first
            inline = sum(section.tokens for section, items in zip(tail, tail_items, strict=True) if not items)
            if own + inline > room and tail[position].tokens > _LINK_TOKENS:
                items = [each for each in _sections(tail[position], index.OTHER_PAGES) if each.tokens]
                items = items if len(items) * _LINK_TOKENS < room / 4 else [tail[position]]
                tail_items[position] = items
                room -= len(items) * _LINK_TOKENS
        room -= sum(section.tokens for section, items in zip(tail, tail_items, strict=True) if not items)

        moved = set() if own <= room else self._to_move(sections, own - room, everything=file.path == INDEX)
        if moved is None and (runs := self._runs(node, room)):
            self.oversized += room < len(runs) * _LINK_TOKENS / 2
            file.sections.append(IndexSection(index.CONTENTS, [self._file_of(run) for run in runs]))
        else:
            self.oversized += moved is None
            for section, name in zip(sections, _names(sections, tail), strict=True):
                items_of = [self._file_of(section)] if moved and section in moved else self._inline(section)
                file.sections.append(IndexSection(name, items_of))
        for section, apart in zip(tail, tail_items, strict=True):
            lines = [line for each in apart for line in self._apart(each, section)] if apart else []
            file.sections.append(IndexSection(section.label, lines or self._inline(section)))
        self._plan.indexes.append(file)

    def _apart(self, node: Node, section: Node) -> list[IndexLink | tuple[int, int]]:
        if node.label == index.OTHER_PAGES and len(node.children) == len(section.children):
            node = section
        return self._inline(node) if node.tokens <= _LINK_TOKENS else [self._file_of(node)]

    def _to_move(self, sections: list[Node], excess: float, everything: bool) -> set[Node] | None:
        """What gets a file of its own: the largest branches, or at the top all. None if that is not enough."""
        moved = set()
        leaving = sorted(sections, key=lambda section: (section.parent is None, -section.tokens))
        for section in leaving if len(sections) > 1 else ():
            chapter = everything and section.parent is not None and _size(section) > 1
            if chapter or (excess > 0 and section.tokens > _LINK_TOKENS):
                excess -= section.tokens - self._tokens(self._link(section, self._path(section))) - 2
                moved.add(section)
        return moved if excess <= 0 else None

    def _runs(self, node: Node, room: float) -> list[Node]:
        """Cuts a node's entries into at least two runs of even size, and no more than one index can link to."""
        entries = _entries(node)
        if len(entries) < 2:
            return self._runs(entries[0], room) if entries and entries[0].children else []
        most = max(2, int(room // _LINK_TOKENS) - 1)
        fitting = max(1.0, self._limit - 2 * _LINK_TOKENS) * 0.95
        size = node.tokens / min(most, max(2, math.ceil(node.tokens / fitting)))
        runs: list[list[Node]] = []
        before, last = 0, -1.0
        for entry in entries:
            number = min(most - 1, (before + entry.tokens / 2) // size)
            if number != last:
                runs.append([])
            runs[-1].append(entry)
            before, last = before + entry.tokens, number
        if len(runs) < 2:
            runs = [entries[:1], entries[1:]]
        return [run[0] if len(run) == 1 else group(_span(run), run) for run in runs]

    def _inline(self, section: Node) -> list[IndexLink | tuple[int, int]]:
        links: list[IndexLink | tuple[int, int]] = [each.link for each in section.walk() if isinstance(each, _Link)]
        if links:
            return links
        start = self._position
        self._position += _size(section)
        return [(start, self._position)]

    def _file_of(self, node: Node) -> IndexLink | tuple[int, int]:
        if not node.children:
            return self._inline(node)[0]
        path = self._path(node)
        self._taken.add(fold(path))
        link = self._link(node, path)
        self._fill(IndexFile(path, f"{self._plan.site_name}: {link.title}", link.description, []), node)
        return link

    def _path(self, node: Node) -> str:
        """In the folder that holds its pages and few others, if no other index is there."""
        paths = [page.path for page in node.pages()]
        if len(paths) > 1 and paths[1].startswith(paths[0].removesuffix(".md") + "/"):  # guide.md opens guide/
            del paths[0]
        folder = shared_folder(paths)
        held = bisect_left(self._paths, folder[:-1] + "0") - bisect_left(self._paths, folder)  # "0" follows "/"
        if folder and len(paths) > _OWN_FOLDER * held and fold(folder + INDEX) not in self._taken:
            return folder + INDEX
        paths_by_name = (index_folder(_title(node), number) + INDEX for number in range(1, len(self._taken) + 2))
        return next(path for path in paths_by_name if fold(path) not in self._taken)

    def _link(self, node: Node, path: str) -> IndexLink:
        size = _size(node)
        own = self._describe(node.page) if node.page else ""
        about = own or ", ".join(map(_title, node.children[:8])) + ("…" if len(node.children) > 8 else ".")
        count = f"{size:,} page{'s' * (size > 1)}. " if size else ""
        title = _title(node)
        link = IndexLink(title, path, shortened(count + about))
        while link.description != count.strip() and self._tokens(link) > _LINK_TOKENS:
            about = about[: min(len(about), len(link.description)) * 2 // 3].rpartition(" ")[0]
            link = IndexLink(title, path, f"{count}{about}…" if about else count.strip())
        return link


def _size(node: Node) -> int:
    return sum(each.page is not None for each in node.walk())


def _heading_tokens(section: Node) -> int:
    return estimate_tokens(index.section_heading(section.label))


def _entries(node: Node) -> list[Node]:
    """Its own page, as an entry like the others, and then its children."""
    if node.page is None:
        return list(node.children)
    own = Node(node.label, node.page)
    own.tokens = node.tokens - sum(child.tokens for child in node.children)
    return [own, *node.children]


def _sections(node: Node, opening: str = index.PAGES) -> list[Node]:
    """Each branch is a section, and so is each run of single pages."""
    runs = [(branches, list(run)) for branches, run in groupby(_entries(node), lambda entry: bool(entry.children))]
    sections = []
    for position, (branches, run) in enumerate(runs):
        if branches:
            sections += run
        elif position == 0:
            sections.append(group(opening, run))
        elif position == len(runs) - 1:
            sections.append(group(index.OTHER_PAGES, run))
        elif len(run) <= _OWN_SECTIONS:
            sections += (group(entry.label, [entry]) for entry in run)
        else:
            sections.append(group(_span(run), run))
    return sections


def _title(node: Node) -> str:
    """Outside the index that made it, a heading such as "Pages" says nothing."""
    if not node.children:
        return node.page.title if node.page else node.label
    made_up = node.parent is None and node.label in (index.PAGES, index.OTHER_PAGES, index.OPTIONAL)
    return _span(list(node.children)) if made_up else node.label


def _span(run: list[Node]) -> str:
    return " … ".join(dict.fromkeys(_title(end)[:_NAME_LENGTH].strip() for end in (run[0], run[-1])))


def _names(sections: list[Node], tail: Sequence[Node]) -> Iterator[str]:
    """The reference parser loses the first of two sections with one name."""
    taken = {section.label.casefold() for section in tail}
    for section in sections:
        wanted = "Optional pages" if section.label.casefold() == index.OPTIONAL.casefold() else section.label
        name, number = wanted, 1
        if name.casefold() in taken and section.parent and section.parent.label:
            name = f"{section.parent.label}: {wanted}"
        while name.casefold() in taken:
            number += 1
            name = f"{wanted} ({number})"
        taken.add(name.casefold())
        yield name
