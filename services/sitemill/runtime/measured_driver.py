"""A fetcher's driver that reports each request to the metrics."""

import time

from sitemill.fetcher.service import Driver
from sitemill_shared.messages import Answered, Fetch, Fetched
from sitemill_shared.metrics import FetcherMetrics


class MeasuredDriver:
    def __init__(self, driver: Driver, metrics: FetcherMetrics) -> None:
        self._driver = driver
        self._metrics = metrics

    async def fetch(self, request: Fetch) -> Fetched | Answered:
        started = time.monotonic()
        with self._metrics.in_flight.track_inprogress():
            answer = await self._driver.fetch(request)
        self._metrics.answered(request, answer, time.monotonic() - started)
        return answer

    async def close(self) -> None:
        await self._driver.close()
