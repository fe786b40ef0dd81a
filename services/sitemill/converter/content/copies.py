"""Removes what a page says twice, as layouts do for small screens and carousels for looping."""

from collections import Counter

from turbohtml import Element

from sitemill.converter.content.chrome import Scope
from sitemill.converter.content.hints import hint_of
from sitemill.converter.content.measures import length

_VARIANTS = "[hidden], [aria-hidden=true], " + ", ".join(
    f"[class*={part}]" for part in ("mobile", "desktop", "hid", "d-none", "excerpt", "truncat")
)
"""What may be shown on some screens only, or be the short form of a text. Its text decides, not its name."""
_IN_PLACE = "dd, td, th, [role=tabpanel]"
"""What is repeated in these belongs to each of them."""
_LABEL = 8
_LINE = 100
_LONGEST = 10_000
_READINGS = 20
"""How often the page's text may be searched for twins, which bounds the time."""


def drop_copies(scope: Scope) -> None:
    """Removes the second copy of a block."""
    if scope.is_technical:
        return
    first: dict[str, Element] = {}
    for block in list(scope.root.iter_elements(("div", "section", "ul", "article"))):
        if not _LINE <= len(text := " ".join(block.stripped_strings)) <= _LONGEST:
            continue
        original = first.setdefault(text, block)
        if original == block or original in block.ancestors or scope.holds_title(block):
            continue
        if not (block.closest(_IN_PLACE) or hint_of(block)):
            block.extract()


def drop_variants(scope: Scope) -> None:
    """Removes a variant if all of its text is also beside it, however that is arranged or goes on."""
    if scope.is_technical:
        return
    allowance = _READINGS * length(scope.root)
    for variant in reversed(scope.root.select(_VARIANTS)):
        size, around = length(variant), variant.parent
        if size < _LABEL or not isinstance(around, Element):
            continue
        if size > _LINE and around != scope.root and isinstance(around.parent, Element):
            around = around.parent
        whole = length(around)
        if (allowance := allowance - whole) < 0:
            break
        if size * 2 > whole or scope.holds_title(variant) or variant.closest(_IN_PLACE):
            continue
        said, own = Counter(around.stripped_strings), Counter(variant.stripped_strings)
        alone = (text for text, count in own.items() if said[text] == count)
        if all(len(text) > _LINE and _is_continued(text, said) for text in alone):
            variant.extract()


def _is_continued(text: str, said: Counter[str]) -> bool:
    opening = text.rstrip(".… ")
    return any(len(other) > len(text) and other.startswith(opening) for other in said)
