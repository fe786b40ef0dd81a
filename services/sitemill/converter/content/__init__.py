"""Chooses the part of a page that is its content: by the user's selector, a known generator, or general rules."""

from msgspec import Struct
from turbohtml import Document, Element

from sitemill.converter.content.measures import has_text, outermost
from sitemill.converter.generators import GENERATORS, Generator
from sitemill_shared.messages import ContentSettings

_SMALL_HEAD = 10_000


class Content(Struct, frozen=True):
    root: Element
    generator: Generator | None = None
    """The generator that made the page."""
    exact: bool = False
    """The bounds are a generator's container or the user's choice."""
    unmatched: tuple[str, ...] = ()
    """The names of the selector options that matched nothing."""


def choose_content(document: Document, declared_title: str, settings: ContentSettings) -> Content:
    """Finds the content and strips the chrome from it. When in doubt, it keeps."""
    body = document.select_one("body")
    if body is None:
        return Content(Element("body"))
    chosen, unmatched = _apply_selectors(document, body, settings)
    if settings.keep_boilerplate and not chosen:
        return Content(body, unmatched=unmatched)
    generator, containers = _recognise(document)
    if chosen:
        root = Element("div", children=chosen)
    elif generator:
        root = containers[0] if len(containers) == 1 else Element("div", children=outermost(containers))
        if generator.title and (title := body.select_one(generator.title)) and title not in (root, *root.ancestors):
            title.tag = "h1"
            root.insert(0, title)
    else:
        from sitemill.converter.content.general import by_general_rules  # a known generator's site does without

        return Content(by_general_rules(body, declared_title), unmatched=unmatched)
    if generator and generator.remove and not settings.keep_boilerplate:
        for part in chosen or [root]:
            part.remove(generator.remove)
    return Content(root, generator, True, unmatched)


def _apply_selectors(
    document: Document, body: Element, settings: ContentSettings
) -> tuple[list[Element], tuple[str, ...]]:
    """What the user chose, and the options that matched nothing. Both selectors see the page as it came."""
    if not (settings.content_selector or settings.remove_selector):
        return [], ()
    chosen = document.select(settings.content_selector) if settings.content_selector else []
    unwanted = document.select(settings.remove_selector) if settings.remove_selector else []
    for element in unwanted:
        if element in (body, document.root):
            body.clear()
        else:
            element.extract()
    chosen = [body if element == document.root else element for element in chosen]
    chosen = [element for element in outermost(chosen) if element == body or body in element.ancestors]
    if not any(map(has_text, chosen)):
        chosen = []
    found = {"content_selector": chosen, "remove_selector": unwanted}
    return chosen, tuple(name for name, matches in found.items() if getattr(settings, name) and not matches)


def _recognise(document: Document) -> tuple[Generator | None, list[Element]]:
    """The page's generator and its containers. Only a sign in the head costs a search, which one tag makes quick."""
    head = document.select_one("head")
    signs = head.encode() if head else b""
    if head and len(signs) > _SMALL_HEAD:  # inline styles and scripts
        signs = b"".join(tag.encode() for tag in head.select("meta, link, title, script[src]"))
    said = signs.lower().decode("latin-1")  # signs are ASCII, and only bytes change case quickly
    for generator in GENERATORS:
        if generator.sign in said and (found := document.select(generator.container)) and has_text(found[0]):
            return generator, found
    return None, []
