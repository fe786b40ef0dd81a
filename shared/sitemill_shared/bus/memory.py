"""A bus within one process."""

import asyncio
import math
from collections import deque
from collections.abc import Callable

from sitemill_shared.bus import Delivery, Service, run_together
from sitemill_shared.messages import Message, Topic


def _nothing() -> None:
    pass


class MemoryBus:
    """Hands messages over in the order sent. Discovery's windows bound how many there can be."""

    durable = False
    partitions = frozenset([0])
    taken_over = -math.inf

    def __init__(self, on_delivery: Callable[[Message], None] | None = None) -> None:
        self._on_delivery = on_delivery
        self._services: dict[Topic, Service] = {}
        self._queue: deque[Message] = deque()
        self._filled = asyncio.Event()
        self._crashes: asyncio.Queue[Exception] = asyncio.Queue()

    def send(self, *messages: Message) -> None:
        self._queue.extend(messages)
        self._filled.set()

    async def flush(self) -> None:
        """Memory survives no crash, so pages count as flushed only once their consumer has stored them."""
        self._deliver()
        await self._services[Topic.PAGES].checkpoint()

    def is_owner(self) -> bool:
        return True

    async def confirm(self) -> None:
        pass

    async def caught_up(self) -> None:
        pass

    async def serve(self, *services: Service) -> None:
        """Runs the services and feeds them until it is cancelled or one of them fails."""
        self._services = {service.topic: service for service in services}
        await run_together(self._pump(), self._raise_crash(), *(service.run() for service in services))

    async def _raise_crash(self) -> None:
        raise await self._crashes.get()

    async def _pump(self) -> None:
        while True:
            await self._filled.wait()
            self._deliver()

    def _deliver(self) -> None:
        crashed = self._crashes.put_nowait
        while self._queue:
            message = self._queue.popleft()
            if self._on_delivery:
                self._on_delivery(message)
            self._services[message.topic].handle(Delivery(message, 0, _nothing, crashed))
        self._filled.clear()
