"""Parses a page into the tree that a browser would show before it has fetched anything else."""

import re

from turbohtml import Comment, Document, Element, parse

from sitemill.converter.draft import one_line

_NOTICE_LENGTH = 300
_DEEPEST = 512
"""Below this level the parser puts an element's children beside it."""
_UNSHOWN = re.compile(rb"<(script|style|noscript|template)[\s/>].*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_PLACEHOLDER = re.compile(r"(.*)([BP]):([0-9a-f]+)")


def parse_page(source: bytes, charset: str | None) -> Document:
    document = _parse(source, charset)
    # The document has an index for selectors with one tag, so these four take no walk each.
    scripts, styles, fallbacks, templates = map(document.select, ("script", "style", "noscript", "template"))
    if any(map(_has_spilled, scripts + styles + fallbacks + templates)):
        return _parse(_UNSHOWN.sub(b"", source), charset)
    if templates:
        _place_streamed_parts(document, templates)
    for fallback in fallbacks:
        _open_noscript(fallback)
    return document


def _parse(source: bytes, charset: str | None) -> Document:
    try:
        return parse(
            source,
            encoding=charset,
            detect_encoding=True,
            positions=False,
            scripting=True,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:  # a label that no browser knows counts as absent
        return _parse(source, None)


def _has_spilled(element: Element) -> bool:
    """Whether an element lies so deep that its code has become the page's text."""
    return not (len(element) and element.tag != "template") and len(list(element.ancestors)) >= _DEEPEST


def _open_noscript(fallback: Element) -> None:
    """The parser leaves `<noscript>` as raw text. Most hold a notice or a pixel, but a long one is the page itself."""
    markup = fallback.text
    if len(markup) <= _NOTICE_LENGTH and "=" not in markup:  # a notice, with no link or image
        return
    fallback.tag = "div"
    fallback.set_inner_html(markup)
    fallback.remove("meta, base, title")  # they are meant for a browser without scripts
    if len(one_line(fallback.remove("script, style").text)) <= _NOTICE_LENGTH:
        fallback.tag = "noscript"
        _lend_image(fallback)


def _lend_image(fallback: Element) -> None:
    """A lazy image may have its address only in the `<noscript>` that follows it."""
    lazy = next((node for node in fallback.previous_siblings if isinstance(node, Element)), None)
    if lazy and lazy.tag == "img" and (lazy.attr("src") or "data:").startswith("data:"):
        real = fallback.select_one("img[src]")
        if real and real.attr("alt") == lazy.attr("alt"):
            lazy.attrs["src"] = real.attr("src")


def _place_streamed_parts(document: Document, templates: list[Element]) -> None:
    """React streams a late part as a hidden `#S:n`, which a script moves to the placeholder `#B:n` or `#P:n`."""
    places = [(each, name) for each in templates if (name := _PLACEHOLDER.fullmatch(each.attr("id") or ""))]
    if not places:
        return
    parts = {part.attr("id"): part for part in document.select("[id*='S:']")}
    for placeholder, name in places:
        part = parts.pop(f"{name[1]}S:{name[3]}", None)
        if part is not None and placeholder.parent is not None and part not in placeholder.ancestors:
            if name[2] == "B":
                _drop_fallback(placeholder)
            placeholder.replace_with(*part.extract().children)


def _drop_fallback(placeholder: Element) -> None:
    """What is shown meanwhile runs to the comment `/$`. It may hold boundaries of its own."""
    depth, siblings = 1, list(placeholder.next_siblings)
    for position, node in enumerate(siblings):
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
            if not depth:
                for shown in siblings[:position]:
                    shown.extract()
                return
