"""Reads where a page stands in its site: its own entry in a menu, its breadcrumbs, and its "up" and "next" links.

Only a front page has its menu read whole. Elsewhere the page's own entry is found by selector,
and only the way up from it is walked.
"""

import functools
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, cast
from urllib.parse import unquote

from turbohtml import Document, Element

from sitemill.converter.draft import one_line
from sitemill.converter.links import Links
from sitemill_shared.pages import Navigation, Step
from sitemill_shared.paths import shared_folder
from sitemill_shared.urls import split_origin

_LANDMARKS = "nav, aside, [role=navigation]"
_NAMED_MENUS = ":is(div, td):is([class*=sidebar i], [id*=sidebar i], .nav, .menu, .toc, #nav, #menu, #toc)"
_CONTENT = "main, article, [role=main]"
_BARS = "header, [role=banner], .navbar, [role=menubar]"
_CRUMBS = ":is([class*=breadcrumb i], [id*=breadcrumb i], [aria-label*=breadcrumb i])"
_NOT_MENUS = f"footer, [role=contentinfo], [hreflang], .pagination, .pager, {_CRUMBS}"
_CURRENT = "[aria-current=page], .current, .active, .selected"
_LISTS = frozenset({"ul", "ol", "dl", "dd", "nav"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "summary", "dt"})
_NO_LABELS = frozenset({"script", "style", "svg", "form", "select", "noscript", "template", "input"})
_CAPTION_CLASS = re.compile(r"title|caption|head|label|separator", re.IGNORECASE)
_PAGE_ENDING = re.compile(r"(?:/(?:index\.\w+)?|\.html?)$")
_PLAIN_NAME = re.compile(r"[^\"\\\x00-\x1f]*")
_FRONT_PAGE = re.compile(r"[^/]+(?:/(?:docs?|documentation|guide|manual|help|latest|stable|en))*")
_SIDEBAR_LINKS = 300
_LABEL_LENGTH = 80
_CANDIDATES = 6
_LEVELS = 40


class _Entry(NamedTuple):
    """The page's own entry in one menu."""

    menu: Element
    in_bar: bool
    trail: tuple[Step, ...]


def read_navigation(document: Document, url: str | None, links: Links, source: bytes) -> Navigation | None:
    """Needs the tree as it was parsed, and leaves it so. A look at the source saves a search of the tree."""
    if url is None:
        return None
    own = _bare(url)
    up = following = ""
    candidates: list[Element] = []
    for link in document.select(_selector(own)):
        if link.matches("[rel~=up i], [accesskey=u i]"):
            up = up or _key(link, links)
        elif link.matches("[rel~=next i], [accesskey=n i]"):
            following = following or _key(link, links)
        elif len(candidates) < _CANDIDATES and _is_own(link, own, links):
            candidates.append(link)
    for link in document.select("link[rel~=up], link[rel~=next]"):
        if link.matches("[rel~=up i]"):
            up = _key(link, links) or up
        else:
            following = _key(link, links) or following

    entries = [entry for link in candidates or _unlinked(document) if (entry := _entry(link, url, links))]
    entry = max(entries, key=lambda entry: (not entry.in_bar, len(entry.trail)), default=None)
    trail = entry.trail if entry else ()
    crumbs: tuple[Step, ...] = ()
    if up and _bare(up) != own:
        crumbs = (Step("", up),)
    elif len(trail) < 2 and b"readcrumb" in source:
        crumbs = _breadcrumbs(document, own, links)
    menu = _sidebar(document, links) if _FRONT_PAGE.fullmatch(own) else ()
    if not (trail or crumbs or following or menu):
        return None
    return Navigation(trail, _scope(entry, url, links) if entry else "", crumbs, following, menu)


@functools.lru_cache(maxsize=256)
def _bare(url: str) -> str:
    """Equal for the ways in which a menu may spell one page's address."""
    return _PAGE_ENDING.sub("", url.partition("://")[2].removeprefix("www."))


def _selector(own: str) -> str:
    """Matches the links that name a relation, and those that may lead to the page itself."""
    name = own.rpartition("?" if "?" in own else "/")[2] if "/" in own else ""
    names = filter(_PLAIN_NAME.fullmatch, {name, unquote(name)})
    endings = "".join([f'[href$="{each}{end}"], ' for each in names for end in ("", "/", ".html", ".htm")])
    return (
        f"a:is({endings}[href$='index.html'], [href=''], [href='.'], [href='./'], [href='#'], "
        "[accesskey], [rel~=up], [rel~=next], [aria-current=page])"
    )


def _key(link: Element, links: Links) -> str:
    href = link.attr("href")
    return "" if href is None or href.startswith("#") else links.key(href) or ""


def _is_own(link: Element, own: str, links: Links) -> bool:
    href = link.attr("href")
    if not href or href == "#":
        return link.matches(_CURRENT) and not link.matches("[role=button], [aria-haspopup], [class*=toggle]")
    return href[0] != "#" and _bare(links.key(href) or "") == own


def _unlinked(document: Document) -> list[Element]:
    """Some menus show the current page as plain text."""
    marked = document.select(f"li:is({_CURRENT})")
    return [item for item in marked[:_CANDIDATES] if not item.select_one("a") and _landmark(item)]


def _landmark(element: Element) -> Element | None:
    menu = element.closest(_LANDMARKS)
    while menu and isinstance(menu.parent, Element) and (outer := menu.parent.closest("nav")):
        menu = outer
    menu = menu or element.closest(_NAMED_MENUS)
    return None if menu is None or menu.select_one(_CONTENT) else menu


def _menu_of(link: Element) -> Element | None:
    """Outside the content, a list that links to the page itself is a menu, whatever it is called."""
    if link.closest(_NOT_MENUS):
        return None
    if menu := _landmark(link):
        return menu
    lists = [each for each in link.ancestors if isinstance(each, Element) and each.tag in _LISTS]
    if not lists or link.closest(_CONTENT):
        return None
    linked = sum(len("".join(each.text.split())) for each in lists[-1].select("a"))
    if 2 * linked < len("".join(lists[-1].text.split())):
        return None
    holder = lists[-1].parent
    return holder if isinstance(holder, Element) and not holder.select_one(f"h1, {_CONTENT}") else lists[-1]


def _entry(link: Element, url: str, links: Links) -> _Entry | None:
    menu = _menu_of(link)
    label = one_line(link.text)[:_LABEL_LENGTH]
    if menu is None or not label:
        return None
    in_bar = menu.closest(_BARS) is not None
    way = [link]
    while way[-1] != menu and len(way) < _LEVELS:
        way.append(cast(Element, way[-1].parent))
    before = [[each for each in node.previous_siblings if isinstance(each, Element)] for node in way[:-1]]
    places = [min(len(siblings), 0xFFFF).to_bytes(2) for siblings in before]

    def place(level: int) -> bytes:
        return (b"\0" if in_bar else b"\1") + b"".join(reversed(places[level:]))

    steps = [Step(label, url, place(0))]
    for level, siblings in enumerate(before):
        found = _heading_of(way[level], siblings, links) if siblings else None
        if found := found or _text_above(way[level], siblings):
            text, key = found
            if text != steps[-1].label or (level > 1 and len(steps) == 1):
                steps.append(Step(text, key, place(level)))
            elif key and not steps[-1].url:
                steps[-1] = Step(text, key, place(level))
    return _Entry(menu, in_bar, tuple(reversed(steps)))


def _heading_of(node: Element, before: list[Element], links: Links) -> tuple[str, str] | None:
    """The label and crawl key of what a part of a menu stands under, among its earlier siblings, nearest first."""
    adjacent = True
    for sibling in before:
        alike = sibling.tag == node.tag and _kind(sibling) == _kind(node)
        titled = sibling.tag in _HEADINGS or _CAPTION_CLASS.search(sibling.attr("class") or "")
        if sibling.tag in _NO_LABELS or not (adjacent or titled or sibling.tag != node.tag):
            continue
        text = one_line(sibling.text[:1000])
        if not any(map(str.isalnum, text)):
            continue
        anchors = [sibling] if sibling.tag == "a" else sibling.select("a")
        if not anchors and len(text) <= _LABEL_LENGTH and (titled or not (alike or sibling.tag == "li")):
            if sibling.tag != "button" or len(before) == 1 or not sibling.attr("aria-label"):
                return text, ""
            continue
        if len(anchors) == 1 and adjacent and sibling.tag not in _LISTS and _is_sublist(node, alike):
            href = anchors[0].attr("href")
            # A category that only leads to its first page is a caption.
            repeated = href in cast(list[str], node.xpath(".//a/@href"))
            return one_line(anchors[0].text)[:_LABEL_LENGTH], "" if repeated else _key(anchors[0], links)
        adjacent = False
    return None


def _text_above(node: Element, before: list[Element]) -> tuple[str, str] | None:
    """An item may name the list in it with bare text."""
    if node.tag not in _LISTS or before or (text := node.previous_sibling) is None:
        return None
    label = one_line(text.text)
    return (label, "") if 0 < len(label) <= _LABEL_LENGTH and any(map(str.isalnum, label)) else None


def _sidebar(document: Document, links: Links) -> tuple[tuple[Step, ...], ...]:
    """The trails of the longest menu that is no bar across the top."""
    menus = [menu for menu in document.select(_LANDMARKS) if not menu.closest(f"{_BARS}, {_NOT_MENUS}")]
    anchors = max((menu.select("a[href]") for menu in menus), key=len, default=[])[:_SIDEBAR_LINKS]
    entries = (_entry(link, key, links) for link in anchors if (key := _key(link, links)))
    return tuple(entry.trail for entry in entries if entry)


def _kind(element: Element) -> str:
    return (element.attr("class") or "").strip().partition(" ")[0]


def _is_sublist(node: Element, alike: bool) -> bool:
    if node.tag == "li":  # a nested list may have an item of its own
        first = next((child for child in node.children if isinstance(child, Element) or child.text.strip()), None)
        return isinstance(first, Element) and first.tag in _LISTS
    return node.tag in _LISTS or (not alike and (len(node.select("a")) > 1 or node.select_one("li") is not None))


def _scope(entry: _Entry, url: str, links: Links) -> str:
    """A flat list or a bar across the top says nothing about how the site divides."""
    if entry.in_bar or (len(entry.trail) == 1 and not entry.menu.select_one("li li")):
        return ""
    home = split_origin(url)[0] + "/"
    keys = links.keys(cast(list[str], entry.menu.xpath(".//a/@href")))
    return shared_folder(
        [key.partition("?")[0] for key in (url, *keys) if key.startswith(home) and key != home] or [home]
    )


def _breadcrumbs(document: Document, own: str, links: Links) -> tuple[Step, ...]:
    for tag in ("nav", "ol", "ul", "div", "p"):
        trail = document.select_one(tag + _CRUMBS)
        if trail and not trail.select_one(f"h1, {_CONTENT}"):
            return tuple(islice(_crumbs(trail, own, links), _LEVELS))
    return ()


def _crumbs(trail: Element, own: str, links: Links) -> Iterator[Step]:
    items = trail.select("li") or trail.select("a")
    for item in items:
        link = item if item.tag == "a" else item.select_one("a")
        key, label = _key(link, links) if link else "", one_line(item.text).strip(" /›»>")[:_LABEL_LENGTH]
        if _bare(key) == own or item.matches(_CURRENT) or (not key and (item == items[-1] or link)):
            return
        if key or label:
            yield Step(label, key)
