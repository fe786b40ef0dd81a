"""A converted page, as it travels from the converter to the aggregator and rests in the spool."""

import hashlib

import msgspec

from sitemill_shared.messages import Record
from sitemill_shared.packing import compress, decompress


class Step(Record, frozen=True, array_like=True):
    """One entry on the way down a menu or a breadcrumb trail."""

    label: str
    url: str = ""
    """A crawl key; empty for a caption that is no page."""
    place: bytes = b""
    """Sorts it among the entries beside it; empty in breadcrumbs."""


class Navigation(Record, frozen=True):
    """Where a page says that it stands in its site. The rest of a menu is left to the other pages to tell."""

    trail: tuple[Step, ...] = ()
    """From the top of the site's menu down to the page's own entry."""
    scope: str = ""
    """The folder, as a URL, that this menu is the table of contents of, if it is one."""
    crumbs: tuple[Step, ...] = ()
    """The page's ancestors by its breadcrumbs or its "up" link, the nearest last."""
    next: str = ""
    """The crawl key of the page to read next."""
    menu: tuple[tuple[Step, ...], ...] = ()
    """On a front page only, the trail to each link in its sidebar, for the pages that do not tell their own."""


class Page(Record, frozen=True):
    """One page before repeated blocks are removed. Publishing reads it twice, and unpacks the text only when needed."""

    url: str
    """Its crawl key; `urls.public_url` gives the address to write."""
    title: str
    body: bytes
    """The Markdown from its H1 on, without front matter, from `pack_text`."""
    fingerprint: bytes
    """Equal for pages with the same content, wherever each was found."""
    tokens: int
    """An estimate for the body."""
    description: str = ""
    """The page's own meta description."""
    lead: str = ""
    """One plain line from the start of the page's own text."""
    author: str = ""
    keywords: tuple[str, ...] = ()
    language: str = ""
    site_name: str = ""
    """What the page says that its site is called."""
    links: bytes = b""
    """As in `Outcome.links`."""
    exact: bool = False
    """The content's bounds are known for sure, so no repeated block is removed from it."""
    unmatched: tuple[str, ...] = ()
    """The names of the selector options that matched nothing on it."""
    navigation: Navigation | None = None
    titled_by_hook: bool = False
    """No site name is cut from its title."""
    described_by_hook: bool = False
    """Its description stands, even if it is empty or other pages have the same."""
    finished: bool = False
    """Its text is as `on_content` left it in an earlier run, or in this one once that is planned."""

    @property
    def markdown(self) -> str:
        return decompress(self.body).decode()


def pack_text(markdown: str) -> bytes:
    return compress(markdown.encode())


def encode_page(page: Page) -> tuple[bytes, bytes]:
    """The digest that names a page's record, and the record."""
    record = msgspec.msgpack.encode(page)
    return hashlib.sha256(record).digest()[:16], record


decode_page = msgspec.msgpack.Decoder(Page).decode
