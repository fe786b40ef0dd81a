"""Removes what surrounds content. A hint makes an element a suspect, and what it holds decides."""

from collections import Counter, deque
from dataclasses import dataclass

from turbohtml import Element

from sitemill.converter.content.hints import Hint, hint_of, landmark_of
from sitemill.converter.content.measures import length, linked_length, prose_length
from sitemill.converter.title import HEADINGS

_SUSPECTS = (
    "div", "section", "aside", "nav", "header", "footer", "ul", "ol", "form", "dialog", "search", "p", "table", "td",
    "span", "details", "a", "i", "tool-tip",
)  # fmt: skip
_INLINE = ("span", "a", "p", "td")
_CONTROLS = "a[href], input, button, img, time, textarea"
_PROTECTED = "pre, math, [role=tabpanel]"
_TABS = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab]"
_READINGS = 20
"""How often the page's text may be measured. Suspects nested beyond that are kept, which bounds the time."""
_LABEL = 200
_BOX = 800
"""Characters of prose that a form, a promotion or an author's note may have."""
_ARTICLE = 1000
"""Characters of prose that a page needs for its comments to be an appendage."""


@dataclass(frozen=True)
class Scope:
    """The element that holds the content, and what is known of the page."""

    root: Element
    title: Element | None
    is_thread: bool
    """Its comments are what it is for."""
    is_technical: bool
    """It shows code. Such pages repeat themselves on purpose, and their short sections matter."""

    def holds_title(self, element: Element) -> bool:
        return self.title is not None and (element == self.title or element in self.title.ancestors)


def strip_chrome(scope: Scope) -> None:
    whole = length(scope.root)
    prose, allowance = whole - linked_length(scope.root), _READINGS * whole
    chrome: dict[Element, Hint] = {}
    suspects = scope.root.iter_elements(_SUSPECTS)
    for element in suspects:
        hint = hint_of(element)
        if hint is None or hint is Hint.CONTENT or scope.holds_title(element):
            continue
        size = length(element)
        if (allowance := allowance - size) < 0:
            break
        if _is_chrome(element, hint, size, scope, prose):
            chrome[element] = hint
            deque(zip(element.iter_elements(_SUSPECTS), suspects, strict=False), maxlen=0)  # passes over all it holds
    for element in _less_contents(_less_entries(chrome, prose), scope):
        element.extract()


def _is_chrome(element: Element, hint: Hint, size: int, scope: Scope, page_prose: int) -> bool:
    if element.closest("pre, code"):
        return False
    linked = linked_length(element)
    prose = size - linked
    inline = element.tag in _INLINE
    inert = not linked and element.select_one(_CONTROLS) is None
    if hint is Hint.COMMENTS:
        return not scope.is_thread and page_prose - prose > _ARTICLE and _has_replies(element)
    if hint is Hint.DIALOG:
        return True
    if element.select_one(_PROTECTED) or (not element.closest("header") and element.select_one(_TABS)):
        return False
    if hint is Hint.UNSEEN:  # in a cell it stands for an icon
        return size < _LABEL and not element.closest("td, th")
    if hint is Hint.TOOLTIP:
        return not scope.is_technical and prose < _BOX
    if hint is Hint.NAVIGATION:
        return linked > prose or prose * 2 <= page_prose or size < _LABEL
    if hint in (Hint.HEADER, Hint.FOOTER):
        closes = element.tag == "footer" and page_prose - prose > _BOX  # small print may outweigh the page
        minor = closes or prose * 2 <= page_prose or prose < _LABEL
        return minor and _is_page_edge(element, hint, scope, size, linked)
    if inert or (prose * 2 > page_prose and linked < prose) or element.select_one("th"):
        return False
    if hint is Hint.SIDEBAR:
        links = len(element.select("a[href], input"))
        minor = not inline and prose * 5 < page_prose and not element.closest("article")
        return links > 1 and linked > size * (0.15 if minor else 0.3)
    if hint is Hint.MENU:
        return linked * 2 > size or not (inline or element.select_one("p, dd"))
    if hint is Hint.OVERLAY:
        return not inline and prose < 2 * _BOX
    if hint is Hint.FORM:
        return prose < _BOX
    most = 3 * _BOX if prose * 4 < page_prose and len(element.select("a")) > 2 else _BOX
    return prose < most and page_prose - prose > _BOX / 2 and not _is_in_sentence(element)


def _has_replies(element: Element) -> bool:
    """A manual's section on comments has no dates, faces or field to write in."""
    return element.select_one("textarea, time, img, button, input, a[href*='#comment']") is not None


def _is_in_sentence(element: Element) -> bool:
    return element.tag in ("a", "span") and element.closest("p, li, td, dd, dt, h1, h2, h3, h4") is not None


def _is_page_edge(element: Element, hint: Hint, scope: Scope, size: int, linked: int) -> bool:
    """Whether a header or footer is the site's, and not that of an article, a card or a quotation."""
    if hint is Hint.HEADER and size < _LABEL and element.select_one("h2, h3, h4"):
        return False
    outermost = scope.root.tag == "body" and not element.closest("article, section, blockquote, figure, aside")
    if outermost and element.tag not in _INLINE and (hint is Hint.FOOTER or landmark_of(element) is hint):
        return True
    return linked > size * 0.3 and (outermost or len(element.select("a[href]:not([href^='#'])")) > 1)


def _less_entries(chrome: dict[Element, Hint], page_prose: int) -> dict[Element, Hint]:
    """Extras of one class that between them hold most of a page's prose are the entries of a listing, and stay."""
    extras = {element: element.attr("class") for element, hint in chrome.items() if hint is Hint.EXTRA}
    counts, prose = Counter(extras.values()), Counter[str | None]()
    for element, names in extras.items():
        prose[names] += prose_length(element) if counts[names] > 2 else 0
    return {each: hint for each, hint in chrome.items() if each not in extras or prose[extras[each]] * 2 <= page_prose}


def _less_contents(chrome: dict[Element, Hint], scope: Scope) -> list[Element]:
    """On a page that says next to nothing besides its navigation, that is an index and stays."""
    if not chrome:
        return []
    root, marked = scope.root, set(chrome)
    headed = sum(length(each) for each in root.iter_elements(HEADINGS) if marked.isdisjoint(each.ancestors))
    left = length(root) - sum(map(length, chrome)) - headed
    lists = [element for element, hint in chrome.items() if hint in (Hint.NAVIGATION, Hint.MENU, Hint.SIDEBAR)]
    if left > 0:
        below = set(scope.title.following) if scope.title and root.tag != "body" and left < _LABEL else ()
        lists = [each for each in lists if each in below and each.select_one("li") and length(each) >= left]
    elif not (lists or headed):
        lists = [element for element in chrome if element.tag in ("header", "footer")]
    kept = set(lists)
    return [element for element in chrome if element not in kept]
