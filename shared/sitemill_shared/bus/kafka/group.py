"""Keeps a service in its consumer group, and starts it afresh whenever partitions move."""

import asyncio
from collections.abc import Callable, Collection
from functools import partial

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition

from sitemill_shared.board import Board
from sitemill_shared.bus import Bus, Service
from sitemill_shared.bus.kafka.broker import Broker, patiently, stop_client
from sitemill_shared.bus.kafka.offsets import Backlog, Offsets
from sitemill_shared.bus.kafka.outbox import KafkaOutbox
from sitemill_shared.bus.kafka.tenure import SESSION_SECONDS, Tenure
from sitemill_shared.limits import MIB
from sitemill_shared.logs import Log
from sitemill_shared.messages import Topic

_POLL_MS = 100


class Member(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self,
        broker: Broker,
        topic: Topic,
        outbox: KafkaOutbox,
        board: Board,
        new_service: Callable[[Bus], Service],
        log: Log,
    ) -> None:
        self._broker = broker
        self._topic = broker.prefix + topic
        self._group = f"{broker.prefix}sitemill-{topic}"
        self._new_tenure = partial(Tenure, outbox=outbox, board=board, new_service=new_service, log=log)
        self._log = log
        self._assigned: Collection[TopicPartition] = ()
        """Replaced, never changed, at each step of a rebalance."""
        self._tenure: tuple[Tenure, asyncio.Task[None]] | None = None

    async def run(self) -> None:
        """Consumes until it is cancelled, then drains and leaves the group. Raises if the service does."""
        await patiently(self._stay_in_group, self._log)

    @property
    def service(self) -> Service | None:
        """None while this member has no partitions."""
        return self._tenure[0].service if self._tenure else None

    def backlog(self) -> Backlog:
        return self._tenure[0].backlog() if self._tenure else Backlog()

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._assigned = list(assigned)

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._assigned = ()
        if self._tenure:
            (tenure, running), self._tenure = self._tenure, None
            try:
                await tenure.drain()
            finally:
                running.cancel()
            await asyncio.wait([running], timeout=2)  # its threads may be waiting for the store

    async def _stay_in_group(self) -> None:
        consumer = AIOKafkaConsumer(
            **self._broker.client_options(),
            group_id=self._group,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            session_timeout_ms=int(SESSION_SECONDS * 1000),
            heartbeat_interval_ms=500,
            rebalance_timeout_ms=20_000,
            request_timeout_ms=30_000,
            fetch_max_bytes=4 * MIB,
        )
        try:
            await consumer.start()
            consumer.subscribe([self._topic], listener=self)
            while True:
                await self._poll(consumer)
        finally:
            await self.on_partitions_revoked(())
            await stop_client(consumer)

    async def _poll(self, consumer: AIOKafkaConsumer) -> None:
        batches = await consumer.getmany(timeout_ms=_POLL_MS, max_records=500)
        if self._assigned and not self._tenure:
            await self._begin_tenure(consumer)
        if self._tenure:
            tenure, running = self._tenure
            if running.done():
                self._tenure = None
                running.result()
            await tenure.take(batches)

    async def _begin_tenure(self, consumer: AIOKafkaConsumer) -> None:
        assigned = self._assigned
        async with self._broker.admin() as admin:  # the consumer itself does not give a commit's note
            committed = await admin.list_consumer_group_offsets(self._group, partitions=list(assigned))
        offsets = {place: Offsets(commit.offset, commit.metadata or "") for place, commit in committed.items()}
        for place, first in (await consumer.beginning_offsets(list(assigned))).items():
            offsets[place].skip_to(first)
        ends = await consumer.end_offsets(list(assigned))
        if self._assigned is assigned:
            tenure = self._new_tenure(consumer, offsets, ends)
            self._tenure = tenure, asyncio.create_task(tenure.run())
            self._log.info("partitions assigned", partitions=sorted(tenure.partitions))
