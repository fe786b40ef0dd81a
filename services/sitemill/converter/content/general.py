"""General rules, for a page from no known generator: landmarks, then chrome, then the density of text and links."""

import re
from collections.abc import Callable

from turbohtml import Element

from sitemill.converter.content import appendages
from sitemill.converter.content.chrome import Scope, strip_chrome
from sitemill.converter.content.copies import drop_copies, drop_variants
from sitemill.converter.content.measures import has_text, outermost, prose_length
from sitemill.converter.draft import one_line

RULES: tuple[Callable[[Scope], None], ...] = (
    strip_chrome,
    appendages.drop_announced_teasers,
    drop_copies,
    drop_variants,
    appendages.drop_cards,
    appendages.drop_flanks,
    appendages.drop_preamble,
)

_MAIN = "main, [role=main]"
_THREAD_TITLE = re.compile(r"\b(?:forums?|discussions?)\b", re.IGNORECASE)
_THREAD = "div[itemtype$=DiscussionForumPosting], div[itemtype$=QAPage]"


def by_general_rules(body: Element, declared_title: str) -> Element:
    for element in list(body.iter_elements(("script", "noscript", "style", "template", "select"))):
        if not (element.attr("type") or "").startswith("math/"):
            element.extract()
    title = _title(body, declared_title)
    root = _main(body, title) or body
    is_thread = bool(_THREAD_TITLE.search(declared_title) or body.select_one(_THREAD))
    scope = Scope(root, title, is_thread, is_technical=any(root.iter_elements(("pre", "code", "tt"))))
    for rule in RULES:
        rule(scope)
    if title and root.select_one("h1") is None:
        root.insert(0, title)
    return root


def _title(body: Element, declared: str) -> Element | None:
    """The H1 that is the page's own. One that comes late in `<title>`, or links to another page, names the site."""
    headings = {each: text for each in body.iter_elements("h1") if (text := one_line(each.text))}
    for heading in headings:
        if heading.closest(f"{_MAIN}, article") and not heading.closest("nav, aside, dialog, [role=dialog]"):
            return heading
    for heading, text in headings.items():
        if declared.startswith(text):
            return heading
    for heading, text in headings.items():
        if text not in declared and not heading.closest("nav, aside, footer, dialog, [role=dialog]"):
            return None if len(headings) > 1 and heading.closest("header") else heading
    return None


def _main(body: Element, title: Element | None) -> Element | None:
    """The page's main landmark, unless the text is plainly elsewhere."""
    mains = outermost([main for main in body.select(_MAIN) if has_text(main)])
    if len(mains) != 1:
        return None
    main = mains[0]
    if title and main in title.ancestors:
        return main
    inside = prose_length(main)
    outside = prose_length(body) - inside
    return main if outside < max(3 * inside, 1000) else None
