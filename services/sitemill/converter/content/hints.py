"""What an element's tag, role and names suggest that it is. A name alone never removes anything."""

import functools
import re
from enum import IntEnum, auto

from turbohtml import Element


class Hint(IntEnum):
    """Of several, the first counts."""

    UNSEEN = auto()
    CONTENT = auto()
    NAVIGATION = auto()
    DIALOG = auto()
    TOOLTIP = auto()
    OVERLAY = auto()
    COMMENTS = auto()
    FOOTER = auto()
    HEADER = auto()
    SIDEBAR = auto()
    MENU = auto()
    EXTRA = auto()
    FORM = auto()


_TAGS = {
    "nav": Hint.NAVIGATION,
    "search": Hint.NAVIGATION,
    "dialog": Hint.DIALOG,
    "tool-tip": Hint.TOOLTIP,
    "header": Hint.HEADER,
    "footer": Hint.FOOTER,
    "aside": Hint.SIDEBAR,
    "form": Hint.FORM,
}
_ROLES = {
    "navigation": Hint.NAVIGATION,
    "search": Hint.NAVIGATION,
    "dialog": Hint.DIALOG,
    "alertdialog": Hint.DIALOG,
    "tooltip": Hint.TOOLTIP,
    "banner": Hint.HEADER,
    "contentinfo": Hint.FOOTER,
    "complementary": Hint.SIDEBAR,
    **dict.fromkeys(("menu", "menubar", "toolbar"), Hint.MENU),
    **dict.fromkeys(("note", "tab", "tablist", "tabpanel", "doc-footnote", "doc-endnotes"), Hint.CONTENT),
}
_WORDS = {
    Hint.CONTENT: "admonition callout note tip warning caution important danger footnote footnotes",
    Hint.OVERLAY: "modal popup popover tooltip cookie cookies consent gdpr onetrust drawer offcanvas flyout "
    "lightbox dialog",
    Hint.COMMENTS: "comments commentlist disqus respond reviews review",
    Hint.FOOTER: "footer navfooter",
    Hint.HEADER: "header masthead topbar navheader",
    Hint.SIDEBAR: "sidebar aside rail sidenav",
    Hint.MENU: "nav navbar navigation menu submenu megamenu dropdown toolbar pagination pager breadcrumb breadcrumbs "
    "tags categories filter filters facets",
    Hint.EXTRA: "share sharing social related recommended recommendations popular trending newsletter subscribe "
    "signup promo ad ads advert advertisement cta author bio byline meta feedback login reactions actions vote",
    Hint.FORM: "form",
}
_HINTS = {word: hint for hint, words in _WORDS.items() for word in words.split()}
_STATES = frozenset(("has", "with", "no", "is", "without", "not", "hide", "show", "tag", "category", "language"))
"""A name such as `has-sidebar` or `tag-social` tells something about an element, and not what it is."""
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|(?<![^_-])[a-z]{2}(?![^_-])")
_UNSEEN = re.compile(
    r"(?:.*[-_])?(?:sr-only|visually[-_]?hidden|screen-?reader(?:-text|-only)?)|skip-(?:link|to-\w+)"
    r"|material-(?:icons|symbols)(?:-\w+)?|.*-(?:for|visible)-sr|a11y-hidden|element-invisible|assistive-text"
)
_LONGEST_NAMES = 300


def landmark_of(element: Element) -> Hint | None:
    return _ROLES.get(element.attr("role") or "") or _TAGS.get(element.tag)


def hint_of(element: Element) -> Hint | None:
    """A landmark counts for more than a name, except where it leaves open what the element is for."""
    landmark = landmark_of(element)
    if landmark and landmark not in (Hint.SIDEBAR, Hint.FORM):
        return landmark
    if (names := element.attr("class")) and (hint := _hint_in(names[:_LONGEST_NAMES])):
        return hint
    if (name := element.attr("id")) and (hint := _hint_in(name[:_LONGEST_NAMES])):
        return hint if hint is Hint.COMMENTS or not _is_anchor(element, name) else landmark
    return landmark


def _is_anchor(element: Element, name: str) -> bool:
    """Whether an id is there to be linked to, as when it was made from a section's heading."""
    opening = next(element.stripped_strings, "").lower()
    return element.tag in ("section", "span", "a", "p") or any(word.lower() in opening for word in _WORD.findall(name))


@functools.lru_cache(maxsize=4096)
def _hint_in(names: str) -> Hint | None:
    return min(filter(None, map(_hint_in_name, names.split())), default=None)


@functools.lru_cache(maxsize=8192)
def _hint_in_name(name: str) -> Hint | None:
    """Only whole words count: `post-share` and `ShareBar` have a hint, and `shared` has none."""
    if "[" in name or ":" in name:  # a styling rule, as Tailwind writes them
        return None
    if _UNSEEN.fullmatch(name):
        return Hint.UNSEEN
    words = list(map(str.lower, _WORD.findall(name)))
    return min(filter(None, map(_HINTS.get, words)), default=None) if _STATES.isdisjoint(words[:-1]) else None
