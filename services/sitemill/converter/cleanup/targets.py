"""Rules for links and images: where they lead, and which are only interface."""

import re
from collections.abc import Iterator

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import ANY_HEADING, HEADINGS, Tree, is_blank
from sitemill.converter.draft import one_line

_PERMALINK_MARKS = frozenset(("", "¶", "#", "§", "🔗", "\u200b", "⚓", "⚓︎", "\uf0c1", "∞"))
_PERMALINKS = ".headerlink, .header-anchor, .hash-link, .anchor, .anchor-link, .permalink, .sl-anchor-link"
_SWITCH = re.compile(r"\[[-+−–]\]|[×✕]")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "nitro-lazy-src")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,|\s+(?:(\d+(?:\.\d+)?)[wx])?[^,]*|$)")


def resolve_images(tree: Tree) -> None:
    """Takes a lazy image's real source. One that has no address to show leaves its description."""
    style = tree.settings.images
    for image in tree.tagged("img"):
        if not image.parent:
            continue
        description = one_line(image.attr("alt") or "")
        if image.matches(".emoji, .wp-smiley, .twemoji") or style == "alt":
            image.replace_with(Text(description))
        elif style == "none" or (image.attr("width") in ("0", "1") and not image.attr("data-src")):
            image.extract()
        elif address := next(filter(None, map(tree.links.written, filter(None, _sources(image)))), None):
            image.replace_with(Element("img", {"src": address, "alt": description}))
        else:
            image.replace_with(Text(f"(image: {description})" if description else ""))


def _sources(image: Element) -> Iterator[str | None]:
    """The likeliest first: a lazy image's `src` is a placeholder."""
    yield from (source for name in _LAZY_SOURCES if (source := image.attr(name)) not in ("true", "false", "1"))
    yield from (_largest(image.attr(name)) for name in _LAZY_SETS)
    yield (image.attr("src") or "").strip()
    picture = image.closest("picture")
    for holder in (image, *(picture.select("source") if picture else ())):
        yield from (_largest(holder.attr(name)) for name in (*_LAZY_SETS, "srcset"))


def _largest(candidates: str | None) -> str | None:
    found = _CANDIDATE.findall(candidates or "")
    return str(max(found, key=lambda candidate: float(candidate[1] or 1))[0]) if found else None


def resolve_links(tree: Tree) -> None:
    """Makes links absolute. Permalinks and empty links go, and one that leads nowhere leaves its text."""
    written = tree.links.written
    keeps_targets = tree.settings.links != "text"
    for heading in tree.tagged(*HEADINGS):
        for link in heading.select("a[href^='#']"):
            if link.matches(_PERMALINKS) and one_line(link.text) != one_line(heading.text):
                link.extract()
            elif link.text.strip() not in _PERMALINK_MARKS:
                link.tag = "span"
    addresses: dict[str, str | None] = {}
    for link in tree.root.select("a[href]"):
        reference = link.attr("href") or ""
        text = link.text.strip()
        if text in _PERMALINK_MARKS and (not text or "#" in reference) and not link.select_one("img"):
            link.replace_with(Text(" " if link.text.isspace() else ""))
            continue
        if (address := addresses.get(reference)) is None:
            address = addresses[reference] = written(reference)
        if address is None or reference == "#":
            if _SWITCH.fullmatch(text):
                link.extract()
            link.tag = "span"
        elif keeps_targets:
            attributes = link.attrs
            attributes.clear()
            attributes["href"] = address
        else:
            link.tag = "span"


def move_links_into_cards(tree: Tree) -> None:
    """A link cannot hold blocks in Markdown, so a card's link goes on its heading, or else after it."""
    for block in tree.tagged(*HEADINGS, "pre", "table", "ul", "ol", "blockquote"):
        if card := block.closest("a[href]"):
            heading = card.select_one(ANY_HEADING) or card.select_one("p, li")
            link = Element("a", {"href": card.attr("href")})
            if heading and not is_blank(heading):
                heading.wrap_children(link)
            else:
                link.text = card.attr("href") or ""
                card.append(link)
            card.tag = "div"
