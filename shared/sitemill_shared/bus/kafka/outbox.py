"""Sends messages to Kafka, and keeps at it until each is acknowledged."""

import asyncio
import math
import zlib
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from aiokafka import AIOKafkaProducer

from sitemill_shared.board import Board
from sitemill_shared.bus.kafka.broker import DEAD_LETTERS, Broker, patiently, stop_client
from sitemill_shared.bus.kafka.records import LARGEST_VALUE, Record, encode, put_in_store
from sitemill_shared.errors import OutputError
from sitemill_shared.logs import Log
from sitemill_shared.messages import CrawlCancelled, Job, Message
from sitemill_shared.reasons import Ending

_WAVE_SECONDS = 30.0


@dataclass(slots=True)
class _Chain:
    serial: int
    job: Job | None
    records: list[Record]


class KafkaOutbox:
    """Works in waves: the first record of every chain goes out, and when all are acknowledged, the next."""

    def __init__(
        self,
        broker: Broker,
        partitions: Mapping[str, int],
        board: Board,
        log: Log,
        on_sent: Callable[[str], None] = lambda topic: None,
    ) -> None:
        """Keys are spread over `partitions`, even if a topic has since been given more."""
        self._on_sent = on_sent
        self._broker = broker
        self._partitions = partitions
        self._board = board
        self._log = log
        self._producer: AIOKafkaProducer | None = None
        self._chains: list[_Chain] = []
        self._serial = 0
        self._changed = asyncio.Event()
        self._wave_ended = asyncio.Condition()

    def send(self, *messages: Message) -> None:
        self._queue(messages[0].job, [encode(message) for message in messages])

    def set_aside(self, record: Record, cause: str) -> None:
        """Copies a record to the dead-letter topic."""
        headers = [*record.headers, ("topic", record.topic.encode()), ("cause", cause.encode(errors="replace")[:1000])]
        self._queue(None, [Record(DEAD_LETTERS, record.key, (record.value or b"")[:LARGEST_VALUE], headers)])

    async def flush(self) -> None:
        last = self._serial
        async with self._wave_ended:
            await self._wave_ended.wait_for(lambda: (self._chains[0].serial if self._chains else math.inf) > last)

    async def beside(self, work: Coroutine[Any, Any, None]) -> None:
        """Sends for as long as `work` runs. Only that is cancelled, so it can still send while it drains."""
        sending, working = asyncio.create_task(self._run()), asyncio.create_task(work)
        try:
            for ended in (await asyncio.wait([sending, working], return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            for task in (working, sending):
                task.cancel()
                await asyncio.wait([task])

    async def _run(self) -> None:
        try:
            await patiently(partial(self._send, []), self._log)
            while True:
                await self._changed.wait()
                self._changed.clear()
                while self._chains:
                    await self._send_wave(self._chains.copy())
        finally:
            await self._disconnect()

    def _queue(self, job: Job | None, records: list[Record]) -> None:
        self._serial += 1
        self._chains.append(_Chain(self._serial, job, records))
        self._changed.set()

    async def _send_wave(self, chains: list[_Chain]) -> None:
        large = [chain for chain in chains if len(chain.records[0].value or b"") > LARGEST_VALUE]
        await asyncio.gather(*map(self._shrink, large))
        wave = [chain.records.pop(0) for chain in chains]
        await patiently(partial(self._send, wave), self._log)
        for record in wave:
            self._on_sent(record.topic)
        self._chains = [chain for chain in self._chains if chain.records]
        async with self._wave_ended:
            self._wave_ended.notify_all()

    async def _shrink(self, chain: _Chain) -> None:
        assert chain.job
        try:
            chain.records[0] = await asyncio.to_thread(put_in_store, chain.records[0], chain.job, self._board)
        except OutputError as error:
            chain.records = [encode(CrawlCancelled(chain.job, str(error), Ending.of(error)))]

    async def _send(self, records: list[Record]) -> None:
        """After any failure the producer's sequence numbers are in doubt, so the next try gets a new one."""
        try:
            async with asyncio.timeout(_WAVE_SECONDS):
                producer = self._producer or await self._connect()
                acknowledgements = []
                for topic, key, value, headers in records:
                    partition = zlib.crc32(key or b"") % self._partitions[topic]
                    sent = await producer.send(self._broker.prefix + topic, value, key, partition, headers=headers)
                    acknowledgements.append(sent)
                await asyncio.gather(*acknowledgements)
        except Exception:
            await self._disconnect()
            raise

    async def _connect(self) -> AIOKafkaProducer:
        self._producer = AIOKafkaProducer(
            **self._broker.client_options(),
            acks="all",
            enable_idempotence=True,
            max_batch_size=256 * 1024,
            request_timeout_ms=15_000,
        )
        await self._producer.start()
        return self._producer

    async def _disconnect(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await stop_client(producer)
            await producer.client.close()
