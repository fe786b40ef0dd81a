"""The converter service with `on_html` and `on_page` around each page, in this process and not in a worker."""

import asyncio
import contextlib
import dataclasses

from msgspec.structs import replace
from turbohtml.detect import detect

from sitemill.converter.draft import one_line
from sitemill.converter.pool import WorkerPool
from sitemill.converter.render import render_title
from sitemill.converter.service import Converter
from sitemill.converter.wire import Reply
from sitemill_shared.bus import Bus, Delivery
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.hooks import HookError, HtmlEvent, PageEvent, PageMetadata, hook_url
from sitemill_shared.logs import Log
from sitemill_shared.messages import CrawlCancelled, Fetched, Kind, Media
from sitemill_shared.packing import pack_links, unpack_links
from sitemill_shared.pages import Page, decode_page, encode_page, pack_text
from sitemill_shared.reasons import Ending
from sitemill_shared.tokens import estimate_tokens
from sitemill_shared.urls import FOLDER_ORIGIN, crawl_key, public_links, resolve, split_origin


class HookedConverter(Converter):
    """A hook that fails ends its job: the aggregator is told, and discovery gets no answer."""

    def __init__(self, bus: Bus, pool: WorkerPool, log: Log, caller: HookCaller) -> None:
        super().__init__(bus, pool, log)
        self._caller = caller
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        try:
            await super().run()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _convert(self, fetched: Fetched, delivery: Delivery) -> None:
        if fetched.request.kind is Kind.PAGE:
            task = asyncio.create_task(self._see_through(fetched, delivery))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        else:
            super()._convert(fetched, delivery)

    async def _see_through(self, fetched: Fetched, delivery: Delivery) -> None:
        try:
            self._answer(fetched, delivery, await self._read(fetched))
        except HookError as error:
            self._bus.send(CrawlCancelled(fetched.job, str(error), Ending.FAILED))
            self._finish(delivery)
        except Exception as error:
            self._unanswered -= 1
            delivery.crashed(error)

    async def _read(self, fetched: Fetched) -> Reply:
        key, given_origin, hooks = fetched.request.url, fetched.request.content.origin, self._caller.hooks
        url, own_origin = hook_url(key, given_origin), split_origin(key)[0]
        origin = given_origin or own_origin.removeprefix(FOLDER_ORIGIN)
        if hooks.on_html and fetched.media is Media.HTML:
            html = _html_of(fetched)
            await self._caller.call("on_html", before := HtmlEvent(url, origin, html), url)
            if before.html != html:
                fetched = replace(fetched, body=before.html.encode(errors="replace"), charset="utf-8")
            del html, before  # only bytes wait for a worker
        converted: asyncio.Future[Reply] = asyncio.Future()
        self._submit(fetched, lambda reply: None if converted.done() else converted.set_result(reply))
        reply = await converted
        if not (hooks.on_page and reply.record):
            return reply

        page = decode_page(reply.record)
        keys = unpack_links(page.links)
        links = public_links(keys, key, given_origin) if own_origin == FOLDER_ORIGIN else keys
        shown = PageMetadata(page.title, page.description or page.lead, list(page.keywords), page.author, list(links))
        metadata = dataclasses.replace(shown, keywords=list(shown.keywords), links=list(links))
        event = PageEvent(url, origin, _html_of(fetched) if fetched.media is Media.HTML else "", page.title, metadata)
        await self._caller.call("on_page", event, url)
        if event.title == page.title and event.metadata == shown:
            return reply
        if not all(isinstance(each, str) for each in (*event.metadata.keywords, *event.metadata.links)):
            raise self._caller.fault("on_page", url, "left something other than a str among the keywords or links.")
        page = _amended(page, event, shown, dict(zip(links, keys, strict=True)), fetched.request.content.routes)
        digest, record = encode_page(page)
        return replace(reply, digest=digest, record=record, links=page.links)


def _html_of(fetched: Fetched) -> str:
    """Decoded as a browser would: by the byte-order mark, the header's label, and then the bytes themselves."""
    found = detect(fetched.body[:3] if fetched.charset else fetched.body)
    if fetched.charset and not found.bom:
        with contextlib.suppress(LookupError):
            return fetched.body.decode(f"whatwg-{fetched.charset}")
        found = detect(fetched.body)
    return fetched.body.decode(found.codec or "utf-8").removeprefix("\ufeff")


def _amended(page: Page, event: PageEvent, shown: PageMetadata, keys: dict[str, str], routes: bool) -> Page:
    """`keys` has the crawl key of each link that the hook was shown."""
    metadata = event.metadata
    links = (keys.get(link) or crawl_key(resolve(page.url, link) or "", routes) for link in metadata.links)
    page = replace(
        page,
        author=_line(metadata.author),
        keywords=tuple(map(_line, metadata.keywords)),
        links=pack_links(dict.fromkeys(filter(None, links))),
    )
    if metadata.description != shown.description:
        page = replace(page, description=_line(metadata.description), described_by_hook=True)
    title = _line(metadata.title if event.title == page.title else event.title)
    return _retitled(page, title) if title and title != page.title else page


def _retitled(page: Page, title: str) -> Page:
    """The H1 and the page's own entry in its menu follow the title."""
    markdown, navigation = page.markdown, page.navigation
    below = markdown.partition("\n")[2] if markdown.startswith("# ") else f"\n{markdown}"
    markdown = f"{render_title(title)}\n{below}"
    if navigation and navigation.trail:
        *above, own = navigation.trail
        navigation = replace(navigation, trail=(*above, replace(own, label=title)))
    body, tokens = pack_text(markdown), estimate_tokens(markdown)
    return replace(page, title=title, titled_by_hook=True, body=body, tokens=tokens, navigation=navigation)


def _line(text: str) -> str:
    return one_line(text.encode(errors="replace").decode())
