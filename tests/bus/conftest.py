"""Runs a bus on a loop in another thread, with services that record what they are handed."""

import asyncio
import contextlib
import threading
import uuid

import pytest

from sitemill_shared.board import Board
from sitemill_shared.bus import Service, run_together
from sitemill_shared.bus.kafka.broker import Broker, patiently
from sitemill_shared.bus.kafka.group import Member
from sitemill_shared.bus.kafka.outbox import KafkaOutbox
from sitemill_shared.bus.memory import MemoryBus
from sitemill_shared.logs import Log
from sitemill_shared.messages import Topic
from sitemill_shared.store import Site
from sitemill_shared.store.folder import FolderStore
from tests.support.cluster import wait_until


class Recorder(Service):
    def __init__(self, topic, rig):
        self.topic, self._rig = topic, rig

    def handle(self, delivery):
        self._rig.handed.append(delivery.message)
        self._rig.on_delivery(delivery)

    async def run(self):
        await asyncio.Future()


class Rig:
    def __init__(self):
        self.handed = []
        self.on_delivery = lambda delivery: delivery.done()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        self._task = None

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)

    def start(self, *topics):
        async def begin():
            self._task = asyncio.create_task(await self._serving(topics))

        self.call(begin())

    def stop(self):
        async def end():
            self._task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await self._task

        self.call(end())

    def send(self, *chains):
        async def send():
            for chain in chains:
                self.outbox.send(*(chain if isinstance(chain, tuple) else [chain]))
            await self.outbox.flush()

        self.call(send())

    def wait_for(self, count):
        wait_until(lambda: len(self.handed) >= count, f"{count} messages", 60)
        return self.handed

    def close(self):
        if self._task:
            self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


class MemoryRig(Rig):
    async def _serving(self, topics):
        self.outbox = MemoryBus()
        return self.outbox.serve(*(Recorder(topic, self) for topic in Topic))


class KafkaRig(Rig):
    def __init__(self, address, folder):
        super().__init__()
        self.broker = Broker(address, f"t{uuid.uuid4().hex[:10]}.", partitions=2)
        self.store = FolderStore(f"{folder}/store", f"{folder}/tmp")
        self.events = []
        self.log = Log(lambda level, event, fields: self.events.append(event))

    async def _serving(self, topics):
        board = Board(lambda job: Site(self.store, self.store))
        self.outbox = KafkaOutbox(self.broker, await patiently(self.broker.create_topics, self.log), board, self.log)
        members = [
            Member(self.broker, topic, self.outbox, board, lambda bus, topic=topic: Recorder(topic, self), self.log)
            for topic in topics
        ]
        return self.outbox.beside(run_together(*(member.run() for member in members)))


@pytest.fixture
def memory_rig():
    with contextlib.closing(MemoryRig()) as rig:
        yield rig


@pytest.fixture
def kafka_rig(kafka, tmp_path):
    with contextlib.closing(KafkaRig(kafka, tmp_path)) as rig:
        yield rig
