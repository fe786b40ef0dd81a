"""Reads an HTML page with one parse: its metadata and links, then its content as Markdown."""

from collections.abc import Iterator

from turbohtml import Document, Element

from sitemill.converter.cleanup import clean
from sitemill.converter.content import choose_content
from sitemill.converter.draft import Draft, Metadata, one_line, shorten, split_keywords
from sitemill.converter.links import Links
from sitemill.converter.navigation import read_navigation
from sitemill.converter.parsing import parse_page
from sitemill.converter.render import render
from sitemill.converter.title import site_name_in, take_title
from sitemill.converter.verdict import Evidence, judge
from sitemill_shared.messages import ContentSettings

_REFRESH_SECONDS = 10
"""A page that stays longer than this before it moves on is there to be read."""
_STUB_LENGTH = 500
_LEAD_WORDS = 3
_LEAD_CANDIDATES = 10


def read_html(source: bytes | str, url: str | None, settings: ContentSettings, charset: str | None) -> Draft:
    if isinstance(source, str):
        source, charset = source.encode(errors="replace"), "utf-8"
    document = parse_page(source, charset)
    metadata = _read_metadata(document)
    base = next(filter(None, (element.attr("href") for element in document.select("base"))), None)
    links = Links(url, base, settings.origin)
    refresh = document.meta_refresh() if document.select_one("meta[http-equiv*=refresh i]") else None
    references = _references(document)
    navigation = read_navigation(document, url, links, source)

    content = choose_content(document, metadata.title, settings)
    root, exact = content.root, content.exact
    clean(root, content.generator, links, settings, source)
    text = root.text.strip()
    has_text = bool(text) or (settings.keep_boilerplate and root.select_one("img") is not None)
    heading = take_title(root, metadata.title, content.generator is not None)
    title = one_line(heading.text) if heading else ""
    evidence = Evidence(root, text, title, metadata.title, exact, lambda: parse_page(source, charset))
    verdict = judge(evidence, settings.keep_boilerplate)
    metadata.site_name = metadata.site_name or site_name_in(metadata.title, title)
    metadata.title = title
    lead = _lead(root, content.generator.lead if content.generator else "p")
    if heading:
        root.insert(0, heading)

    draft = Draft(
        render(root, title + text, settings.renderer), text, metadata, lead, links, references, has_text, exact
    )
    draft.verdict, draft.unmatched, draft.navigation = verdict, content.unmatched, navigation
    if refresh and refresh[1]:
        delay, target = refresh
        references.append(target)
        if delay == 0 or (delay <= _REFRESH_SECONDS and len(text) <= _STUB_LENGTH):
            draft.refresh = target
    return draft


def _read_metadata(document: Document) -> Metadata:
    said: dict[str, str] = {}
    for meta in document.select("meta"):
        name = meta.attr("name") or meta.attr("property") or meta.attr("http-equiv")
        if name and (value := meta.attr("content")) and not value.isspace():
            said.setdefault(name.lower(), value)

    def first(*names: str) -> str:
        for name in names:
            if name in said:
                return one_line(said[name])
        return ""

    title, root = document.select_one("title:not(svg *)"), document.root
    language = root and (root.attr("lang") or root.attr("xml:lang"))
    return Metadata(
        title=(title and one_line(title.text)) or first("og:title", "twitter:title"),
        description=first("description", "og:description", "twitter:description"),
        author=first("author", "article:author", "dc.creator"),
        keywords=split_keywords(said["keywords"]) if "keywords" in said else (),
        language=one_line(language or "") or first("content-language"),
        site_name=first("og:site_name", "application-name"),
    )


def _references(document: Document) -> list[str]:
    references = [reference for link in document.select("a") if (reference := link.attr("href")) is not None]
    for tag, name in (("area", "href"), ("frame", "src"), ("iframe", "src")):
        for element in document.select(tag):
            if reference := element.attr(name):
                references.append(reference)
    return references


def _lead(root: Element, selector: str) -> str:
    """The first paragraph that reads as prose, or else the first of any kind."""
    fallback = ""
    for paragraph in _candidates(root, selector):
        line = one_line(paragraph.text[:1000])
        linked = sum(len(link.text) for link in paragraph.select("a"))
        wordy = line.count(" ") + 1 >= _LEAD_WORDS or (len(line) > 15 and not line.isascii())
        if wordy and linked * 2 < len(line) and not paragraph.closest("blockquote, td, nav"):
            return shorten(line)
        fallback = fallback or (line if linked * 2 < len(line) else "")
    return shorten(fallback)


def _candidates(root: Element, selector: str) -> Iterator[Element]:
    """The first usually serves, and finding it takes no walk of the whole content."""
    if first := root.select_one(selector):
        yield first
        yield from root.select(selector)[1:_LEAD_CANDIDATES]
