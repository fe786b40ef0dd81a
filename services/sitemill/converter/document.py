"""Turns one page's bytes into what they mean: a page, a redirect, or nothing but links."""

from dataclasses import dataclass
from urllib.parse import unquote

from sitemill.converter.draft import one_line
from sitemill.converter.html_source import read_html
from sitemill.converter.markdown_source import read_markdown
from sitemill.converter.render import render_title
from sitemill_shared import limits
from sitemill_shared.errors import ConversionError
from sitemill_shared.messages import ContentSettings, Media
from sitemill_shared.packing import pack_links
from sitemill_shared.pages import Page, pack_text
from sitemill_shared.tokens import estimate_tokens
from sitemill_shared.urls import FOLDER_ORIGIN, crawl_key, host_of, resolve, split_origin


@dataclass(frozen=True)
class Redirect:
    location: str


@dataclass(frozen=True)
class Empty:
    """A page with no text, such as a frameset. Its links still count."""

    links: bytes


def read_page(
    source: bytes | str, url: str, settings: ContentSettings, media: Media = Media.HTML, charset: str | None = None
) -> Page | Redirect | Empty:
    """Reads the page that was found at `url`, a crawl key."""
    draft = (read_markdown if media is Media.MARKDOWN else read_html)(source, url, settings, charset)
    for target in draft.links.keys([draft.refresh] if draft.refresh else []):
        if target != crawl_key(url):
            return Redirect(target)
    links = pack_links(draft.links.keys(draft.references))
    if not draft.has_text:
        return Empty(links)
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
    )


def convert_document(source: bytes | str, url: str | None, settings: ContentSettings) -> str:
    """One HTML document's Markdown. With no URL, links are resolved against `--origin`, or else stay as written."""
    if len(source) > limits.PAGE_BYTES:
        raise ConversionError(f"the document is over the limit of {limits.PAGE_BYTES // limits.MIB} MiB")
    if url is not None:
        address = crawl_key(resolve("about:blank", url) or "")
        if address is None:
            raise ConversionError("the page's address is not an http or https URL")
    else:
        address = f"{FOLDER_ORIGIN}/" if settings.origin else None
    try:
        markdown = read_html(source, address, settings, None).markdown
    except (ValueError, RecursionError, MemoryError) as error:
        raise ConversionError(f"the document could not be converted: {error!r}") from error
    if not markdown:
        raise ConversionError("the document has no content")
    return markdown


def _name_in(url: str) -> str:
    """A title for a page that has none: the last name in its path."""
    origin, rest = split_origin(url)
    names = [one_line(unquote(segment)).removesuffix(".md") for segment in rest.partition("?")[0].split("/")]
    stems = [name.removesuffix(".html").removesuffix(".htm").strip() for name in names]
    named = [stem for stem in stems if stem not in ("", "index")]
    return named[-1] if named else "Home" if origin == FOLDER_ORIGIN else host_of(url)
