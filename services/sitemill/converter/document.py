"""Turns one page's bytes into what they mean: a page, a redirect, or something that is not content."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct

from sitemill.converter.draft import Draft, Verdict, one_line, shorten
from sitemill.converter.html_source import read_html
from sitemill.converter.render import render_title
from sitemill.converter.selectors import check_selectors
from sitemill_shared import limits
from sitemill_shared.errors import ConversionError
from sitemill_shared.messages import ContentSettings, Media, Result
from sitemill_shared.packing import pack_links
from sitemill_shared.pages import Page, pack_text
from sitemill_shared.reasons import Reason
from sitemill_shared.tokens import estimate_tokens
from sitemill_shared.urls import FOLDER_ORIGIN, crawl_key, host_of, resolve, route_of, split_origin

_RESULTS = {
    Reason.EMPTY: Result.SKIPPED,
    Reason.SEARCH_FORM: Result.SKIPPED,
    Reason.SOFT_404: Result.MISSING,
    Reason.CHALLENGE: Result.FAILED,
    Reason.NEEDS_SCRIPTS: Result.FAILED,
}
_ERROR_PAGES = (Reason.SOFT_404, Reason.CHALLENGE)
"""These answer for any address, so following their relative links would never end."""
_SCRIPT = re.compile(rb"<script", re.IGNORECASE)
_ANCHOR_LIKE_ROUTE = re.compile(rb"""\s(?:id|name)=["']?(!?/[^"'\s>]*)""")


class Redirect(Struct, frozen=True):
    location: str


class NotContent(Struct, frozen=True):
    """A page that is reported and not saved."""

    result: Result
    reason: Reason
    detail: str
    links: bytes


def read_page(
    source: bytes | str, url: str, settings: ContentSettings, media: Media = Media.HTML, charset: str | None = None
) -> Page | Redirect | NotContent:
    """Reads the page that was found at `url`, a crawl key."""
    if media is Media.MARKDOWN:
        from sitemill.converter.markdown_source import read_markdown  # few sites answer in Markdown

        draft = read_markdown(source, url, settings, charset)
    else:
        draft = read_html(source, url, settings, charset)
    key_of = draft.links.route if settings.routes else draft.links.key
    if draft.refresh and (target := key_of(draft.refresh)) and target != crawl_key(url, settings.routes):
        return Redirect(target)
    keys = draft.links.keys(draft.references)
    links = pack_links(dict.fromkeys([*keys, *_routes(draft, source, url)]) if settings.routes else keys)
    if verdict := draft.verdict or (None if draft.has_text else Verdict(Reason.EMPTY)):
        reason = verdict.reason
        return NotContent(_RESULTS[reason], reason, shorten(verdict.detail), b"" if reason in _ERROR_PAGES else links)
    metadata = draft.metadata
    title = metadata.title or _name_in(url)
    markdown = draft.markdown if metadata.title else f"{render_title(title)}\n\n{draft.markdown}"
    return Page(
        url=url,
        title=title,
        body=pack_text(markdown),
        fingerprint=draft.links.fingerprint(metadata.title + draft.text),
        tokens=estimate_tokens(markdown),
        description=metadata.description,
        lead=draft.lead,
        author=metadata.author,
        keywords=metadata.keywords,
        language=metadata.language,
        site_name=metadata.site_name,
        links=links,
        exact=draft.exact,
        unmatched=draft.unmatched,
        navigation=draft.navigation,
    )


def _routes(draft: Draft, source: bytes | str, url: str) -> Iterator[str]:
    """The hash routes that a page links to. Its own `#/x` is a mere anchor without a script, or if `/x` is an id."""
    routes = [reference for reference in dict.fromkeys(draft.references) if route_of(reference)]
    if not routes:
        return
    markup = source.encode(errors="replace") if isinstance(source, str) else source
    scripted = "#" in url or _SCRIPT.search(markup)
    anchors = {unquote(name.decode(errors="replace")) for name in _ANCHOR_LIKE_ROUTE.findall(markup)}
    for reference in routes:
        is_anchor = reference.startswith("#") and (not scripted or unquote(reference[1:]) in anchors)
        if not is_anchor and (key := draft.links.route(reference)):
            yield key


def convert_document(source: bytes | str, url: str | None, settings: ContentSettings) -> str:
    """One HTML document's Markdown. With no URL, links are resolved against `--origin`, or else stay as written."""
    check_selectors(settings)
    if len(source) > limits.PAGE_BYTES:
        raise ConversionError(f"the document is over the limit of {limits.PAGE_BYTES // limits.MIB} MiB")
    if url is not None:
        address = crawl_key(resolve("about:blank", url) or "")
        if address is None:
            raise ConversionError("the page's address is not an http or https URL")
    else:
        address = f"{FOLDER_ORIGIN}/" if settings.origin else None
    try:
        draft = read_html(source, address, settings, None)
    except (ValueError, RecursionError, MemoryError) as error:
        raise ConversionError(f"the document could not be converted: {error!r}") from error
    for name in draft.unmatched:
        _warn(f"--{name.replace('_', '-')} {getattr(settings, name)!r} matched nothing, and was left aside")
    if draft.verdict and _RESULTS[reason := draft.verdict.reason] is Result.FAILED:
        raise ConversionError(f"the document has no content: a crawl would report it as {reason.meaning}")
    if draft.verdict:
        _warn(f"a crawl would leave this page out as one {draft.verdict.reason.meaning}")
    if not draft.markdown:
        raise ConversionError("the document has no content")
    return draft.markdown


def _warn(message: str) -> None:
    """Reaches standard error, unless the program has set up logging of its own."""
    import logging  # no worker needs it

    logging.getLogger("sitemill").warning("sitemill: %s", message)


def _name_in(url: str) -> str:
    """A title for a page that has none: the last name in its path."""
    origin, rest = split_origin(url)
    names = [one_line(unquote(segment)).removesuffix(".md") for segment in rest.partition("?")[0].split("/")]
    stems = [name.removesuffix(".html").removesuffix(".htm").strip() for name in names]
    named = [stem for stem in stems if stem not in ("", "index")]
    return named[-1] if named else "Home" if origin == FOLDER_ORIGIN else host_of(url)
