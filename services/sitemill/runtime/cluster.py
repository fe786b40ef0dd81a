"""Runs one service in this process, over Kafka and S3."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from sitemill.runtime.health import Health
from sitemill.runtime.layout import settle_partitions
from sitemill.runtime.machine import usable_cores
from sitemill.runtime.metrics_port import open_metrics_port
from sitemill.runtime.settings import Settings
from sitemill_shared.board import StoredBoard
from sitemill_shared.bus import Bus, Service, run_together
from sitemill_shared.bus.kafka.broker import patiently
from sitemill_shared.bus.kafka.group import Member
from sitemill_shared.bus.kafka.outbox import KafkaOutbox
from sitemill_shared.errors import OutputError
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.logs import Log
from sitemill_shared.messages import JobSubmitted, Topic
from sitemill_shared.metrics import (
    ConsumerMetrics,
    DiscoveryMetrics,
    FetcherMetrics,
    Metrics,
    conversion_seconds,
    jobs_ended,
)
from sitemill_shared.options import Options
from sitemill_shared.store import check_writable
from sitemill_shared.store.s3 import S3Store

_STORE_THREADS = 32
_GATEWAY_PATIENCE = 3.0


@dataclass(frozen=True)
class _Parts:
    settings: Settings
    board: StoredBoard
    log: Log
    metrics: Metrics
    samplers: list[Callable[[Service | None], None]] = field(default_factory=list)
    """Each sets gauges from the running service. There is none while the replica has no partitions."""

    def hook_caller(self) -> HookCaller | None:
        hooks = self.settings.hooks()
        return HookCaller(hooks, self.log) if hooks else None


_NewService = Callable[[Bus], Service]


def _discovery(parts: _Parts) -> _NewService:
    from sitemill.aggregator.ownership import check_output
    from sitemill.aggregator.plan import pending_job
    from sitemill.discovery.service import Discovery

    def check(submitted: JobSubmitted) -> None:
        site = parts.board.site_of(submitted.job)
        check_writable(site.state)
        check_writable(site.output)
        if not pending_job(site.state):  # a half-published output cannot be judged
            check_output(site, Options.from_mapping(submitted.options))

    caller, metrics = parts.hook_caller(), DiscoveryMetrics(parts.metrics)
    parts.samplers.append(lambda now: metrics.show(now.all_progress() if isinstance(now, Discovery) else []))
    return lambda bus: Discovery(bus, parts.board, parts.log, check, caller=caller, metrics=metrics)


def _fetcher(parts: _Parts) -> _NewService:
    from sitemill.fetcher.service import Fetcher
    from sitemill.runtime.drivers import cluster_driver
    from sitemill.runtime.measured_driver import MeasuredDriver

    new_driver, metrics = cluster_driver(parts.settings), FetcherMetrics(parts.metrics)
    return lambda bus: Fetcher(bus, MeasuredDriver(new_driver(), metrics), metrics.held.inc)


def _converter(parts: _Parts) -> _NewService:
    from sitemill.runtime.hooked import converter_for
    from sitemill.runtime.measured_pool import MeasuredPool

    size = parts.settings.workers() or min(usable_cores(), 4)  # one Kafka consumer cannot feed more
    caller, seconds = parts.hook_caller(), conversion_seconds(parts.metrics)
    return lambda bus: converter_for(bus, MeasuredPool(size, seconds.observe), parts.log, caller)


def _aggregator(parts: _Parts) -> _NewService:
    from sitemill.aggregator.service import Aggregator
    from sitemill_shared.summary import JobResult

    ended = jobs_ended(parts.metrics)

    def note_result(result: JobResult) -> None:
        ended[result.ending].inc()
        parts.log.info("job ended", job=result.job.id, site=result.job.name, ending=result.ending, cause=result.error)

    caller = parts.hook_caller()
    return lambda bus: Aggregator(bus, parts.board, parts.log, on_result=note_result, caller=caller)


_CONSUMERS = {
    "discovery": (Topic.FRONTIER, _discovery),
    "fetcher": (Topic.FETCH, _fetcher),
    "converter": (Topic.FETCHED, _converter),
    "aggregator": (Topic.PAGES, _aggregator),
}


async def serve(name: str, settings: Settings, log: Log, address: tuple[str, int]) -> None:
    """Checks the settings, waits for the backends, and serves until it is cancelled; then it drains."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_STORE_THREADS))
    metrics = Metrics(name)
    health = Health(metrics, log)
    metrics_port = open_metrics_port(*settings.metrics_address(), health, metrics.registry)
    broker = settings.broker()
    patience = _GATEWAY_PATIENCE if name == "gateway" else math.inf
    store = S3Store.from_url(settings.store_url(), patience=patience, log=log)
    board = StoredBoard(store)
    work: Callable[[KafkaOutbox], Coroutine[Any, Any, None]]
    if name == "gateway":
        from sitemill.converter.selectors import check_selectors
        from sitemill.gateway.service import Gateway

        token, seal = settings.token(), settings.seal()

        def work(outbox: KafkaOutbox) -> Coroutine[Any, Any, None]:
            return Gateway(outbox, board, token, seal, check_selectors, log).serve(*address)
    else:
        topic, prepare = _CONSUMERS[name]
        parts = _Parts(settings, board, log, metrics)
        new_service, consumer = prepare(parts), ConsumerMetrics(metrics)

        def work(outbox: KafkaOutbox) -> Coroutine[Any, Any, None]:
            member = Member(broker, topic, outbox, board, new_service, log)

            def sample() -> None:
                consumer.show(member.backlog())
                for sampler in parts.samplers:
                    sampler(member.service)

            health.on_beat = sample
            return member.run()

    async def start_and_work() -> None:
        actual = await patiently(broker.create_topics, log)
        partitions = await patiently(
            lambda: asyncio.to_thread(settle_partitions, store, actual, log), log, "the store", (OutputError,)
        )
        outbox = KafkaOutbox(broker, partitions, board, log, metrics.sent)
        working = work(outbox)
        health.started = True
        await outbox.beside(working)

    log.info("starting")
    log.info("health and metrics", port=metrics_port)
    await run_together(health.watch(broker, store.with_patience(0)), start_and_work())
