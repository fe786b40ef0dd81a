"""A document as a reader of one format hands it over."""

from msgspec import Struct

from sitemill.converter.links import Links
from sitemill_shared.pages import Navigation
from sitemill_shared.reasons import Reason

LEAD_LENGTH = 200


class Metadata(Struct):
    """What a document says about itself. Each value is one plain line."""

    title: str = ""
    description: str = ""
    author: str = ""
    keywords: tuple[str, ...] = ()
    language: str = ""
    site_name: str = ""


class Verdict(Struct, frozen=True):
    """Why a document is not content."""

    reason: Reason
    detail: str = ""


class Draft(Struct):
    markdown: str
    """Opens with an H1 if `metadata.title` is set."""
    text: str
    """The content with nothing in it that depends on the page's address."""
    metadata: Metadata
    lead: str
    links: Links
    references: list[str]
    """Every link on the whole page, as written."""
    has_text: bool
    exact: bool = False
    refresh: str = ""
    """Where the document sends its reader instead, as written."""
    verdict: Verdict | None = None
    unmatched: tuple[str, ...] = ()
    """The names of the selector options that matched nothing."""
    navigation: Navigation | None = None


_CONTROLS = dict.fromkeys([*range(0x09), *range(0x0E, 0x1C), *range(0x7F, 0x85), *range(0x86, 0xA0), 0x200B, 0xFEFF])


def one_line(text: str) -> str:
    """Text with single spaces and no control characters."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(line.translate(_CONTROLS).split())


def split_keywords(text: str) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(map(one_line, text.split(",")))))


def shorten(line: str) -> str:
    """As many whole sentences as fit in a lead, or else as many words."""
    if len(line) <= LEAD_LENGTH:
        return line
    start = line[:LEAD_LENGTH]
    end = max(start.rfind(stop) for stop in (". ", "? ", "! ", "。"))
    if end >= LEAD_LENGTH // 5:
        return start[: end + 1]
    space = start.rfind(" ")
    return start[: space if space > LEAD_LENGTH // 2 else -1].rstrip(",;:") + "…"
