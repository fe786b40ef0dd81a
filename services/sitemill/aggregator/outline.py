"""Builds a site's tree of contents. A page's parent comes from a menu, breadcrumbs, the home page, or its path."""

import re
from collections.abc import Iterable, Sequence

from sitemill.aggregator.directory import Directory
from sitemill.aggregator.listing import listed_links
from sitemill.aggregator.ordering import follow_chains, is_ordered, sort_children
from sitemill.aggregator.prose import plain
from sitemill.aggregator.spool import Shelf
from sitemill.aggregator.titles import BLAND_TITLE
from sitemill.aggregator.tree import Node, name_in, worded
from sitemill_shared.packing import unpack_links
from sitemill_shared.pages import Navigation, Step
from sitemill_shared.paths import folder_of, shared_folder

_DEPTH = 16
_LEAST_MENU = 3
_LABEL_LENGTH = 70
_MENU_NAME = re.compile(
    r"(?:(?:side ?bar|main|site|primary|section|page|docs?|documentation) )?(?:navigation|menu|nav)|(?:table of )?"
    r"contents|home|browse|pages|you are here|in this section|close|back"
    r"|toggle .*|skip to .*|search[^\w\s].*|.*[{}].*|",
    re.IGNORECASE,
)
_NOT_CONTENTS = re.compile(
    r"(?:most )?(?:recent|latest|related|popular|featured|trending)\b.*|see also|on this page|quick links|archives?"
    r"|(?:other )?(?:languages?|versions?|translations)|(?:next|previous) (?:topic|page|chapter)",
    re.IGNORECASE,
)
_FOLDER_PAGES = (".md", "/index.md", "/README.md", "/readme.md", "/package-summary.md", "/module-summary.md")


class Outline:
    """The tree of one version and language. `nodes` has all of the site's pages, as `directory` numbers them."""

    def __init__(self, members: list[Node], nodes: Sequence[Node], directory: Directory, shelf: Shelf) -> None:
        self._members, self._nodes, self._directory, self._shelf = members, nodes, directory, shelf
        self._by_path = {node.path: node for node in members}
        self._base = shared_folder(list(self._by_path))
        self._root = Node()
        self._front = self._own_page(self._base)
        self._folders = {self._base: self._root}
        self._groups: dict[tuple[Node, str], Node] = {}

    def build(self) -> Node:
        following = {}
        for node in self._members:
            assert node.page
            if navigation := self._shelf.page(node.page.digest).navigation:
                self._heed(node, navigation)
                if navigation.next and (after := self._find(navigation.next)):
                    following[node] = after
        follow_chains(following)
        del following
        if self._front:
            self._heed_menu(self._front)
            self._heed_contents(self._front)
            self._front.parent = self._front.parent or self._root
        for node in self._members:
            node.parent = node.parent or self._path_parent(node)
        self._join()
        self._arrange(self._root, {})
        return self._root

    def _find(self, key: str) -> Node | None:
        return self._member(self._directory.find(key))

    def _member(self, position: int | None) -> Node | None:
        node = None if position is None else self._nodes[position]
        return node if node and self._by_path.get(node.path) is node else None

    def _own_page(self, folder: str) -> Node | None:
        paths = (f"{folder[:-1]}{ending}".lstrip("/") for ending in _FOLDER_PAGES)
        return next(filter(None, map(self._by_path.get, paths)), None)

    def _folder(self, folder: str) -> Node:
        """A folder's own page, or else a group with its name."""
        if len(folder) < len(self._base):
            return self._root
        node = self._folders.get(folder)
        if node is None:
            node = self._own_page(folder)
            if node is None:
                node = self._group(self._folder(folder_of(folder)), name_in(folder))
            elif len(node.label) > _LABEL_LENGTH or BLAND_TITLE.fullmatch(node.label):
                node.label = name_in(folder)
            self._folders[folder] = node
        return node

    def _group(self, parent: Node, label: str) -> Node:
        key = parent, label.casefold()
        return self._groups.get(key) or self._groups.setdefault(key, Node(label, parent=parent))

    def _path_parent(self, node: Node) -> Node:
        folder = folder_of(node.path)
        parent = self._folder(folder)
        return self._folder(folder_of(folder)) if parent is node else parent

    def _heed(self, node: Node, navigation: Navigation) -> None:
        """What a page says of itself beats what pages below it have said."""
        assert node.page
        trail, top = navigation.trail, self._root
        if node.page.shared_trail or any(_NOT_CONTENTS.fullmatch(step.label) for step in trail[:-1] if not step.url):
            trail = ()
        if trail and navigation.scope:
            folder = folder_of(node.path)
            for _ in range(node.page.url.partition("?")[0].count("/") - navigation.scope.count("/")):
                folder = folder_of(folder)
            top = self._folder(folder)
            if top is node:  # it opens the book that this menu belongs to
                return
        parent = self._descend(top, trail[:-1], node)
        if parent is top and (nearest := self._descend(self._root, navigation.crumbs, node)) is not self._root:
            node.parent = nearest
        elif parent is not top or (trail and navigation.scope):
            node.parent = parent
        if trail:
            node.place = trail[-1].place
            if not BLAND_TITLE.fullmatch(trail[-1].label):
                node.label = trail[-1].label

    def _descend(self, top: Node, steps: Iterable[Step], end: Node) -> Node:
        """The last of the steps that is in this site, each placed under the one before."""
        parent = top
        for step in steps:
            node = self._find(step.url) if step.url else None
            if node is end:
                break
            if node and node in (self._front, top):
                parent = top
                continue
            if node is None:
                if _MENU_NAME.fullmatch(step.label.rstrip(":")) or (step.url and not step.place):
                    continue
                node = self._group(parent, worded(step.label) if step.label.islower() else step.label)
            elif node.parent is None and parent is not self._root:
                node.parent = parent
            node.place = node.place or step.place
            parent = node
        return parent

    def _heed_menu(self, front: Node) -> None:
        """The home page's sidebar places the pages that do not repeat it."""
        assert front.page
        navigation = self._shelf.page(front.page.digest).navigation
        trails = {node: trail for trail in navigation.menu if (node := self._find(trail[-1].url))} if navigation else {}
        free = [node for node in trails if node is not front and not (node.parent or node.place or node.chain)]
        if len(trails) >= _LEAST_MENU:
            for node in free:
                assert node.page
                node.page.shared_trail = False
                self._heed(node, Navigation(trails[node]))

    def _heed_contents(self, front: Node) -> None:
        """The home page's headings and nested lists place the pages that nothing else does."""
        assert front.page
        listed = {}
        for entry in listed_links(self._shelf.page(front.page.digest).markdown):
            if entry.indent is None or _NOT_CONTENTS.fullmatch(entry.heading):
                continue
            node = self._member(self._directory.find_written(entry.address, front.page.url))
            if node and node is not front and node not in listed:
                listed[node] = entry
        free = [node for node in listed if not (node.parent or node.place or node.chain)]
        if 2 * len(free) <= len(listed):
            return
        grouped = 1 < len({entry.heading for entry in listed.values()} - {""}) < len(listed)
        above: list[tuple[int, Node]] = []
        for position, (node, entry) in enumerate(listed.items()):
            indent = entry.indent or 0
            while above and above[-1][0] >= indent:
                above.pop()
            if not (node.parent or node.place or node.chain):
                by_path = self._path_parent(node)
                if above:
                    node.parent = above[-1][1]
                elif grouped and not _MENU_NAME.fullmatch(plain(entry.heading)) and by_path.page is None:
                    node.parent = self._group(self._root, plain(entry.heading))
                if node.parent:
                    node.place = b"\1" + position.to_bytes(4)
            above.append((indent, node))

    def _join(self) -> None:
        """Hangs each node under its parent. Pages can say anything, so loops are cut and the depth is bounded."""
        depths = {self._root: 0}
        for member in self._members:
            way: dict[Node, None] = {}
            node = member
            while node not in depths:
                if node in way:
                    node.parent = self._root
                    way, node = {}, member
                    continue
                way[node] = None
                node = node.parent or self._root
            for node in reversed(way):
                parent = node.parent or self._root
                if depths[parent] >= _DEPTH:
                    parent = parent.parent or self._root
                parent.adopt(node)
                depths[node] = depths[parent] + 1

    def _arrange(self, node: Node, listed: dict[Node, int]) -> None:
        """Sorts the tree, and drops each group that only wraps branches."""
        if (node.page or node is self._root) and not is_ordered(node.children):
            listed = self._listed(node)
        for child in node.children:
            if child.children:
                self._arrange(child, listed)
        children = [each for child in node.children for each in self._unwrapped(child, node)]
        node.children = children
        if len(children) > 1:
            sort_children(node, {child: listed[child] for child in children if child in listed}, self._front)
        if not node.page:
            node.place = node.place or min((child.place for child in children if child.place), default=b"")
            node.chain = min((child.chain for child in children if child.chain), default=0)

    def _unwrapped(self, node: Node, parent: Node) -> Sequence[Node]:
        inner = node.children
        if node.page or node.place or not all(child.children for child in inner):
            return [node]
        if parent is self._root and len(inner) > 1:
            return [node]
        for child in inner:
            child.parent = parent
        return inner

    def _listed(self, node: Node) -> dict[Node, int]:
        """The order in which a section's own page names what is under it."""
        page = self._front.page if node is self._root and self._front else node.page
        if page is None:
            return {}
        record = self._shelf.page(page.digest)
        addresses = dict.fromkeys(entry.address.partition("#")[0] for entry in listed_links(record.markdown))
        targets = [self._member(self._directory.find_written(address, page.url)) for address in addresses]
        if node is self._root:
            targets += map(self._find, unpack_links(record.links))
        order: dict[Node, int] = {}
        for target in targets:
            while target and target not in order:
                order[target] = len(order)
                target = target.parent
        return order
