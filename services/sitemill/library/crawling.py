"""`sitemill.crawl` and `sitemill.acrawl`."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from sitemill.library.blocking import run_blocking
from sitemill.library.keywords import Keywords, takes
from sitemill.library.report import Report, read_report
from sitemill.runtime.local import crawl_locally
from sitemill_shared.hooks import HookError

if TYPE_CHECKING:
    from sitemill.runtime.engine import PageReader

T = TypeVar("T")


@takes(Keywords)
def crawl(keywords: Keywords) -> Report:
    """Crawls a URL, a list of URLs or a folder, writes the artifacts, and returns the report.

    The keywords are the command's options with underscores (`max_pages=100`), `on_progress`, `logger` and the hooks.
    With `artifacts=[]` nothing is written. A page that fails is in the report's `failures`, and raises nothing.

    Raises `OptionError` for a bad option, `CrawlError` if the site gives no page, and `OutputError` if the output
    cannot or must not be written. What a hook raises stops the crawl, and is raised as it is.
    """
    return hooks_own_error(lambda: run_blocking(crawl_report(keywords)))


@takes(Keywords)
async def acrawl(keywords: Keywords) -> Report:
    """The same as `crawl`, on the caller's event loop. Cancelling it stops the crawl."""
    try:
        return await crawl_report(keywords)
    except HookError as error:
        raised = error.__cause__ or error
    raise raised


def hooks_own_error(finish: Callable[[], T]) -> T:
    """Calls `finish`. If a hook has stopped the crawl, its own exception comes out, with nothing chained to it."""
    try:
        return finish()
    except HookError as error:
        raised = error.__cause__ or error
    raise raised


async def crawl_report(keywords: Keywords, reader: "PageReader | None" = None) -> Report:
    if keywords.sites:
        from sitemill.library.many import crawl_list

        return await crawl_list(keywords)
    ended = await crawl_locally(
        keywords, log=keywords.log, on_progress=keywords.on_progress, reader=reader, hooks=keywords.hooks
    )
    return await asyncio.to_thread(read_report, ended)
