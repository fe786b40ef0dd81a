"""How messages travel between services: at least once, and in order for one key."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from sitemill_shared.messages import Message, Topic


@dataclass(slots=True)
class Delivery:
    """One message in a service's hands. It comes again after a crash unless `done` was called."""

    message: Message
    partition: int
    done: Callable[[], None]
    """Says that its outputs have been sent or stored. The bus flushes before it forgets the message."""
    crashed: Callable[[Exception], None]
    """Says that its handling hit a bug. Kafka tries it a few times and sets it aside; in memory, the crawl stops."""


class Outbox(Protocol):
    def send(self, *messages: Message) -> None:
        """Queues messages. Each leaves only once the one before it has been acknowledged."""

    async def flush(self) -> None:
        """Returns when all that was sent so far would survive a crash."""


class Bus(Outbox, Protocol):
    """A service's view of the bus, for as long as its share of the partitions stays the same."""

    durable: bool
    """Whether a message that is not `done` outlives this process, so that storing it can wait."""
    partitions: frozenset[int]
    taken_over: float
    """When another owner may last have acted on these partitions, on the monotonic clock."""

    def is_owner(self) -> bool:
        """Whether it is certain, for the next moments, that nobody else has been given these partitions."""

    async def confirm(self) -> None:
        """Returns once ownership has been proved anew; never, if it is lost."""

    async def caught_up(self) -> None:
        """Returns once all that was sent before `taken_over` has been delivered."""


class Service:
    """Consumes one topic. Handlers are idempotent, never block, and may finish deliveries in any order.

    When partitions move, a service is drained and dropped, and a new one recovers as it would after a crash.
    """

    topic: ClassVar[Topic]

    def handle(self, delivery: Delivery) -> None:
        raise NotImplementedError

    async def run(self) -> None:
        """Does the service's background work until it is cancelled, then lets go of all that it holds.

        It raises if the service cannot go on. `handle` may be called before it has started.
        """
        raise NotImplementedError

    async def checkpoint(self) -> None:
        """Stores what the service has been handed and holds only in memory."""

    async def drain(self) -> None:
        """Finishes what is under way and begins nothing new, so that its successor repeats little."""
        await self.checkpoint()


async def run_together(*coroutines: Coroutine[Any, Any, None]) -> None:
    """Runs them side by side. If one fails, the others are cancelled and its own error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in coroutines:
                group.create_task(coroutine)
    except BaseExceptionGroup as errors:
        first: BaseException = errors
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
    else:
        return
    raise first
