"""Chooses the part of a page that is its content: a known generator's container, or else by landmarks."""

from turbohtml import Element

from sitemill.converter.draft import one_line
from sitemill.converter.title import HEADINGS

_CHROME = (
    "nav, search, dialog, [role=navigation], [role=search], [role=dialog], [role=alertdialog], "
    ".breadcrumb, .breadcrumbs, a.skip-link, a.skip-to-content"
)
_PAGE_EDGES = "header, footer, [role=banner], [role=contentinfo], div#header, div#footer, div.footer"
_SECTIONS = "article, section, blockquote, figure, aside"
_SIDEBARS = "aside, [role=complementary], .sidebar, #sidebar, .navbar"


def by_general_rules(body: Element, declared_title: str) -> Element:
    body.remove("script:not([type^='math/tex']), noscript, style, template")
    mains = [main for main in body.select("main, [role=main]") if _has_text(main)]
    mains = [main for main in mains if not any(ancestor in mains for ancestor in main.ancestors)]
    if len(mains) == 1:
        root = mains[0]
        chrome = root.select(_CHROME)
        if root.select_one("h1") is None:
            outside = (h1 for h1 in body.select("h1") if _may_be_title(h1, declared_title, strictly=True))
            if title := next(outside, None):
                root.insert(0, title)
    else:
        root = body
        chrome = root.select(_CHROME)
        chrome += [edge for edge in root.select(_PAGE_EDGES) if _is_page_edge(edge, root, declared_title)]
        chrome += filter(_is_mostly_links, root.select(_SIDEBARS))
    removed = [part.extract() for part in dict.fromkeys(chrome) if not (part.closest("pre") or part.select_one("pre"))]
    if removed and not _has_text_besides_headings(root):  # a page of nothing but navigation is an index
        root.extend([part for part in removed if part.matches("nav, aside, [role=navigation]") or not _has_text(root)])
    return root


def _is_page_edge(edge: Element, body: Element, declared_title: str) -> bool:
    """Whether a header or footer is the site's, and not that of an article or of the page's own title."""
    if edge.closest(_SECTIONS):
        return False
    heading = edge.select_one("h1")
    return not (heading and len(body.select("h1")) == 1 and _may_be_title(heading, declared_title, strictly=False))


def _may_be_title(heading: Element, declared_title: str, *, strictly: bool) -> bool:
    """A heading that comes late in `<title>` is the site's name."""
    text = one_line(heading.text)
    return bool(text) and (
        declared_title.startswith(text) or (not (strictly and declared_title) and text not in declared_title)
    )


def _is_mostly_links(element: Element) -> bool:
    linked = sum(len(one_line(link.text)) for link in element.select("a[href]"))
    return linked * 2 > len(one_line(element.text)) and not element.closest("article") and not element.select_one("h1")


def _has_text(element: Element) -> bool:
    return next(element.stripped_strings, None) is not None


def _has_text_besides_headings(root: Element) -> bool:
    headed = sum(len(text) for heading in root.iter_elements(HEADINGS) for text in heading.stripped_strings)
    for text in root.stripped_strings:
        headed -= len(text)
        if headed < 0:
            return True
    return False
