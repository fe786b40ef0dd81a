"""Whether a service is alive, and whether it is ready."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager
from functools import partial

from sitemill_shared.bus import run_together
from sitemill_shared.bus.kafka.broker import Broker
from sitemill_shared.logs import Log
from sitemill_shared.metrics import BACKENDS, Metrics
from sitemill_shared.store import Store

STUCK_SECONDS = 30.0

_BEAT_SECONDS = 0.5
_PROBE_SECONDS = 3.0
_PROBE_TIMEOUT = 5.0
_PROBED_KEY = "cluster.json"
_MISSES = 2
"""One miss may be a stale connection, or one broker of several."""

_Probe = Callable[[], Awaitable[object]]
_Connect = Callable[[], AbstractAsyncContextManager[_Probe]]


class Health:
    """Lives on the event loop, and is asked from other threads, which can so report a loop that is stuck."""

    def __init__(self, metrics: Metrics, log: Log) -> None:
        self.started = False
        self.on_beat: Callable[[], None] = lambda: None
        """Copies what only the loop may read into gauges."""
        self._log = log
        self._stopping = False
        self._misses = dict.fromkeys(BACKENDS, _MISSES)
        self._backend_up = metrics.backend_up
        metrics.live.set_function(lambda: not self.why_not_live())
        metrics.ready.set_function(lambda: not self.why_not_ready())
        self._beat()

    def why_not_live(self) -> list[str]:
        silence = time.monotonic() - self._last_beat
        return [f"the event loop has not run for {silence:.0f} s"] if silence > STUCK_SECONDS else []

    def why_not_ready(self) -> list[str]:
        if self._stopping:
            return ["draining"]
        lost = [f"{backend} is unavailable" for backend, misses in self._misses.items() if misses >= _MISSES]
        return self.why_not_live() or lost or ([] if self.started else ["starting"])

    async def watch(self, broker: Broker, store: Store) -> None:
        """Probes the backends. Its cancellation is the start of the drain."""
        thread = ThreadPoolExecutor(1, "sitemill-probe")  # the service's own threads may all be busy
        ask_store: _Probe = partial(asyncio.get_running_loop().run_in_executor, thread, store.read, _PROBED_KEY)
        await run_together(
            self._await_stop(),
            self._follow("kafka", partial(_kafka_probe, broker)),
            self._follow("store", lambda: contextlib.nullcontext(ask_store)),
        )

    async def _await_stop(self) -> None:
        try:
            await asyncio.Future()
        finally:
            self._stopping = True

    async def _follow(self, backend: str, connect: _Connect) -> None:
        while not self._stopping:  # a Kafka client that is closing can swallow a cancellation
            try:
                await self._probe_until_it_fails(backend, connect)
            except Exception as error:
                self._note(backend, self._misses[backend] + 1)
                if self._misses[backend] == _MISSES:
                    self._log.warning("not ready", backend=backend, cause=str(error) or type(error).__name__)
                await asyncio.sleep(1)

    async def _probe_until_it_fails(self, backend: str, connect: _Connect) -> None:
        async with asyncio.timeout(_PROBE_TIMEOUT) as limit, connect() as probe:
            while True:
                await probe()
                self._note(backend, 0)
                limit.reschedule(asyncio.get_running_loop().time() + _PROBE_SECONDS + _PROBE_TIMEOUT)
                await asyncio.sleep(_PROBE_SECONDS)

    def _note(self, backend: str, misses: int) -> None:
        self._misses[backend] = misses
        self._backend_up[backend].set(misses < _MISSES)

    def _beat(self) -> None:
        self._last_beat = time.monotonic()
        asyncio.get_running_loop().call_later(_BEAT_SECONDS, self._beat)
        self.on_beat()


@contextlib.asynccontextmanager
async def _kafka_probe(broker: Broker) -> AsyncIterator[_Probe]:
    async with broker.admin() as admin:
        yield partial(admin.describe_topics, [])
