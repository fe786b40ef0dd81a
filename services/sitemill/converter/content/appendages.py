"""Removes what has no name to tell it by: teasers for other pages, and what flanks the main text."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from turbohtml import Element

from sitemill.converter.content.chrome import Scope
from sitemill.converter.content.hints import Hint, hint_of
from sitemill.converter.content.measures import has_text, length, linked_length, outermost, prose_length
from sitemill.converter.draft import one_line

_TEASER_HEADING = re.compile(
    r"(?:related|similar|recent|(?:our )?latest|popular|trending|featured|recommended|more|other) (?:\w+ )?"
    r"(?:posts?|articles?|products|items|stories|news|reads|blogs?|insights|threads|discussions)\b"
    r"|you (?:may|might|will) (?:also )?(?:like|love|enjoy|be interested)|(?:customers|people) (?:who|also) "
    r"|recently viewed|recommended for you|more from|read next|keep reading|frequently bought|about the author"
    r"|leave a (?:reply|comment)|share this|from (?:our|the) blog|customer reviews"
    r"|(?:pairs?|goes) (?:well|great) with|complete (?:the|your) (?:look|set)|(?:shop|explore|view) similar"
    r"|(?:continue|keep) (?:exploring|browsing)|(?:subscribe to|sign up for|join) (?:our|the) (?:\w+ )?newsletter",
    re.IGNORECASE,
)
_WRAPPERS = ("div", "section", "article", "main", "form", "table", "tbody", "tr", "td", "center")
_FLOW = ("p", "pre", "h2", "h3", "dl", "blockquote")
"""An element with such a child is running text, and no longer layout."""
_REFERENCE = "pre, th, dl, math, [role=tabpanel], [role=tab]"
_LEVELS = 25
_LINE = 100
_PARAGRAPH = 150
_CARD = 500
_SECTION = 800
_TEXT = 500
"""Characters of prose below which a page has no main text to tell the rest from."""


def drop_announced_teasers(scope: Scope) -> None:
    """Removes the boxes that open with a heading such as "Related posts"."""
    root = scope.root
    texts = ((heading, one_line(heading.text)) for heading in root.iter_elements(("h2", "h3", "h4", "h5")))
    boxes = [_box_under(heading, root) for heading, text in texts if len(text) < _LINE and _TEASER_HEADING.match(text)]
    found = outermost([box for box in boxes if box and box.select_one("a, input") and not box.select_one("pre, h1")])
    if found and prose_length(root) - (prose := sum(map(prose_length, found))) > max(prose, _TEXT):
        for box in found:
            box.extract()


def _box_under(heading: Element, root: Element) -> Element | None:
    """The smallest element that opens with a heading and holds more."""
    opening = next(heading.stripped_strings)
    for box in heading.ancestors:
        if box == root or not isinstance(box, Element) or next(box.stripped_strings) != opening:
            break
        if length(box) > length(heading) + 20:
            return box
    return None


def drop_cards(scope: Scope) -> None:
    """Removes rows of linked pictures with a few words each, where they are the lesser part of a page of prose."""
    root = scope.root
    pictures = list(dict.fromkeys(link for image in root.iter_elements("img") if (link := image.closest("a[href]"))))
    if len(pictures) < 2 or sum(size for size in map(length, root.select("p")) if size > _PARAGRAPH) < 2 * _TEXT:
        return
    held = Counter(ancestor for link in pictures for ancestor in link.ancestors)
    rows: Counter[Element] = Counter()
    for card in pictures:
        while isinstance(row := card.parent, Element) and row != root and held[row] < 2:
            card = row
        if isinstance(row, Element) and row != root and 15 < length(card) < min(_CARD, 7 * linked_length(card)):
            rows[row] += 1
    found = [row for row, cards in rows.items() if cards > 1 and length(row) < cards * _CARD]
    found = outermost(
        [row for row in found if not (scope.holds_title(row) or row.closest("table") or row.select_one(_REFERENCE))]
    )
    if sum(map(length, found)) < 0.3 * length(root):
        for row in found:
            row.extract()


def drop_preamble(scope: Scope) -> None:
    """Removes the links and controls that stand before the title, but for paragraphs and tables of contents."""
    root, title = scope.root, scope.title
    if title is None or scope.is_technical or root not in title.ancestors:
        return
    before = [each for part in (title, *takewhile(root.__ne__, title.ancestors)) for each in part.previous_siblings]
    blocks = [each for each in before if isinstance(each, Element) and has_text(each)]
    if not blocks or sum(map(prose_length, blocks)) * 4 > prose_length(root):
        return
    for block in blocks:
        is_scraps = max(map(len, block.stripped_strings)) < _PARAGRAPH
        is_reference = block.select_one(_REFERENCE) or len(block.select("a[href^='#']:not([href='#'])")) > 2
        if is_scraps and not is_reference and block.select_one("a[href], input, button"):
            block.extract()


def drop_flanks(scope: Scope) -> None:
    """Descends towards the main text, and removes on the way what stands beside it and is links or scraps."""
    node, whole = scope.root, prose_length(scope.root)
    for _ in range(_LEVELS if whole >= _TEXT else 0):
        children = [child for child in node.children if isinstance(child, Element)]
        if len(children) == 1:
            node = children[0]
            continue
        if any(child.tag in _FLOW and length(child) > _LINE * 0.8 for child in children):
            return
        prose = {child: prose_length(child) for child in children}
        node = max(children, key=prose.__getitem__, default=node)
        if prose.get(node, 0) < 0.35 * whole or not (node.tag in _WRAPPERS or "-" in node.tag):
            return
        if prose[node] > 0.55 * length(node):
            core = _Core(node, prose[node], prose[node] >= 0.7 * sum(prose.values()), scope.holds_title(node))
            middle = children.index(node)
            for position, child in enumerate(children):
                if position != middle and _is_flank(child, prose[child], core, scope, after=position > middle):
                    child.extract()


class _Core(NamedTuple):
    """The child with the most prose."""

    element: Element
    prose: int
    dominates: bool
    holds_title: bool


def _is_flank(element: Element, prose: int, core: _Core, scope: Scope, *, after: bool) -> bool:
    size = length(element)
    if not size or element.tag in (*_FLOW, "h1", "h4", "ul", "ol") or scope.holds_title(element):
        return False
    tag, names = core.element.tag, core.element.attr("class")
    if (element.tag, element.attr("class")) == (tag, names) and (names or tag == "section"):
        return False  # one more of the same kind
    if hint_of(element) is Hint.CONTENT or element.select_one(_REFERENCE):
        return False
    if scope.is_technical and after and element.select_one("p") and not element.select_one("img, input, button"):
        return False
    if prose * 2 < size:
        return size * 2 < core.prose or (core.holds_title and not after)
    if after and prose > max(_SECTION, 0.8 * size) and element.select_one("h2, h3"):
        return False
    if not core.dominates or not element.select_one("a[href], input, button"):
        return False
    return not (scope.is_technical and element.select_one("h2, h3, code")) if after else core.holds_title
