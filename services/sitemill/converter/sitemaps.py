"""Reads the URLs out of a sitemap: XML, an index, RSS, Atom or plain text, gzipped or not."""

import codecs
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain

from lxml import etree

from sitemill.converter.wire import Reply
from sitemill_shared import limits
from sitemill_shared.messages import Result
from sitemill_shared.packing import pack_links
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import crawl_key, resolve

_GZIP = b"\x1f\x8b"
_CHUNK = 256 * 1024
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")
_ENTRIES = ("url", "sitemap", "item", "entry")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_HTML = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)


class _Refusal(Exception):
    """Carries the reply for a body that gives no URLs."""

    def __init__(self, result: Result, reason: Reason, detail: str) -> None:
        self.reply = Reply(result, reason, detail)


def read_sitemap(body: bytes, url: str, routes: bool = False) -> Reply:
    """The crawl keys of the pages and further sitemaps that a body lists, or why it is no sitemap."""
    pages: dict[str, None] = {}
    sitemaps: dict[str, None] = {}
    try:
        pieces = _decoded(_capped(_inflated(body) if body.startswith(_GZIP) else _sliced(body)))
        first = next((piece.lstrip() for piece in pieces if piece.strip()), "")
        read = _from_xml if first.startswith("<") else _from_lines
        for is_sitemap, address in read(first, pieces):
            if address and (key := crawl_key(resolve(url, address) or "", routes and not is_sitemap)):
                (sitemaps if is_sitemap else pages)[key] = None
    except _Refusal as refusal:
        return refusal.reply
    return Reply(Result.OK, links=pack_links(pages), sitemaps=pack_links(sitemaps))


def _sliced(body: bytes) -> Iterator[bytes]:
    return (body[start : start + _CHUNK] for start in range(0, len(body), _CHUNK))


def _inflated(body: bytes) -> Iterator[bytes]:
    """Every gzip member in turn. Whatever follows the last, such as a cache's comment, is ignored."""
    while body.startswith(_GZIP):
        inflater = zlib.decompressobj(wbits=31)
        while not inflater.eof:
            try:
                chunk = inflater.decompress(body, _CHUNK)
            except zlib.error:
                raise _Refusal(Result.FAILED, Reason.BAD_ANSWER, "damaged gzip") from None
            body = inflater.unconsumed_tail
            if not (chunk or body or inflater.eof):
                raise _Refusal(Result.FAILED, Reason.BAD_ANSWER, "gzip that is cut off")
            yield chunk
        body = inflater.unused_data


def _capped(chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.SITEMAP_BYTES:
            raise _Refusal(Result.FAILED, Reason.TOO_LARGE, f"over {limits.SITEMAP_BYTES // limits.MIB} MiB inflated")
        yield chunk


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    """Text in pieces that end at a line or an entry, so that no URL is split."""
    first = next(chunks, b"")
    rest = ""
    for text in codecs.iterdecode(chain([first], chunks), _encoding_of(first), "replace"):
        rest += text
        if cut := max(text.rfind("\n"), text.rfind("</")) + 1:
            cut += len(rest) - len(text)
            yield rest[:cut]
            rest = rest[cut:]
    yield rest


def _encoding_of(start: bytes) -> str:
    """The protocol demands UTF-8, but editors save UTF-16 and old feeds declare Latin-1."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = re.match(rb"\s*<\?xml[^>]*encoding=.((?:iso-8859-[1-9]|windows-125[0-8]))['\"]", start, re.IGNORECASE)
    return declared[1].decode() if declared else "utf-8-sig"


def _from_lines(first: str, pieces: Iterable[str]) -> Iterator[tuple[bool, str]]:
    found = False
    for piece in chain([first], pieces):
        for line in piece.splitlines():
            if line.lstrip()[:8].lower().startswith(("http://", "https://")):
                found = True
                yield False, line.strip()
    if not found:
        raise _Refusal(Result.SKIPPED, Reason.BAD_ANSWER, "not a sitemap")


def _from_xml(first: str, pieces: Iterable[str]) -> Iterator[tuple[bool, str]]:
    parser = etree.XMLPullParser(
        events=("start", "end"),
        tag=[f"{{*}}{name}" for name in _ROOTS + _ENTRIES],
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    found = False
    for piece in chain([first], pieces):
        # A recovering parser would drop the `&b` of `?a=1&b=2`, and every `&amp;` after it.
        parser.feed((_BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", piece) if "&" in piece else piece).encode())
        for event, element in parser.read_events():
            assert isinstance(element, etree._Element)
            name = element.tag.rpartition("}")[2]
            if name in _ROOTS:
                found = True
            elif event == "end" and found:
                yield name == "sitemap", _address_in(element).strip()
                element.clear()
                while (parent := element.getparent()) is not None and element.getprevious() is not None:
                    del parent[0]
    if not found:
        detail = "HTML, not a sitemap" if _HTML.search(first) else "not a sitemap"
        raise _Refusal(Result.SKIPPED, Reason.BAD_ANSWER, detail)


def _address_in(entry: etree._Element) -> str:
    """An entry's own URL: never that of an image, an enclosure or a translation."""
    namespace = entry.tag[: entry.tag.find("}") + 1]
    for child in entry.iterchildren(f"{namespace}loc", f"{namespace}link"):
        if child.get("rel", "alternate") == "alternate" and not (child.get("hreflang") and entry.tag.endswith("url")):
            has_entity = len(child) > 0  # never expanded, so the text before it is only part of a URL
            return child.get("href") or ("" if has_entity else child.text or "")
    guid = entry.find("guid")
    if guid is not None and guid.get("isPermaLink") != "false" and "://" in (guid.text or ""):
        return guid.text or ""
    return ""
