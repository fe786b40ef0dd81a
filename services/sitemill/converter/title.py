"""Finds the heading that is a page's title."""

import re
from itertools import islice

from turbohtml import Element, Text

from sitemill.converter.draft import one_line

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_SEPARATOR = re.compile(r" +(?:[-–—|·•»/]|::) +")
_CANDIDATES = 12
_SPHINX_UNTITLED = "<no title>"


def take_title(root: Element, declared: str, exact: bool) -> Element | None:
    """Takes the title out of the content, as an H1. Where no heading is the title, it is made from `<title>`."""
    heading = _title_heading(root, declared, exact)
    if heading is None:
        is_named = declared and not declared.startswith(_SPHINX_UNTITLED)
        return Element("h1", children=[Text(declared)]) if is_named else None
    heading.extract()
    heading.tag = "h1"
    for line_break in heading.select("br"):
        line_break.replace_with(Text(" "))
    return heading.remove("img").strip_tags("a, b, strong")


def title_parts(declared: str) -> list[str]:
    """The parts of `<title>`, such as "Install" and "Acme" in "Install - Acme"."""
    return _SEPARATOR.split(declared)


def site_name_in(declared: str, title: str) -> str:
    """What `<title>` adds to the page's own title, as in "Install - Acme"."""
    if title and declared.startswith(title) and _SEPARATOR.match(declared, len(title)):
        return str(_SEPARATOR.split(declared)[-1])
    return ""


def _title_heading(root: Element, declared: str, exact: bool) -> Element | None:
    headings = {
        heading: text
        for heading in islice(root.iter_elements(HEADINGS), _CANDIDATES)
        if (text := one_line(heading.text))
    }
    if not headings:
        return None
    first = next(iter(headings))
    opens = next(root.stripped_strings) == next(first.stripped_strings)
    if exact and (opens or first.tag == "h1"):
        return first
    tops = [heading for heading in headings if heading.tag == "h1"]
    parts = _SEPARATOR.split(declared)
    # An H1 that ends `<title>` is the site's name, if another heading begins it.
    named = [heading for heading, text in headings.items() if text in (declared, parts[0])]
    if named and (not tops or named[0] in tops or headings[tops[0]] == parts[-1] != parts[0]):
        return named[0]
    if tops:
        return next((heading for heading in tops if heading == first or headings[heading] in declared), tops[0])
    return first if opens and (headings[first] in declared or not declared) else None
