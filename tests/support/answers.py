"""What a fixture site can answer, as plain data."""

import html
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

HTML = "text/html; charset=utf-8"
SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


@dataclass(frozen=True)
class Answer:
    """One HTTP answer. A body that is neither text nor bytes is an iterable of byte strings, sent chunked."""

    body: str | bytes | Iterable[bytes] = b""
    status: int = 200
    type: str | None = HTML
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0.0
    """Seconds before the first byte."""
    gap: float = 0.0
    """Seconds after each chunk."""
    cut_at: int | None = None
    """Hang up after this many bytes of the body, although Content-Length promised all."""
    etag: str | None = None
    """Sent as ETag; a request that shows it in If-None-Match gets a 304."""


@dataclass(frozen=True)
class Raw:
    """Bytes written to the socket as they are, after which it is closed."""

    data: bytes | Iterable[bytes]
    gap: float = 0.0
    """Seconds after each piece."""
    reset: bool = False
    """End with a TCP reset."""


@dataclass(frozen=True)
class Reset:
    """A TCP reset in place of an answer."""


def page(title, *links, text=None, head=""):
    """A small HTML page whose text is its own as long as its title is."""
    title = html.escape(title)
    anchors = " ".join(f'<a href="{html.escape(link)}">link {n}</a>' for n, link in enumerate(links, 1))
    text = f"All about {title}." if text is None else text
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head>"
        f"<body><main><h1>{title}</h1><p>{text} {anchors}</p></main></body></html>"
    )


def linked(*paths):
    """Routes for a home page that links to a distinct page at each path."""
    return {"/": page("Home", *paths)} | {path: page(f"Page {n}") for n, path in enumerate(paths, 1)}


def plain(body, **more):
    return Answer(body, type="text/plain", **more)


def status(code, headers=None):
    return Answer(f"<h1>Error {code}</h1>", code, headers=headers or {})


def redirect(location, code=302):
    return Answer(status=code, headers={"Location": location})


def in_turn(*routes):
    """Answers with each route once, and with the last from then on."""
    turns = itertools.chain(routes, itertools.repeat(routes[-1]))
    return lambda request: next(turns)


def urlset(*urls):
    return _listing("urlset", "url", urls)


def sitemap(*locations):
    """A sitemap; a location that is a path stands at the answering site."""
    return lambda request: Answer(urlset(*map(request.site.url, locations)), type="application/xml")


def sitemap_index(*locations):
    return lambda request: Answer(
        _listing("sitemapindex", "sitemap", map(request.site.url, locations)), type="application/xml"
    )


def _listing(root, item, urls):
    entries = "".join(f"<{item}><loc>{html.escape(url)}</loc></{item}>" for url in urls)
    return f'<?xml version="1.0" encoding="UTF-8"?><{root} xmlns="{SITEMAP_NAMESPACE}">{entries}</{root}>'
