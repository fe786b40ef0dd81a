"""Recognises what surrounds content: by landmarks, and by class names where what an element holds bears them out."""

import functools
import re
from enum import Enum, auto


class Hint(Enum):
    """What a name suggests. None of them is enough to remove an element."""

    OVERLAY = auto()
    EDGE = auto()
    SIDE = auto()
    MENU = auto()
    EXTRA = auto()
    COMMENTS = auto()
    UNSEEN = auto()


_WORDS = {
    Hint.OVERLAY: "modal popup popover cookie cookies consent gdpr onetrust drawer offcanvas flyout lightbox",
    Hint.COMMENTS: "comments commentlist disqus respond",
    Hint.EDGE: "header footer masthead topbar colophon navheader navfooter",
    Hint.SIDE: "sidebar aside rail sidenav sphinxsidebar",
    Hint.MENU: "nav navbar navigation menu submenu megamenu dropdown toolbar pagination pager toc tags categories "
    "filter filters facets",
    Hint.EXTRA: "breadcrumb breadcrumbs share sharing sharedaddy social related recommended recommendations popular "
    "trending newsletter subscribe subscription signup promo ad ads advert advertisement author bio byline meta "
    "feedback cta skip login",
}
_HINTS = {word: hint for hint, words in _WORDS.items() for word in words.split()}
_UNSEEN = {"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "show-for-sr"}
_STATES = {"has", "with", "no", "is", "without", "tag", "category", "language", "lang", "not", "hide", "show"}
"""A name that opens with one of these tells something about an element, and not what it is."""
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@functools.lru_cache(maxsize=4096)
def hint_in(names: str) -> Hint | None:
    """The first hint among the whole words of some class names: `post-share` has one, and `shared` has none."""
    found = set()
    for name in names.split():
        if name in _UNSEEN:
            return Hint.UNSEEN
        words = [word.lower() for word in _WORD.findall(name)]
        if _STATES.isdisjoint(words[:-1]) and "[" not in name and ":" not in name:
            found.update(map(_HINTS.get, words))
    return next((hint for hint in _WORDS if hint in found), None)
