"""One service's time with one set of partitions: it hands records over, and commits what is finished."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from sitemill_shared.board import Board
from sitemill_shared.bus import Bus, Delivery, Service, run_together
from sitemill_shared.bus.kafka import records
from sitemill_shared.bus.kafka.broker import TROUBLE
from sitemill_shared.bus.kafka.offsets import Backlog, Offsets
from sitemill_shared.bus.kafka.outbox import KafkaOutbox
from sitemill_shared.errors import OutputError
from sitemill_shared.limits import MIB
from sitemill_shared.logs import Log
from sitemill_shared.messages import Message

SESSION_SECONDS = 10.0
"""A member that is silent for this long loses its partitions. A commit proves ownership for half of it."""
TRIES = 3

_COMMIT_SECONDS = 0.2
_IDLE_COMMIT_SECONDS = 1.0
_ENDS_SECONDS = 3.0
_HELD_BYTES = 96 * MIB
_DRAIN_SECONDS = 4.0


class Tenure:
    """The `Bus` that a service sees."""

    durable = True

    def __init__(
        self,
        consumer: AIOKafkaConsumer,
        offsets: Mapping[TopicPartition, Offsets],
        ends: Mapping[TopicPartition, int],
        outbox: KafkaOutbox,
        board: Board,
        new_service: Callable[[Bus], Service],
        log: Log,
    ) -> None:
        self.partitions = frozenset(place.partition for place in offsets)
        self.taken_over = time.monotonic()
        self.send = outbox.send
        self.flush = outbox.flush
        self._consumer = consumer
        self._offsets = offsets
        self._outbox = outbox
        self._board = board
        self._log = log
        self._ends = ends
        self._behind = {place: end for place, end in ends.items() if offsets[place].commit()[0] < end}
        self._caught_up = asyncio.Event()
        self._too_new: set[TopicPartition] = set()
        self._held_bytes = 0
        self._committed: dict[TopicPartition, tuple[int, str]] = {}
        self._committing = asyncio.Lock()
        self._proved = -math.inf
        self._ending = False
        self.service = new_service(self)

    def is_owner(self) -> bool:
        return time.monotonic() < self._proved + SESSION_SECONDS / 2

    async def confirm(self) -> None:
        while not await self._commit():
            await asyncio.sleep(_COMMIT_SECONDS)

    async def caught_up(self) -> None:
        await self._caught_up.wait()

    def backlog(self) -> Backlog:
        unread = sum(max(self._ends[place] - offsets.next, 0) for place, offsets in self._offsets.items())
        unfinished = sum(len(offsets.unfinished) for offsets in self._offsets.values())
        return Backlog(len(self._offsets), len(self._too_new), unread, unfinished)

    async def run(self) -> None:
        try:
            await run_together(self.service.run(), self._commit_regularly(), self._follow_ends())
        finally:
            self._ending, self._offsets, self._proved = True, {}, -math.inf

    async def drain(self) -> None:
        """Does what it can in a few seconds. All the rest is repeated by the next owner."""
        self._ending = True
        for step in (self.service.drain, self._commit):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    await step()

    async def take(self, batches: Mapping[TopicPartition, Sequence[ConsumerRecord]]) -> None:
        """Hands over what one poll brought, and tells the consumer whether to bring more."""
        for place, batch in batches.items():
            for record in batch:
                if not self._ending and place not in self._too_new and self._offsets[place].begin(record.offset):
                    await self._open(place, record)
            if batch[-1].offset + 1 >= self._behind.get(place, 0):
                self._behind.pop(place, None)
        if self._ending:
            return
        full = self._held_bytes > _HELD_BYTES
        self._consumer.pause(*(self._offsets if full else self._too_new))
        if not full:
            self._consumer.resume(*(self._consumer.paused() - self._too_new))
        if full or self._too_new.issuperset(self._behind):
            self._caught_up.set()

    async def _open(self, place: TopicPartition, record: ConsumerRecord) -> None:
        offsets = self._offsets[place]
        value: bytes | None = record.value or b""
        try:
            if records.is_stored(record.headers):
                value = await asyncio.to_thread(records.get_from_store, value or b"", self._board)
            if value is None:
                offsets.finish(record.offset)
                return
            message, size = records.decode(value)
            if message.topic != self.service.topic:
                raise ValueError(f"it belongs on the topic {message.topic}")
        except records.NewerFormatError as newer:
            self._too_new.add(place)
            self._log.error("partition paused for a newer sitemill", partition=place.partition, format=newer.args[0])
        except (ValueError, OutputError) as error:
            self._set_aside(record, f"it cannot be read: {error}")
            offsets.finish(record.offset)
        else:
            self._held_bytes += size
            self._deliver(message, record, partial(self._finish, offsets, record.offset, size), 1)

    def _finish(self, offsets: Offsets, offset: int, size: int) -> None:
        self._held_bytes -= size
        offsets.finish(offset)

    def _deliver(self, message: Message, record: ConsumerRecord, done: Callable[[], None], attempt: int) -> None:
        def crashed(error: Exception) -> None:
            self._log.error("handler crashed", job=message.job.id, attempt=attempt, exc_info=error)
            if attempt < TRIES:
                asyncio.get_running_loop().call_later(0.1, self._deliver, message, record, done, attempt + 1)
            else:
                self._set_aside(record, f"it crashed its handler {TRIES} times: {type(error).__name__}")
                done()

        if not self._ending:
            try:
                self.service.handle(Delivery(message, record.partition, done, crashed))
            except Exception as error:
                crashed(error)

    def _set_aside(self, record: ConsumerRecord, cause: str) -> None:
        self._log.error("dead letter", partition=record.partition, offset=record.offset, cause=cause)
        self._outbox.set_aside(records.Record(record.topic, record.key, record.value, record.headers), cause)

    async def _commit_regularly(self) -> None:
        while True:
            if self._positions() != self._committed or time.monotonic() > self._proved + _IDLE_COMMIT_SECONDS:
                await self._commit()
            await asyncio.sleep(_COMMIT_SECONDS)

    async def _follow_ends(self) -> None:
        """The consumer's own high-water marks stand still while it is paused, which is when a backlog grows."""
        while True:
            await asyncio.sleep(_ENDS_SECONDS)
            with contextlib.suppress(*TROUBLE):
                self._ends = {**self._ends, **await self._consumer.end_offsets(list(self._offsets))}

    def _positions(self) -> dict[TopicPartition, tuple[int, str]]:
        return {place: offsets.commit() for place, offsets in self._offsets.items()}

    async def _commit(self) -> bool:
        """Commits are fenced by the group's generation, so one that succeeds also proves ownership."""
        async with self._committing:
            positions = self._positions()
            await self.flush()
            began = time.monotonic()
            if not self._offsets:
                return False
            try:
                await self._consumer.commit(positions)
            except TROUBLE:
                return False
            self._committed, self._proved = positions, began
            return True
