"""The converter service: hands each fetched body to a worker, and sends on what it came to."""

import asyncio
from collections.abc import Callable
from functools import partial

from sitemill.converter.pool import WorkerPool
from sitemill.converter.wire import Reply, Task
from sitemill_shared import limits
from sitemill_shared.bus import Bus, Delivery, Service
from sitemill_shared.logs import Log
from sitemill_shared.messages import Fetched, Kind, PageConverted, Result, Topic

_SITEMAP_SECONDS = 6 * limits.CONVERSION_SECONDS  # the largest sitemap allowed holds a million URLs


class Converter(Service):
    """Answers every `Fetched` exactly once. It keeps no state, so a body that comes twice gives the same answer."""

    topic = Topic.FETCHED

    def __init__(self, bus: Bus, pool: WorkerPool, log: Log) -> None:
        self._bus = bus
        self._pool = pool
        self._log = log
        self._unanswered = 0

    def handle(self, delivery: Delivery) -> None:
        fetched = delivery.message
        assert isinstance(fetched, Fetched)
        self._convert(fetched, delivery)
        self._unanswered += 1

    def _convert(self, fetched: Fetched, delivery: Delivery) -> None:
        self._submit(fetched, partial(self._answer, fetched, delivery))

    def _submit(self, fetched: Fetched, on_reply: Callable[[Reply], None]) -> None:
        request = fetched.request
        seconds = _SITEMAP_SECONDS if request.kind is Kind.SITEMAP else limits.CONVERSION_SECONDS
        task = Task(request.url, request.kind, fetched.media, fetched.charset, request.content, seconds)
        self._pool.submit(task, fetched.body, on_reply)

    async def run(self) -> None:
        try:
            await self._pool.serve()
        finally:
            self._pool.close()

    async def drain(self) -> None:
        while self._unanswered:
            await asyncio.sleep(0.02)

    def _answer(self, fetched: Fetched, delivery: Delivery, reply: Reply) -> None:
        answered = fetched.answer(
            reply.result,
            reason=reply.reason,
            detail=reply.detail,
            location=reply.location,
            digest=reply.digest,
            links=reply.links,
            sitemaps=reply.sitemaps,
        )
        if reply.record:
            self._bus.send(PageConverted(fetched.job, reply.digest, reply.record), answered)
        else:
            if reply.result is Result.FAILED:
                self._log.debug("not converted", job=fetched.job.id, url=fetched.request.url, detail=reply.detail)
            self._bus.send(answered)
        self._finish(delivery)

    def _finish(self, delivery: Delivery) -> None:
        self._unanswered -= 1
        delivery.done()
