"""Crawls the sites of a list side by side, each into a folder of its own."""

import functools
from collections.abc import Callable, Mapping

from sitemill.aggregator.overview import check_overview, write_overview
from sitemill.fetcher.sockets import open_file_limit
from sitemill.runtime.engine import LocalCrawl
from sitemill.runtime.local import running_engine
from sitemill.runtime.machine import allow_many_sockets
from sitemill.runtime.workspace import Workspace
from sitemill_shared.bus import run_together
from sitemill_shared.errors import CrawlError, OutputError
from sitemill_shared.hooks import NO_HOOKS, Hooks
from sitemill_shared.logs import Log
from sitemill_shared.options import Options
from sitemill_shared.progress import Progress

SITES_AT_ONCE = 200
_FILES_BESIDE_SOCKETS = 12

SiteOutcome = LocalCrawl | CrawlError | OutputError


async def crawl_sites(
    options: Options,
    sites: Mapping[str, Options],
    log: Log,
    on_progress: Callable[[str, Progress], None] | None = None,
    on_end: Callable[[str, SiteOutcome], None] = lambda name, outcome: None,
    hooks: Hooks = NO_HOOKS,
) -> dict[str, SiteOutcome]:
    """Each site's outcome, in the list's order. One site's failure stops no other."""
    allow_many_sockets()
    room = max(open_file_limit() // (options.concurrency + _FILES_BESIDE_SOCKETS), 1)
    top, waiting = Workspace(options, log), iter(sites.items())
    outcomes: dict[str, SiteOutcome] = {}

    async def crawl_in_turn() -> None:
        for name, site in waiting:
            try:
                report = functools.partial(on_progress, name) if on_progress else None
                outcomes[name] = await engine.crawl(site, name, top.below(name), report)
            except (CrawlError, OutputError) as error:
                if engine.stopped:
                    raise
                outcomes[name] = error
            on_end(name, outcomes[name])

    async with top.opened_in_thread():
        await top.in_thread(lambda: check_overview(top.site.output, options))
        async with running_engine(options, log, hooks) as engine:
            await run_together(*(crawl_in_turn() for _ in range(min(SITES_AT_ONCE, room, len(sites)))))
        await top.in_thread(lambda: write_overview(top.site.output, sites, options))
    return {name: outcomes[name] for name in sites}
