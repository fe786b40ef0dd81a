"""Starts a crawl on this machine: the workers first, so that they load while the rest is imported."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from sitemill.converter.pool import WorkerPool
from sitemill.runtime.machine import usable_cores
from sitemill_shared.errors import OptionError
from sitemill_shared.hooks import NO_HOOKS, Hooks
from sitemill_shared.logs import Log
from sitemill_shared.options import Options

if TYPE_CHECKING:
    from sitemill.runtime.engine import Engine, LocalCrawl, OnProgress, PageReader

_MOST_WORKERS = 6  # one event loop cannot feed more
_SILENT = Log()


@contextlib.asynccontextmanager
async def running_engine(
    options: Options, log: Log, hooks: Hooks, reader: "PageReader | None" = None
) -> AsyncIterator["Engine"]:
    with contextlib.closing(WorkerPool(_worker_count(options), renderer=options.renderer_class)) as pool:
        pool.start()

        def load() -> "Engine":
            from sitemill.converter.selectors import check_selectors
            from sitemill.runtime.engine import Engine

            check_selectors(options)
            return Engine(options, pool, log, hooks, reader)

        async with await asyncio.to_thread(load) as engine:  # the imports would hold up the caller's loop
            yield engine


async def crawl_locally(
    options: Options,
    *,
    log: Log = _SILENT,
    on_progress: "OnProgress | None" = None,
    reader: "PageReader | None" = None,
    hooks: Hooks = NO_HOOKS,
) -> "LocalCrawl":
    """Crawls one site and publishes it, or raises a `SitemillError` that says why not."""
    if not options.starts:
        raise OptionError("urls", "give at least one URL, glob or folder")
    async with running_engine(options, log, hooks, reader) as engine:
        from sitemill.runtime.workspace import Workspace
        from sitemill_shared.jobs import default_name

        return await engine.crawl(options, default_name(options), Workspace(options, log), on_progress)


def _worker_count(options: Options) -> int:
    pages = len(options.starts) if options.max_depth == 0 and not options.folder else options.max_pages
    return min(usable_cores(), _MOST_WORKERS, pages if pages and not options.sites else _MOST_WORKERS)
