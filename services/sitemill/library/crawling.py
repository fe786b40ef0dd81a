"""`sitemill.crawl` and `sitemill.acrawl`."""

import asyncio

from sitemill.library.blocking import run_blocking
from sitemill.library.keywords import Keywords, takes
from sitemill.library.report import Report, read_report
from sitemill.runtime.local import crawl_locally


@takes(Keywords)
def crawl(keywords: Keywords) -> Report:
    """Crawls a URL, a list of URLs or a folder, writes the artifacts, and returns the report.

    The keywords are the command's options with underscores (`max_pages=100`), and `on_progress` and `logger`.
    With `artifacts=[]` nothing is written. A page that fails is in the report's `failures`, and raises nothing.

    Raises `OptionError` for a bad option, `CrawlError` if the site gives no page, and `OutputError` if the output
    cannot or must not be written.
    """
    return run_blocking(_crawl(keywords))


@takes(Keywords)
async def acrawl(keywords: Keywords) -> Report:
    """The same as `crawl`, on the caller's event loop. Cancelling it stops the crawl."""
    return await _crawl(keywords)


async def _crawl(keywords: Keywords) -> Report:
    if keywords.sites:
        from sitemill.library.many import crawl_list

        return await crawl_list(keywords)
    ended = await crawl_locally(keywords, log=keywords.log, on_progress=keywords.on_progress)
    return await asyncio.to_thread(read_report, ended)
